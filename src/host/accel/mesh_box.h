#pragma once

#include <vector>

#include "host/accel/triangle_source.h"

namespace cutrace {

/// Under `Accel::octant`, a mesh with more triangles than these gets a box, and then eight octants too.
inline constexpr std::uint32_t box_threshold = 50;
inline constexpr std::uint32_t octant_threshold = 350;

/// Appends to `entries` the triangles that cross each octant. Under `Accel::none` a mesh gets no box and no octants.
device::MeshBox make_mesh_box(const TriangleSource& triangles, const PrimitiveRange& range, Accel accel,
                              std::vector<std::uint32_t>& entries);

}  // namespace cutrace
