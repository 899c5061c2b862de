// The unit square and the unit cube, and what a transform makes of their faces.
#pragma once

#include <span>

#include "cutrace/mesh.h"

namespace cutrace {

struct Face {
  glm::dvec3 corner;
  glm::dvec3 u;
  glm::dvec3 v;
  bool mirrored = false;  ///< Its front is then opposite to u x v.

  /// The normal of the front, times the area.
  [[nodiscard]] glm::dvec3 front() const { return mirrored ? glm::cross(v, u) : glm::cross(u, v); }

  [[nodiscard]] Face moved(const glm::dmat4& matrix) const {
    const glm::dmat3 linear(matrix);
    return {matrix * glm::dvec4(corner, 1), linear * u, linear * v, glm::determinant(linear) < 0};
  }
};

/// A cube's faces are upright as seen from outside.
std::span<const Face> unit_faces(bool cube);

/// Returns the square or the cube as triangles, which instances need.
const Mesh& unit_mesh(bool cube);

}  // namespace cutrace
