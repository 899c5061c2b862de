#pragma once

#include <vector>

#include "host/accel/triangle_source.h"

namespace cutrace {

/// In the `octant` index, a mesh of more triangles than these gets a box, and eight octants.
inline constexpr std::uint32_t box_threshold = 50;
inline constexpr std::uint32_t octant_threshold = 350;

/// Appends the mesh's octants to `entries`, each with every triangle that crosses it. For `none` it makes neither.
device::MeshBox make_mesh_box(const TriangleSource& triangles, const PrimitiveRange& range, Accel accel,
                              std::vector<std::uint32_t>& entries);

}  // namespace cutrace
