#pragma once

#include <vector>

#include "host/accel/binary_bvh.h"
#include "host/accel/triangle_source.h"

namespace cutrace {

/// Returns the items for a BVH over the triangles. A triangle that fills little of its box gets several smaller ones,
/// after Karras and Aila 2013, "Fast parallel construction of high-quality bounding volume hierarchies".
std::vector<PrimitiveRef> triangle_refs(const TriangleSource& triangles, const PrimitiveRange& range,
                                        const LeafRule& rule);

}  // namespace cutrace
