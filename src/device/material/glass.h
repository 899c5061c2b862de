#pragma once

#include "device/material/bsdf.h"
#include "device/material/fresnel.h"

namespace cutrace::device {

struct Glass {
  vec3 tint;
  float eta;  ///< The far side's index over the viewer's.

  [[nodiscard]] CUTRACE_FN static Response eval(const vec3& /*out*/, const vec3& /*in*/) { return {vec3(0), 0}; }

  [[nodiscard]] CUTRACE_FN Scattering sample(const vec3& out, const vec2& /*u*/, float choice) const {
    const Refraction terms = refraction(out.z, eta);
    const bool reflects = choice < terms.reflected;
    return {choose(reflects, {-out.x, -out.y, out.z}, refracted(out, {0, 0, 1}, eta, terms)),
            choose(reflects, vec3(1), tint * (1 / square(eta))), 0};
  }
};

}  // namespace cutrace::device
