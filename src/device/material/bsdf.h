// The contract of a BSDF. Each is a small struct with
//   BsdfEval eval(const vec3& wo, const vec3& wi) const;
//   BsdfSample sample(const vec3& wo, const vec2& u, float choice) const;
// Directions are unit vectors that point away from the surface, in a frame whose z is the shading normal on the
// viewer's side. `wo` points toward the viewer. A sample's weight is eval's value over its pdf.
#pragma once

#include "device/arithmetic.h"

namespace cutrace::device {

struct BsdfEval {
  vec3 value;  ///< The BSDF times the cosine of `wi`.
  float pdf;
};

struct BsdfSample {
  vec3 wi;
  vec3 weight;  ///< Zero if the sample is lost.
  float pdf;    ///< Zero for a specular direction.
};

CUTRACE_FN BsdfSample make_bsdf_sample(const vec3& wi, const BsdfEval& eval, bool valid) {
  return {wi, eval.value * (valid && eval.pdf > 0 ? 1 / eval.pdf : 0), eval.pdf};
}

}  // namespace cutrace::device
