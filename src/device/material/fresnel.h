#pragma once

#include "device/arithmetic.h"

namespace cutrace::device {

/// The share of the grazing colour in Schlick's approximation.
CUTRACE_FN float schlick_share(float cosine) {
  const float x = saturate(1 - cosine);
  return square(square(x)) * x;
}

struct Refraction {
  float reflected;
  float cosine;  ///< Of the refracted direction.
};

/// The exact terms for unpolarised light. `eta` is the far side's index over the near side's.
CUTRACE_FN Refraction refraction(float cosine, float eta) {
  const float inside = safe_sqrt(1 - (1 - square(cosine)) / square(eta));
  const float across = (cosine - eta * inside) / (cosine + eta * inside);
  const float along = (eta * cosine - inside) / (eta * cosine + inside);
  return {inside > 0 ? 0.5F * (square(across) + square(along)) : 1, inside};
}

CUTRACE_FN vec3 refracted(const vec3& out, const vec3& normal, float eta, const Refraction& terms) {
  return normal * (dot(out, normal) / eta - terms.cosine) - out * (1 / eta);
}

}  // namespace cutrace::device
