#pragma once

#include "device/material/fresnel.h"
#include "device/material/ggx.h"

namespace cutrace::device {

/// One reflection from GGX facets, with Schlick's Fresnel term.
struct Metal {
  Ggx ggx;
  vec3 color;
  vec3 grazing_color;

  [[nodiscard]] CUTRACE_FN Response eval(const vec3& out, const vec3& in) const {
    return eval(out, in, unit(out + in));
  }

  [[nodiscard]] CUTRACE_FN Scattering sample(const vec3& out, const vec2& u, float /*choice*/) const {
    const vec3 facet = ggx.sample_visible(out, u);
    const vec3 in = mirrored(out, facet);
    return scattering_from(in, eval(out, in, facet), true);
  }

  [[nodiscard]] CUTRACE_FN Response eval(const vec3& out, const vec3& in, const vec3& facet) const {
    const float pdf = in.z > 0 ? 0.25F * ggx.visible_density(out, facet) : 0;
    const vec3 fresnel = color + (grazing_color - color) * schlick_share(dot(out, facet));
    return {fresnel * (pdf * ggx.unshadowed(out, in)), pdf};
  }
};

}  // namespace cutrace::device
