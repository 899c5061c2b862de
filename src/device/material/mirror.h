#pragma once

#include "device/material/bsdf.h"
#include "device/material/fresnel.h"

namespace cutrace::device {

struct Mirror {
  vec3 color;
  vec3 grazing_color;

  [[nodiscard]] CUTRACE_FN static BsdfEval eval(const vec3& /*wo*/, const vec3& /*wi*/) { return {vec3(0), 0}; }

  [[nodiscard]] CUTRACE_FN BsdfSample sample(const vec3& wo, const vec2& /*u*/, float /*choice*/) const {
    return {{-wo.x, -wo.y, wo.z}, color + (grazing_color - color) * schlick_weight(wo.z), 0};
  }
};

}  // namespace cutrace::device
