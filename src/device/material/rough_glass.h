#pragma once

#include "device/material/fresnel.h"
#include "device/material/ggx.h"

namespace cutrace::device {

/// Walter et al. 2007, "Microfacet models for refraction through rough surfaces".
struct RoughGlass {
  Ggx ggx;
  vec3 tint;
  float eta;          ///< The far side's index over the viewer's; not 1 unless thin.
  float reflectance;  ///< Scales all reflection but the total.
  uint32_t thin;      ///< What passes through is the mirror image of a reflection.

  [[nodiscard]] CUTRACE_FN Response eval(const vec3& out, const vec3& in) const {
    const bool through = in.z < 0;
    const bool bends = through && thin == 0;
    const vec3 sum = out + choose(bends, in * eta, {in.x, in.y, std::fabs(in.z)});
    const vec3 facet = unit(sum) * std::copysign(1.0F, sum.z);
    const float cosine = dot(out, facet);
    const float far_cosine = -dot(in, facet);
    if (cosine <= 0 || (bends && far_cosine <= 0)) return {vec3(0), 0};
    const float reflected = reflected_share(refraction(cosine, eta));
    const float jacobian = bends ? cosine * far_cosine * square(eta) / max(dot(sum, sum), 1e-12F) : 0.25F;
    const float pdf = ggx.visible_density(out, facet) * jacobian * (through ? 1 - reflected : reflected);
    const float value = pdf * ggx.unshadowed(out, in) * (bends ? 1 / square(eta) : 1);
    return {choose(through, tint * value, vec3(value)), pdf};
  }

  [[nodiscard]] CUTRACE_FN Scattering sample(const vec3& out, const vec2& u, float choice) const {
    const Turn turn = turn_at(ggx.sample_visible(out, u), out, choice);
    return scattering_from(turn.in, eval(out, turn.in), turn.valid != 0);
  }

  struct Turn {
    vec3 in;
    uint32_t valid;  ///< Whether it leaves on the side that was meant.
  };

  [[nodiscard]] CUTRACE_FN Turn turn_at(const vec3& facet, const vec3& out, float choice) const {
    const Refraction terms = refraction(dot(out, facet), eta);
    const bool reflects = choice < reflected_share(terms);
    const vec3 back = mirrored(out, facet);
    const vec3 through = choose(thin != 0, {back.x, back.y, -back.z}, refracted(out, facet, eta, terms));
    return {choose(reflects, back, through), static_cast<uint32_t>((reflects ? back.z : -through.z) > 0)};
  }

  [[nodiscard]] CUTRACE_FN float reflected_share(const Refraction& terms) const {
    return terms.cosine > 0 ? terms.reflected * reflectance : 1;
  }
};

}  // namespace cutrace::device
