#pragma once

#include "device/material/bsdf.h"
#include "device/material/fresnel.h"

namespace cutrace::device {

struct Mirror {
  vec3 color;
  vec3 grazing_color;

  [[nodiscard]] CUTRACE_FN static Response eval(const vec3& /*out*/, const vec3& /*in*/) { return {vec3(0), 0}; }

  [[nodiscard]] CUTRACE_FN Scattering sample(const vec3& out, const vec2& /*u*/, float /*choice*/) const {
    return {{-out.x, -out.y, out.z}, color + (grazing_color - color) * schlick_share(out.z), 0};
  }
};

}  // namespace cutrace::device
