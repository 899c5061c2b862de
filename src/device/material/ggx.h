#pragma once

#include "device/material/bsdf.h"

namespace cutrace::device {

/// Below this alpha, floats cannot tell a half vector from the normal well enough.
inline constexpr float min_alpha = 4e-4F;

/// The GGX distribution D of microfacet normals `wm`, with Smith's height-correlated masking.
struct Ggx {
  float alpha_x;
  float alpha_y;

  [[nodiscard]] CUTRACE_FN float ndf(const vec3& wm) const {
    const float stretched = square(wm.x * alpha_y) + square(wm.y * alpha_x) + square(wm.z * alpha_x * alpha_y);
    const float area = alpha_x * alpha_y;
    return area * square(area / stretched) * (1 / pi);
  }

  /// Returns cos(v) (1 + 2 Lambda(v)) with Smith's Lambda, a form that stays finite at the horizon.
  [[nodiscard]] CUTRACE_FN float lambda_term(const vec3& v) const {
    return std::sqrt(square(v.x * alpha_x) + square(v.y * alpha_y) + square(v.z));
  }

  /// The pdf of a visible normal, divided by its cosine with `wo`: D G1 / cos(wo).
  [[nodiscard]] CUTRACE_FN float visible_ndf(const vec3& wo, const vec3& wm) const {
    return 2 * ndf(wm) / (wo.z + lambda_term(wo));
  }

  /// The fraction of the microfacets that `wo` sees which `wi` sees too.
  [[nodiscard]] CUTRACE_FN float g2_over_g1(const vec3& wo, const vec3& wi) const {
    const float height = std::fabs(wi.z);
    return height * (wo.z + lambda_term(wo)) / max(height * lambda_term(wo) + wo.z * lambda_term(wi), tiny);
  }

  /// Dupuy and Benyoub 2023, "Sampling visible GGX normals with spherical caps".
  [[nodiscard]] CUTRACE_FN vec3 sample_visible(const vec3& wo, const vec2& u) const {
    const vec3 view = normalize({wo.x * alpha_x, wo.y * alpha_y, wo.z});
    const float drop = u.y * (1 + view.z);
    const vec2 ring = sincos(u.x) * safe_sqrt(drop * (2 - drop));
    return normalize({(ring.x + view.x) * alpha_x, (ring.y + view.y) * alpha_y, (1 - u.y) * (1 + view.z)});
  }
};

CUTRACE_FN Ggx make_isotropic_ggx(float roughness) {
  const float alpha = max(square(roughness), min_alpha);
  return {alpha, alpha};
}

}  // namespace cutrace::device
