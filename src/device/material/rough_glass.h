#pragma once

#include "device/material/fresnel.h"
#include "device/material/ggx.h"

namespace cutrace::device {

/// Walter et al. 2007, "Microfacet models for refraction through rough surfaces".
struct RoughGlass {
  Ggx ggx;
  vec3 tint;
  float eta;          ///< The far side's index of refraction over the viewer's. It is not 1 unless the glass is thin.
  float reflectance;  ///< Scales all reflection except total internal reflection.
  uint32_t thin;      ///< If set, light passes through as the mirror image of a reflection.

  [[nodiscard]] CUTRACE_FN BsdfEval eval(const vec3& wo, const vec3& wi) const {
    const bool through = wi.z < 0;
    const bool bends = through && thin == 0;
    const vec3 sum = wo + select(bends, wi * eta, {wi.x, wi.y, std::fabs(wi.z)});
    const vec3 wm = normalize(sum) * std::copysign(1.0F, sum.z);
    const float cosine = dot(wo, wm);
    const float far_cosine = -dot(wi, wm);
    if (cosine <= 0 || (bends && far_cosine <= 0)) return {vec3(0), 0};
    const float reflected = reflect_probability(fresnel_dielectric(cosine, eta));
    const float jacobian = bends ? cosine * far_cosine * square(eta) / max(dot(sum, sum), 1e-12F) : 0.25F;
    const float pdf = ggx.visible_ndf(wo, wm) * jacobian * (through ? 1 - reflected : reflected);
    const float value = pdf * ggx.g2_over_g1(wo, wi) * (bends ? 1 / square(eta) : 1);
    return {select(through, tint * value, vec3(value)), pdf};
  }

  [[nodiscard]] CUTRACE_FN BsdfSample sample(const vec3& wo, const vec2& u, float choice) const {
    const Direction turn = sample_direction(ggx.sample_visible(wo, u), wo, choice);
    return make_bsdf_sample(turn.wi, eval(wo, turn.wi), turn.valid != 0);
  }

  struct Direction {
    vec3 wi;
    uint32_t valid;  ///< Whether the direction is on the side of the surface that was meant.
  };

  [[nodiscard]] CUTRACE_FN Direction sample_direction(const vec3& wm, const vec3& wo, float choice) const {
    const DielectricFresnel terms = fresnel_dielectric(dot(wo, wm), eta);
    const bool reflects = choice < reflect_probability(terms);
    const vec3 back = reflect(wo, wm);
    const vec3 through = select(thin != 0, {back.x, back.y, -back.z}, refract(wo, wm, eta, terms));
    return {select(reflects, back, through), static_cast<uint32_t>((reflects ? back.z : -through.z) > 0)};
  }

  [[nodiscard]] CUTRACE_FN float reflect_probability(const DielectricFresnel& terms) const {
    return terms.cosine > 0 ? terms.reflected * reflectance : 1;
  }
};

}  // namespace cutrace::device
