// The two encodings of a wide BVH. Each appends it to the scene buffer, and returns its root as AccelView holds it.
#pragma once

#include "host/accel/triangle_source.h"
#include "host/accel/wide_bvh.h"

namespace cutrace {

std::uint32_t encode_floats(const WideBvh& bvh, device::PrimitiveKind kind, const TriangleSource& triangles,
                            SceneBuffer& buffer);

std::uint32_t encode_compressed(const WideBvh& bvh, device::PrimitiveKind kind, const TriangleSource& triangles,
                                SceneBuffer& buffer);

inline LeafRule leaf_rule(BvhLayout layout, device::PrimitiveKind kind) {
  if (kind != device::PrimitiveKind::triangle) return {};
  return layout == BvhLayout::floats ? LeafRule{device::bvh_width, true}
                                     : LeafRule{device::compressed_leaf_size, false};
}

}  // namespace cutrace
