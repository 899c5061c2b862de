#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "cutrace/scene.h"
#include "host/import/model.h"
#include "host/import/scene_file/json_tree.h"

namespace cutrace::scene_file {

/// The files that a scene names. They are noted while it is read, and then loaded together, each once.
class Assets {
 public:
  /// Names start from `folder`. `root` is what the models may read, and `two_sided` makes them all so.
  Assets(std::filesystem::path folder, std::filesystem::path root, bool two_sided)
      : folder_(std::move(folder)), root_(std::move(root)), two_sided_(two_sided) {}

  /// Returns the index that the image will have in Scene::bitmaps.
  int name_bitmap(Json file, BitDepth depth);

  int name_bitmap_array(Json image, BitDepth depth);

  /// Returns the index that the mesh will have in Scene::meshes.
  int add_mesh(Mesh mesh);

  /// Returns a handle for `model`. If no use wants its `materials`, they are not read.
  int name_model(Json file, ModelOptions options);

  /// Names the image of the scene's ImageSky.
  void name_sky(Json file) { sky_ = file_index(file); }

  /// Loads in parallel into a scene that has no bitmaps or meshes yet. Throws Error.
  void load(Scene& scene);

  [[nodiscard]] const Model& model(int handle) const { return models_[handle]; }

 private:
  struct File {
    Json first_use;
    std::filesystem::path path;
  };

  /// Returns the same index for every way to spell one file's path.
  std::size_t file_index(Json name);

  /// Gives the next handle to a bitmap that is new, and raises the bitmap's depth.
  int use_bitmap(int& handle, bool is_new, BitDepth depth);

  std::filesystem::path folder_;
  std::filesystem::path root_;
  bool two_sided_;
  std::vector<File> files_;
  std::map<std::string_view, std::size_t> file_by_name_;
  std::map<std::filesystem::path, std::size_t> file_by_path_;
  std::map<std::size_t, int> bitmap_by_file_;
  std::map<std::string_view, std::pair<Json, int>> bitmap_by_array_;
  std::vector<Mesh> meshes_;
  std::vector<BitDepth> depths_;  ///< The most that any use of each bitmap asks for.
  std::vector<ModelRequest> requests_;
  /// The key is a file, and the options with which it must be read again.
  std::map<std::tuple<std::size_t, bool, std::optional<std::string>, std::optional<std::string>, bool>, std::size_t>
      request_by_file_;
  std::map<std::pair<std::size_t, bool>, int> model_by_use_;  ///< The key: a request, `own_materials`.
  std::vector<Model> models_;
  std::optional<std::size_t> sky_;
};

}  // namespace cutrace::scene_file
