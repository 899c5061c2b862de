#include "reference/thin_film.h"

#include <array>

namespace cutrace::reference {
namespace {

constexpr int bands = 48;

/// The waves in a micrometre, from infrared to ultraviolet.
double wave_number(int band) { return 1.25 + 1.4 * band / bands; }

/// How much each band adds to red, green and blue, by Belcour and Barla's fit to the CIE's observer.
std::array<dvec3, bands> band_colors() {
  const dmat3 to_rgb(3.2404542, -0.9692660, 0.0556434, -1.5371385, 1.8760108, -0.2040259, -0.4985314, 0.0415560,
                     1.0572252);
  std::array<dvec3, bands> colors{};
  dvec3 white(0);
  for (int band = 0; band < bands; ++band) {
    const auto bump = [&](double height, double middle, double variance) {
      return height * std::exp(-squared(wave_number(band) - middle) / (4 * variance));
    };
    colors.at(band) = to_rgb * dvec3(bump(5.4856, 1.6810, 4.3278e-3) + bump(0.9747, 2.2399, 4.5282e-3),
                                     bump(4.4201, 1.7953, 9.3046e-3), bump(5.2481, 2.2084, 6.6121e-3));
    white += colors.at(band);
  }
  for (dvec3& color : colors) color /= white;
  return colors;
}

/// The amplitudes of both polarisations that the boundary between two indices reflects of a ray from the air.
dvec2 amplitudes(double above, double below, double cosine) {
  const auto cosine_in = [&](double index) { return std::sqrt(1 - (1 - squared(cosine)) / squared(index)); };
  const dvec2 first = above * dvec2(cosine_in(above), 1 / cosine_in(above));
  const dvec2 second = below * dvec2(cosine_in(below), 1 / cosine_in(below));
  return (first - second) / (first + second);
}

}  // namespace

dvec3 film_reflectance(double ior, double thickness, double cosine, const dvec3& head_on) {
  static const std::array<dvec3, bands> colors = band_colors();
  cosine = std::max(cosine, 1e-3);
  const dvec3 base = (1.0 + sqrt(min(head_on, 0.9999))) / (1.0 - sqrt(min(head_on, 0.9999)));
  const dvec2 top = amplitudes(1, ior, cosine);
  const std::array bottoms{amplitudes(ior, base.r, cosine), amplitudes(ior, base.g, cosine),
                           amplitudes(ior, base.b, cosine)};
  const double delay = 2e-3 * thickness * std::sqrt(squared(ior) - 1 + squared(cosine));
  dvec3 sum(0);
  for (int band = 0; band < bands; ++band) {
    const double fringe = 2 * std::cos(2 * pi * delay * wave_number(band));
    for (int channel = 0; channel < 3; ++channel) {
      // This is Airy's formula.
      const dvec2 bottom = bottoms.at(channel);
      const dvec2 both = top * bottom;
      const dvec2 reflected = (top * top + bottom * bottom + both * fringe) / (1.0 + both * both + both * fringe);
      sum[channel] += colors.at(band)[channel] * (reflected.x + reflected.y) / 2;
    }
  }
  return clamp(sum, 0.0, 1.0);
}

}  // namespace cutrace::reference
