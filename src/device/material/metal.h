#pragma once

#include "device/material/fresnel.h"
#include "device/material/ggx.h"

namespace cutrace::device {

/// A single reflection from GGX microfacets, with Schlick's Fresnel term.
struct Metal {
  Ggx ggx;
  vec3 color;
  vec3 grazing_color;

  [[nodiscard]] CUTRACE_FN BsdfEval eval(const vec3& wo, const vec3& wi) const {
    return eval(wo, wi, normalize(wo + wi));
  }

  [[nodiscard]] CUTRACE_FN BsdfSample sample(const vec3& wo, const vec2& u, float /*choice*/) const {
    const vec3 wm = ggx.sample_visible(wo, u);
    const vec3 wi = reflect(wo, wm);
    return make_bsdf_sample(wi, eval(wo, wi, wm), true);
  }

  [[nodiscard]] CUTRACE_FN BsdfEval eval(const vec3& wo, const vec3& wi, const vec3& wm) const {
    const float pdf = wi.z > 0 ? 0.25F * ggx.visible_ndf(wo, wm) : 0;
    const vec3 fresnel = color + (grazing_color - color) * schlick_weight(dot(wo, wm));
    return {fresnel * (pdf * ggx.g2_over_g1(wo, wi)), pdf};
  }
};

}  // namespace cutrace::device
