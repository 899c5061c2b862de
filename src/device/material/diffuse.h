#pragma once

#include "device/material/bsdf.h"
#include "device/sampling/warp.h"

namespace cutrace::device {

struct Diffuse {
  vec3 color;

  [[nodiscard]] CUTRACE_FN BsdfEval eval(const vec3& /*wo*/, const vec3& wi) const {
    const float pdf = max(wi.z, 0) * (1 / pi);
    return {color * pdf, pdf};
  }

  [[nodiscard]] CUTRACE_FN BsdfSample sample(const vec3& /*wo*/, const vec2& u, float /*choice*/) const {
    const vec3 wi = sample_cosine(u);
    return {wi, color, max(wi.z * (1 / pi), 1e-12F)};
  }
};

}  // namespace cutrace::device
