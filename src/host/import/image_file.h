#pragma once

#include <filesystem>
#include <glm/gtc/color_space.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "cutrace/image.h"

namespace cutrace {

inline constexpr std::string_view ktx2_is_not_read =
    "KTX2 textures are not read; 'gltf-transform ktxdecompress IN OUT' turns a model's into PNG";

inline constexpr float largest_half = 65'504;

/// How many bits are kept of an image that has 16. Floats are always kept.
enum class BitDepth : std::uint8_t { eight, sixteen };

/// Only in a normal map do the steps of eight bits show.
inline BitDepth depth_for(Slot slot) { return holds_normals(slot) ? BitDepth::sixteen : BitDepth::eight; }

/// Decodes a PNG, JPEG, TGA, BMP, WebP, TIFF or EXR, known by its content. Throws an Error that starts with `name`.
Bitmap decode_bitmap(std::string_view bytes, const std::string& name, BitDepth depth = BitDepth::eight);

Bitmap load_bitmap(const std::filesystem::path& file);

/// Takes a bitmap's integers for sRGB.
Image linear_image(const Bitmap& bitmap);

/// Reads an image as load_image does, but keeps the values that are negative or not finite.
Image load_stored_image(const std::filesystem::path& file);

/// Reads an image as load_image does, and adds a warning if some of its values are not finite.
Image load_sky_image(const std::filesystem::path& file, std::vector<std::string>& warnings);

/// Alpha stays as it is.
inline glm::vec4 linear_from_srgb(const glm::vec4& color) {
  return glm::convertSRGBToLinear(glm::clamp(color, 0.0F, 1.0F));
}

}  // namespace cutrace
