#pragma once

#include <cstdint>
#include <span>

#include "cutrace/mesh.h"

namespace cutrace {

/// A face of four or more corners, stored as a fan of triangles about its first corner.
struct Polygon {
  std::uint32_t first_triangle = 0;
  std::uint32_t corners = 0;
};

/// Cuts anew the fans that spill over a concave outline, and cuts polygons that coincide along the same diagonals.
void recut_polygons(Mesh& mesh, std::span<const Polygon> polygons);

}  // namespace cutrace
