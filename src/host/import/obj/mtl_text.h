// What an MTL file states.
#pragma once

#include <tiny_obj_loader.h>

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "host/import/import.h"

namespace cutrace {

struct MtlEntry {
  std::string name;
  std::filesystem::path folder;  ///< Where its textures' paths start.
  tinyobj::material_t values;
  std::set<std::string_view> stated;  ///< The keywords, as the specification spells them.

  [[nodiscard]] bool has(std::string_view keyword) const { return stated.contains(keyword); }
};

/// A statement that cannot be read costs a warning. Throws Error if the file cannot be.
std::vector<MtlEntry> parse_mtl(const std::filesystem::path& file, Import& import);

}  // namespace cutrace
