#pragma once

#include <algorithm>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>

#include "host/import/file_search.h"
#include "host/import/image_cache.h"
#include "host/import/model.h"
#include "host/system/fail.h"

namespace cutrace {

/// The state of reading one model file. A format's reader fills in the scene and the model, whose handles are their
/// own.
struct Import {
  std::filesystem::path file;
  ModelOptions options;
  std::shared_ptr<ImageCache> images = std::make_shared<ImageCache>();
  std::vector<ImageCache::Entry*> bitmaps;  ///< What the textures' handles name. The scene itself has none.
  Scene scene;
  Model model;
  FileSearch search;
  std::vector<std::string> left_out;  ///< The kinds of geometry in the file that are not drawn, such as "lines".

  void leave_out(std::string_view kind) {
    if (std::ranges::find(left_out, kind) == left_out.end()) left_out.emplace_back(kind);
  }

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> cause, Args&&... args) const {
    throw Error(about(fmt::format(cause, std::forward<Args>(args)...)));
  }

  template <class... Args>
  void warn(fmt::format_string<Args...> text, Args&&... args) {
    scene.warnings.push_back(about(fmt::format(text, std::forward<Args>(args)...)));
  }

  template <class... Args>
  void note_repair(fmt::format_string<Args...> text, Args&&... args) {
    scene.repairs.push_back(about(fmt::format(text, std::forward<Args>(args)...)));
  }

  [[nodiscard]] std::string about(const std::string& text) const { return file.string() + ": " + text; }
};

/// Returns the item's handle.
template <class T>
int append(std::vector<T>& items, std::type_identity_t<T> item) {
  items.push_back(std::move(item));
  return static_cast<int>(items.size()) - 1;
}

inline bool refracts(const Material& material) {
  return material.type == MaterialType::glass || material.transmission.at(0) > 0;
}

/// A Lambertian material. Its type is `principled`, which softens the shadow terminator on smooth meshes.
inline Material matte(std::string name, const glm::dvec3& color) {
  return {.name = std::move(name), .type = MaterialType::principled, .color = color, .roughness = 1.0, .specular = 0.0};
}

/// The material of faces that name none is grey, or white to show the colours of their vertices.
inline Material default_material(bool vertex_colors) { return matte("default", glm::dvec3(vertex_colors ? 1 : 0.5)); }

}  // namespace cutrace
