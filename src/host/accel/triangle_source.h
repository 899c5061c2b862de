#pragma once

#include <array>

#include "cutrace/records/scene_view.h"
#include "host/accel/aabb.h"
#include "host/accel/scene_buffer.h"

namespace cutrace {

using TriangleCorners = std::array<glm::vec3, 3>;

struct PrimitiveRange {
  std::uint32_t first = 0;
  std::uint32_t count = 0;

  [[nodiscard]] std::uint32_t end() const { return first + count; }
};

/// Reads triangles, by their numbers as primitives, from a scene buffer that is still being written.
struct TriangleSource {
  const SceneBuffer& buffer;
  const SceneView& offsets;

  [[nodiscard]] TriangleCorners operator()(std::uint32_t primitive) const {
    const glm::uvec3 corners = buffer[offsets.triangles][primitive - offsets.first_triangle];
    const auto vertices = buffer[offsets.vertices];
    return {vertices[corners.x].position, vertices[corners.y].position, vertices[corners.z].position};
  }
};

inline Aabb box_around(const TriangleCorners& corners) {
  Aabb box;
  for (const glm::vec3& corner : corners) box.add(corner);
  return box;
}

/// A box around the part of the triangle that is in `box`; empty if there is none. It errs on the large side.
Aabb clip_triangle(const TriangleCorners& corners, const Aabb& box);

/// The watertight test may report a hit for a ray that passes outside a triangle by this much on each axis.
inline Float4 test_margin(const Aabb& triangle) { return (triangle.high - triangle.low) * 0x1p-21F; }

}  // namespace cutrace
