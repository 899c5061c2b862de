#pragma once

#include <string>
#include <vector>

#include "host/import/import.h"

namespace cutrace {

/// Stores a material in the import's scene for each of the names that faces use, in their order. An empty name
/// stands for the default. `libraries` are the values of the `mtllib` statements.
void read_obj_materials(const std::vector<std::string>& libraries, const std::vector<std::string>& names,
                        bool has_usemtl, bool vertex_colors, Import& import);

}  // namespace cutrace
