#pragma once

#include <cstdint>

namespace cutrace {

enum class Wrap : std::uint8_t { repeat, clamp, mirror };

/// How each of a texel's four channels is stored: as a fraction in 8 or 16 bits, or as a float of 16 bits.
enum class TexelFormat : std::uint8_t { unorm8, unorm16, half };

/// What a texture multiplies. Colours are sRGB in the bitmap, and all else is linear.
enum class Slot : std::uint8_t {
  color,
  emission,
  specular_color,
  opacity,
  metallic,
  roughness,
  specular,
  transmission,
  clearcoat,
  clearcoat_roughness,
  normal,            ///< A tangent-space normal map; green points up the image.
  clearcoat_normal,  ///< The same for the coat, which otherwise ignores `normal`.
  anisotropy,        ///< As in glTF: the direction in red and green, the strength in blue.
  sheen_color,
  sheen_roughness,
  iridescence,
  iridescence_thickness,  ///< From Material::iridescence_thickness_min at 0 to the whole thickness at 1.
  diffuse_transmission,
  diffuse_transmission_color,
};
inline constexpr int slot_count = 19;

constexpr bool holds_color(Slot slot) {
  return slot <= Slot::specular_color || slot == Slot::sheen_color || slot == Slot::diffuse_transmission_color;
}

constexpr bool holds_normals(Slot slot) { return slot == Slot::normal || slot == Slot::clearcoat_normal; }

}  // namespace cutrace
