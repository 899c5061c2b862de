// MTL files: what they state, what that means, and how an OBJ finds them.
#pragma once

#include <tiny_obj_loader.h>

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "host/import/import.h"
#include "host/import/texture_set.h"

namespace cutrace {

/// One material of an MTL file.
struct MtlEntry {
  std::string name;
  std::filesystem::path folder;  ///< Where its textures' paths start.
  tinyobj::material_t values;
  std::set<std::string_view> stated;  ///< The keywords that it uses, as the specification spells them.

  [[nodiscard]] bool has(std::string_view keyword) const { return stated.contains(keyword); }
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
