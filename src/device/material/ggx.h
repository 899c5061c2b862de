#pragma once

#include "device/material/bsdf.h"

namespace cutrace::device {

/// Below this alpha, floats cannot tell a half vector from the normal well enough.
inline constexpr float least_alpha = 4e-4F;

/// The GGX distribution of normals, with Smith's height-correlated masking.
struct Ggx {
  float alpha_x;
  float alpha_y;

  [[nodiscard]] CUTRACE_FN float density(const vec3& normal) const {
    const float stretched =
        square(normal.x * alpha_y) + square(normal.y * alpha_x) + square(normal.z * alpha_x * alpha_y);
    const float area = alpha_x * alpha_y;
    return area * square(area / stretched) * (1 / pi);
  }

  /// |z| (1 + 2 Lambda).
  [[nodiscard]] CUTRACE_FN float extent(const vec3& v) const {
    return std::sqrt(square(v.x * alpha_x) + square(v.y * alpha_y) + square(v.z));
  }

  /// The density of a visible normal, over its cosine with `out`.
  [[nodiscard]] CUTRACE_FN float visible_density(const vec3& out, const vec3& normal) const {
    return 2 * density(normal) / (out.z + extent(out));
  }

  /// Of the normals that `out` sees, the share that `in` sees too.
  [[nodiscard]] CUTRACE_FN float unshadowed(const vec3& out, const vec3& in) const {
    const float height = std::fabs(in.z);
    return height * (out.z + extent(out)) / max(height * extent(out) + out.z * extent(in), tiny);
  }

  /// Dupuy and Benyoub 2023, "Sampling visible GGX normals with spherical caps".
  [[nodiscard]] CUTRACE_FN vec3 sample_visible(const vec3& out, const vec2& u) const {
    const vec3 view = unit({out.x * alpha_x, out.y * alpha_y, out.z});
    const float drop = u.y * (1 + view.z);
    const vec2 ring = circle_point(u.x) * safe_sqrt(drop * (2 - drop));
    return unit({(ring.x + view.x) * alpha_x, (ring.y + view.y) * alpha_y, (1 - u.y) * (1 + view.z)});
  }
};

CUTRACE_FN Ggx isotropic_ggx(float roughness) {
  const float alpha = max(square(roughness), least_alpha);
  return {alpha, alpha};
}

}  // namespace cutrace::device
