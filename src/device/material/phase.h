#pragma once

#include "device/material/bsdf.h"

namespace cutrace::device {

/// Henyey and Greenstein's phase function, with the contract of a BSDF. Its frame's z is the direction to the viewer.
struct Phase {
  float g;

  [[nodiscard]] CUTRACE_FN BsdfEval eval(const vec3& /*wo*/, const vec3& wi) const {
    // This is 1 + g^2 + 2 g z, in a form that does not cancel as g nears 1 or -1.
    const float spread = square(wi.x) + square(wi.y) + square(wi.z + g);
    const float pdf = (1 - square(g)) / (4 * pi * spread * std::sqrt(spread));
    return {vec3(pdf), pdf};
  }

  [[nodiscard]] CUTRACE_FN BsdfSample sample(const vec3& wo, const vec2& u, float /*choice*/) const {
    // The inverse of the CDF is arranged so that it does not divide by g.
    const float even = 2 * u.x - 1;
    const float ratio = (even + g) / (1 + g * even);
    const float forward = min(max(ratio + 0.5F * g * (1 - square(ratio)), -1), 1);
    const vec3 wi(sincos(u.y) * safe_sqrt(1 - square(forward)), -forward);
    return {wi, vec3(1), eval(wo, wi).pdf};
  }
};

}  // namespace cutrace::device
