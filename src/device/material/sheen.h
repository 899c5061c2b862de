// The sheen of cloth. Estevez and Kulla 2017, "Production friendly microfacet sheen BRDF".
#pragma once

#include "device/material/bsdf.h"
#include "device/sampling/warp.h"

namespace cutrace::device {

/// Smoother sheen would be a rim that is too thin to see.
inline constexpr float min_sheen_roughness = 0.07F;

struct Sheen {
  vec3 color;
  float alpha;

  [[nodiscard]] CUTRACE_FN BsdfEval eval(const vec3& wo, const vec3& wi) const {
    const float sine_squared = 1 - square(normalize(wo + wi).z);
    const float ndf = (2 + 1 / alpha) * power(sine_squared, 0.5F / alpha) * (0.5F / pi);
    const float value = ndf / (4 * wo.z * (1 + lambda(wo.z) + lambda(wi.z)));
    return {color * (wi.z > 0 ? value : 0), wi.z > 0 ? cone_pdf(1) : 0};
  }

  [[nodiscard]] CUTRACE_FN BsdfSample sample(const vec3& wo, const vec2& u, float /*choice*/) const {
    const vec3 wi = sample_direction(u);
    return make_bsdf_sample(wi, eval(wo, wi), true);
  }

  [[nodiscard]] CUTRACE_FN static vec3 sample_direction(const vec2& u) { return sample_cone(u, 1); }

  /// The paper's fit to Smith's Lambda.
  [[nodiscard]] CUTRACE_FN float lambda(float cosine) const {
    const float fit = log_lambda(min(cosine, 1 - cosine));
    return exponential(cosine < 0.5F ? fit : 2 * log_lambda(0.5F) - fit);
  }

  [[nodiscard]] CUTRACE_FN float log_lambda(float x) const {
    const float t = square(1 - alpha);
    return lerp(21.5473F, 25.3245F, t) / (1 + lerp(3.82987F, 3.32435F, t) * power(x, lerp(0.19823F, 0.16801F, t))) +
           lerp(-1.97760F, -1.27393F, t) * x + lerp(-4.32054F, -4.85967F, t);
  }
};

CUTRACE_FN Sheen make_sheen(const vec3& color, float roughness) {
  return {color, square(max(roughness, min_sheen_roughness))};
}

}  // namespace cutrace::device
