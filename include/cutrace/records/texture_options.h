#pragma once

#include <cstdint>

namespace cutrace {

enum class Wrap : std::uint8_t { repeat, clamp, mirror };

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
};
inline constexpr int slot_count = 13;

}  // namespace cutrace
