#pragma once

#include "host/accel/triangle_source.h"

namespace cutrace {

/// A box around the part of the triangle that is in `box`; empty if there is none. It errs on the large side.
Aabb clip_triangle(const TriangleCorners& corners, const Aabb& box);

}  // namespace cutrace
