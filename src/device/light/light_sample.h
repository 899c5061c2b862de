#pragma once

#include "device/arithmetic.h"

namespace cutrace::device {

/// Light that may arrive at a point from one direction.
struct LightSample {
  vec3 direction;
  float t_max;  ///< The shadow ray's length, which ends safely short of the light.
  vec3 weight;  ///< The radiance over the pdf, or zero if there is no sample.
  float pdf;    ///< With respect to solid angle. It is zero for a delta light, which only sampling can find.
};

CUTRACE_FN LightSample no_light() { return {{0, 0, 1}, 0, vec3(0), 0}; }

}  // namespace cutrace::device
