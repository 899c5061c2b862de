#pragma once

#include <cstdint>
#include <span>

#include "host/import/import.h"

namespace cutrace {

/// Makes every mesh of the import keep the promises of Mesh, and notes what that took: no face without an area, no
/// value that is not finite, unit normals on the front side, and no two faces that a ray meets at once.
/// The indices must be in range.
void repair_meshes(Import& import);

/// Where triangles of a mesh coincide, leaves one to be seen from each side.
void separate_coincident_faces(Import& import);

/// Removes the triangles whose mark is 1, and returns their number.
std::size_t drop_triangles(Mesh& mesh, std::span<const std::uint8_t> marks);

}  // namespace cutrace
