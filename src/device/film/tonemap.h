// From radiance to what a screen shows. Nothing here branches, so that loops over pixels become vector code.
#pragma once

#include <cmath>
#include <glm/glm.hpp>

#include "cutrace/records/film_options.h"
#include "device/portable.h"

namespace cutrace::device {

/// Unlike glm::clamp, it turns NaN into 0.
CUTRACE_FN float clamp_to(float value, float most) { return min(max(value, 0), most); }

CUTRACE_FN glm::vec3 clamp_to(const glm::vec3& color, float most) {
  return {clamp_to(color.r, most), clamp_to(color.g, most), clamp_to(color.b, most)};
}

/// Khronos PBR Neutral: base colours stay as they are, and highlights fade toward white.
CUTRACE_FN glm::vec3 tonemap_neutral(const glm::vec3& radiance) {
  constexpr float knee = 0.76F;
  constexpr float headroom = 1 - knee;
  constexpr float desaturation = 0.15F;
  const float darkest = min(min(radiance.r, radiance.g), min(radiance.b, 0.08F));
  const glm::vec3 color = radiance - (darkest - 6.25F * darkest * darkest);
  // Below the knee, both peaks are the knee and the colour passes unchanged.
  const float peak = max(max(color.r, color.g), max(color.b, knee));
  const float new_peak = 1 - headroom * headroom / (peak + headroom - knee);
  const float kept = 1 / (desaturation * (peak - new_peak) + 1);
  return color * (new_peak / peak * kept) + new_peak * (1 - kept);
}

/// Stephen Hill's fit to the ACES reference rendering and its transform for sRGB screens.
CUTRACE_FN glm::vec3 tonemap_aces(const glm::vec3& radiance) {
  const glm::vec3 wide(glm::dot(radiance, {0.59719F, 0.35458F, 0.04823F}),
                       glm::dot(radiance, {0.07600F, 0.90834F, 0.01566F}),
                       glm::dot(radiance, {0.02840F, 0.13383F, 0.83777F}));
  const glm::vec3 shown =
      (wide * (wide + 0.0245786F) - 0.000090537F) / (wide * (0.983729F * wide + 0.432951F) + 0.238081F);
  return {glm::dot(shown, {1.60475F, -0.53108F, -0.07367F}), glm::dot(shown, {-0.10208F, 1.10813F, -0.00605F}),
          glm::dot(shown, {-0.00327F, -0.07276F, 1.07602F})};
}

/// An S-curve to a screen's linear value. It is the square of a polynomial with these coefficients and no constant
/// term, in a variable that rises about as the logarithm does.
CUTRACE_FN glm::vec3 s_curve(const glm::vec3& radiance, float a, float b, float c, float d, float e, float f) {
  constexpr float white = 16.3F;
  const glm::vec3 held = clamp_to(radiance, white);
  const glm::vec3 root(std::sqrt(held.r), std::sqrt(held.g), std::sqrt(held.b));
  const glm::vec3 u = root / (root + 0.7F);
  const glm::vec3 value = u * (a + u * (b + u * (c + u * (d + u * (e + u * f)))));
  return value * value;
}

/// A least-squares fit to Blender's Filmic: a curve for each channel, after the brightest has spilled into the others.
CUTRACE_FN glm::vec3 tonemap_filmic(const glm::vec3& radiance) {
  const float excess = max(max(radiance.r, radiance.g), max(radiance.b, 8)) - 8;
  return s_curve(radiance + 1.1e-4F * excess * excess, 0.77499F, -1.28663F, 17.13778F, -40.50781F, 38.25314F,
                 -13.47639F);
}

/// A least-squares fit to Blender's AgX. The curve is applied to paler colours, which then get back a part of their hue
/// and their saturation. A colour beyond the screen's gamut is mixed with white, and keeps its luminance.
CUTRACE_FN glm::vec3 tonemap_agx(const glm::vec3& radiance) {
  const auto least = [](const glm::vec3& color) { return min(min(color.r, color.g), color.b); };
  const auto range = [&](const glm::vec3& color) { return max(max(color.r, color.g), color.b) - least(color); };
  const auto luminance = [](const glm::vec3& color) { return glm::dot(color, {0.2126F, 0.7152F, 0.0722F}); };
  const glm::vec3 pale(glm::dot(radiance, {0.56478F, 0.35443F, 0.08079F}),
                       glm::dot(radiance, {0.14250F, 0.75346F, 0.10404F}),
                       glm::dot(radiance, {0.09044F, 0.18667F, 0.72289F}));
  const glm::vec3 curved = s_curve(pale, 0.57587F, -1.43158F, 18.431F, -38.97119F, 30.3412F, -7.6599F);
  const glm::vec3 same_hue = least(curved) + (pale - least(pale)) * (range(curved) / max(range(pale), 1e-9F));
  const glm::vec3 mixed = curved + 0.53077F * (same_hue - curved);
  const glm::vec3 vivid(glm::dot(mixed, {1.93656F, -0.82132F, -0.11524F}),
                        glm::dot(mixed, {-0.30952F, 1.32207F, -0.01255F}),
                        glm::dot(mixed, {-0.17077F, -0.28887F, 1.45964F}));
  const glm::vec3 lifted = vivid - min(least(vivid), 0);
  return lifted * (luminance(vivid) / max(luminance(lifted), 1e-12F));
}

/// The sRGB curve from 0 to 1. A polynomial in the fourth root is within 1e-5 of the power.
CUTRACE_FN float srgb_from_linear(float value) {
  const float t = std::sqrt(std::sqrt(value));
  const float curve =
      -0.061629706F + t * (0.164974F + t * (1.244214F + t * (-0.55755565F + t * (0.27275224F - t * 0.06275899F))));
  return value < 0.0031308F ? 12.92F * value : curve;
}

struct DisplayTransform {
  float gain = 1;  ///< 2 to the power of the exposure.
  glm::vec3 background{0};
  float flatten = 0;  ///< 1 lays the picture over the background, and 0 keeps its alpha.
};

// NOLINTNEXTLINE(bugprone-incorrect-roundings): no value is negative, and lround is not vectorised
CUTRACE_FN std::uint32_t to_byte(float value) { return static_cast<std::int32_t>(value * 255 + 0.5F); }

/// Converts premultiplied radiance to sRGB bytes with straight alpha, red lowest. The tone curve takes the colour
/// without its coverage, so that an edge has the colour of its object.
CUTRACE_FN std::uint32_t to_display(const glm::vec4& pixel, Tonemap curve, const DisplayTransform& display) {
  constexpr float brightest = 1e9F;  // This keeps the curves' squares finite.
  const float alpha = clamp_to(pixel.a, 1);
  glm::vec3 color = clamp_to(glm::vec3(pixel) * (display.gain / max(alpha, 1e-6F)), brightest);
  if (curve == Tonemap::neutral) color = tonemap_neutral(color);
  if (curve == Tonemap::aces) color = tonemap_aces(color);
  if (curve == Tonemap::filmic) color = tonemap_filmic(color);
  if (curve == Tonemap::agx) color = tonemap_agx(color);
  const float under = display.flatten * (1 - alpha);
  color = clamp_to(clamp_to(color, 1) * (1 - under) + display.background * under, 1);
  return to_byte(srgb_from_linear(color.r)) | to_byte(srgb_from_linear(color.g)) << 8 |
         to_byte(srgb_from_linear(color.b)) << 16 | to_byte(alpha + under) << 24;
}

}  // namespace cutrace::device
