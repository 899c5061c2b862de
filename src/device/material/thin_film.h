// The colours of a thin film. Airy's sum of its reflections is a Fourier series in the phase, and the eye's response to
// each term has a closed form. Belcour and Barla 2017, "A practical extension to microfacet theory for the modeling of
// varying iridescence".
#pragma once

#include "device/arithmetic.h"

namespace cutrace::device {

/// The colour of the spectrum cos(2 pi delay / wavelength), for a delay in micrometres. An even spectrum is white.
CUTRACE_FN vec3 fringe_color(float delay) {
  // The CIE's X, Y and Z are Gaussians over the waves in a micrometre, and X has two.
  const auto gaussian = [delay](float mean, float deviation) {
    return sincos(mean * delay).x * exponential(-2 * square(pi * deviation * delay));
  };
  const float x = 0.8462F * gaussian(1.6810F, 0.09304F) + 0.1538F * gaussian(2.2399F, 0.09517F);
  const float y = gaussian(1.7953F, 0.13642F);
  const float z = gaussian(2.2084F, 0.11500F);
  return {2.6897F * x - 1.2759F * y - 0.4138F * z, -1.0221F * x + 1.9783F * y + 0.0438F * z,
          0.0612F * x - 0.2245F * y + 1.1633F * z};
}

struct ThinFilm {
  float ior;
  float thickness;  ///< In nanometres.

  /// What the film reflects of light from the air, if it lies on a base that alone reflects `f0` head-on.
  [[nodiscard]] CUTRACE_FN vec3 reflectance(float cosine, const vec3& f0) const {
    constexpr int max_order = 32;
    const float outside = max(cosine, 1e-3F);
    const float sine_squared = 1 - square(outside);
    const float inside = safe_sqrt(1 - sine_squared / square(ior));
    const vec3 root = glm::sqrt(glm::min(f0, vec3(0.9999F)));
    const vec3 base_ior = (1.0F + root) / (1.0F - root);
    const vec3 below = glm::sqrt(1.0F - sine_squared / (base_ior * base_ior));
    const Series across =
        make_series(amplitude(outside, ior * inside), amplitude(vec3(ior * inside), base_ior * below));
    const Series along = make_series(amplitude(inside, ior * outside), amplitude(ior * below, base_ior * inside));

    const float delay = 2e-3F * ior * thickness * inside;
    vec3 across_term = across.mean;
    vec3 along_term = along.mean;
    vec3 transmitted = 0.5F * (across_term + along_term);
    for (int order = 1; order <= max_order; ++order) {
      across_term *= across.ratio;
      along_term *= along.ratio;
      // Past a delay of six micrometres, the fringes are too fine to have a colour.
      const float total_delay = static_cast<float>(order) * delay;
      if (total_delay > 6 || max_component(absolute(across_term) + absolute(along_term)) < 2e-4F) break;
      transmitted += (across_term + along_term) * fringe_color(total_delay);
    }
    return glm::clamp(1.0F - transmitted, 0.0F, 1.0F);
  }

  /// Of one polarisation the film transmits mean (1 + 2 (ratio cos(phase) + ratio^2 cos(2 phase) + ...)).
  struct Series {
    vec3 mean;
    vec3 ratio;
  };

  /// `top` and `bottom` are the amplitudes that the film's two faces reflect.
  [[nodiscard]] CUTRACE_FN static Series make_series(float top, const vec3& bottom) {
    const vec3 ratio = bottom * -top;
    return {(1 - square(top)) * (1.0F - bottom * bottom) / glm::max(1.0F - ratio * ratio, 1e-12F), ratio};
  }

  /// The amplitude that a boundary reflects, from the optical admittances before and behind it.
  template <class T>
  [[nodiscard]] CUTRACE_FN static T amplitude(const T& before, const T& behind) {
    return (before - behind) / (before + behind);
  }
};

}  // namespace cutrace::device
