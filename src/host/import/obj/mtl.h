// MTL files: what they state, what that means, and how an OBJ finds them.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "host/import/import.h"
#include "host/import/texture_set.h"

namespace cutrace {

/// A texture statement, with its options.
struct MtlMap {
  std::string name;
  glm::dvec3 scale{1};
  glm::dvec3 offset{0};
  glm::dvec2 base_and_gain{0, 1};
  double bump_multiplier = 1;
  bool clamp = false;
  char channel = 'm';
};

/// One material. Its statements are listed under their keywords, as the specification spells them.
struct MtlEntry {
  std::string name;
  std::filesystem::path folder;              ///< Where its textures' paths start.
  std::map<std::string, glm::dvec3> values;  ///< A single number is repeated three times.
  std::map<std::string, MtlMap> maps;

  [[nodiscard]] bool has(const std::string& keyword) const {
    return values.contains(keyword) || maps.contains(keyword);
  }
  [[nodiscard]] glm::dvec3 color(const std::string& keyword, double fallback = 0) const {
    return values.contains(keyword) ? values.at(keyword) : glm::dvec3(fallback);
  }
  [[nodiscard]] double number(const std::string& keyword, double fallback = 0) const {
    return color(keyword, fallback).x;
  }
};

/// A statement that cannot be read costs a warning. Throws Error if the file cannot be read.
std::vector<MtlEntry> parse_mtl(const std::filesystem::path& file, Import& import);

void add_mtl_textures(const MtlEntry& entry, TextureSet& textures);

/// Converts an entry to a material, once its textures have been decoded.
Material mtl_material(const MtlEntry& entry, TextureSet& textures, Import& import);

/// Stores a material in the import's scene for each of the names that faces use, in their order. An empty name
/// stands for the default. `libraries` are the values of the `mtllib` statements.
void read_obj_materials(const std::vector<std::string>& libraries, const std::vector<std::string>& names,
                        bool has_usemtl, bool vertex_colors, Import& import);

}  // namespace cutrace
