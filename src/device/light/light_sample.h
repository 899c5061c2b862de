#pragma once

#include "device/arithmetic.h"

namespace cutrace::device {

/// Light that may arrive at a point from one direction.
struct LightSample {
  vec3 direction;
  float t_max;  ///< Of the shadow ray: safely short of the light.
  vec3 weight;  ///< The radiance over the density. Zero for no sample.
  float pdf;    ///< By solid angle. Zero for a light that only sampling can find.
};

CUTRACE_FN LightSample no_light() { return {{0, 0, 1}, 0, vec3(0), 0}; }

}  // namespace cutrace::device
