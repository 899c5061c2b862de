#pragma once

#include <cstdint>
#include <vector>

#include "host/import/import.h"

namespace cutrace {

/// Faces with any number of corners.
struct Faces {
  std::vector<std::uint32_t> corners;  ///< The vertices of one face after another.
  std::vector<std::uint32_t> sizes;    ///< The number of corners of each face.
};

/// Gives a mesh, which has its positions, n - 2 triangles for each face of n corners, in the order of the faces.
/// Faces that coincide are cut along the same diagonals. Throws Error past a limit.
void triangulate(const Faces& faces, Mesh& mesh, const Import& import);

}  // namespace cutrace
