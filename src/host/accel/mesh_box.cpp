#include "host/accel/mesh_box.h"

#include "device/accel/mesh_boxes.h"

namespace cutrace {

device::MeshBox make_mesh_box(const TriangleSource& triangles, const PrimitiveRange& range, Accel accel,
                              std::vector<std::uint32_t>& entries) {
  device::MeshBox mesh{glm::vec3(0), range.first, glm::vec3(0), range.count, 0, {}};
  if (accel == Accel::none || range.count <= box_threshold) return mesh;
  Aabb all;
  for (std::uint32_t i = range.first; i < range.end(); ++i) all.add(box_around(triangles(i)));
  const Float4 margin = test_margin(all);
  mesh.min = from_lanes(all.low - margin);
  mesh.max = from_lanes(all.high + margin);
  mesh.boxed = 1;
  if (range.count <= octant_threshold) return mesh;
  for (int octant = 0; octant < 8; ++octant) {
    mesh.octants[octant] = static_cast<std::uint32_t>(entries.size());
    const device::Box box = device::octant_box(mesh, octant);
    const Aabb bounds = Aabb{to_lanes(box.low), to_lanes(box.high)}.grown(margin);
    for (std::uint32_t i = range.first; i < range.end(); ++i) {
      const TriangleCorners corners = triangles(i);
      if (!box_around(corners).within(bounds).empty() && !clip_triangle(corners, bounds).empty()) entries.push_back(i);
    }
  }
  mesh.octants[8] = static_cast<std::uint32_t>(entries.size());
  return mesh;
}

}  // namespace cutrace
