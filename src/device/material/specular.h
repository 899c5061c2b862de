// The two perfectly smooth BSDFs. They only have samples, and evaluate to zero in every given direction.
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

struct Glass {
  vec3 tint;
  float eta;  ///< The far side's index of refraction over the viewer's.

  [[nodiscard]] CUTRACE_FN static BsdfEval eval(const vec3& /*wo*/, const vec3& /*wi*/) { return {vec3(0), 0}; }

  [[nodiscard]] CUTRACE_FN BsdfSample sample(const vec3& wo, const vec2& /*u*/, float choice) const {
    const DielectricFresnel terms = fresnel_dielectric(wo.z, eta);
    const bool reflects = choice < terms.reflected;
    return {select(reflects, {-wo.x, -wo.y, wo.z}, refract(wo, {0, 0, 1}, eta, terms)),
            select(reflects, vec3(1), tint * (1 / square(eta))), 0};
  }
};

}  // namespace cutrace::device
