#pragma once

#include "reference/random.h"

namespace cutrace::reference {

/// The ray through a place on the film, in pixels from its top left, and a place in the unit disk of the lens.
Ray camera_ray(const Scene& scene, double time, const dvec2& film, const dvec2& lens);

/// An offset from a pixel's centre, as dense as the filter is high. The box filter takes it from `in_square`.
dvec2 filter_offset(Filter filter, const dvec2& in_square, Random& random);

}  // namespace cutrace::reference
