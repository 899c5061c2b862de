#pragma once

#include <cstdint>
#include <span>

#include "host/import/import.h"

namespace cutrace {

/// Of the triangles of a mesh that lie in one place, leaves one to be seen from each side.
void part_coincident_faces(Import& import);

/// Removes the triangles whose mark is 1, and returns their number.
std::size_t drop_triangles(Mesh& mesh, std::span<const std::uint8_t> marks);

}  // namespace cutrace
