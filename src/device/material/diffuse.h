#pragma once

#include "device/material/bsdf.h"
#include "device/sampling/warp.h"

namespace cutrace::device {

struct Diffuse {
  vec3 color;

  [[nodiscard]] CUTRACE_FN Response eval(const vec3& /*out*/, const vec3& in) const {
    const float pdf = max(in.z, 0) * (1 / pi);
    return {color * pdf, pdf};
  }

  [[nodiscard]] CUTRACE_FN Scattering sample(const vec3& /*out*/, const vec2& u, float /*choice*/) const {
    const vec3 in = sample_cosine(u);
    return {in, color, max(in.z * (1 / pi), 1e-12F)};
  }
};

}  // namespace cutrace::device
