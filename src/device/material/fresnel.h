#pragma once

#include "device/arithmetic.h"

namespace cutrace::device {

/// The weight of the grazing colour in Schlick's approximation.
CUTRACE_FN float schlick_weight(float cosine) {
  const float x = saturate(1 - cosine);
  return square(square(x)) * x;
}

struct DielectricFresnel {
  float reflected;
  float cosine;  ///< The cosine of the refracted direction, or 0 for total reflection.
};

/// Fresnel's equations for unpolarised light. `eta` is the far side's index of refraction over the near side's.
CUTRACE_FN DielectricFresnel fresnel_dielectric(float cosine, float eta) {
  const float inside = safe_sqrt(1 - (1 - square(cosine)) / square(eta));
  const float across = (cosine - eta * inside) / (cosine + eta * inside);
  const float along = (eta * cosine - inside) / (eta * cosine + inside);
  return {inside > 0 ? 0.5F * (square(across) + square(along)) : 1, inside};
}

CUTRACE_FN vec3 refract(const vec3& wo, const vec3& normal, float eta, const DielectricFresnel& terms) {
  return normal * (dot(wo, normal) / eta - terms.cosine) - wo * (1 / eta);
}

}  // namespace cutrace::device
