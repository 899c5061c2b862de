#pragma once

#include <filesystem>
#include <glm/gtc/color_space.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "cutrace/image.h"

namespace cutrace {

/// Decodes a PNG, JPEG, TGA, BMP or WebP, known by its content. Throws an Error that starts with `name`.
Bitmap decode_bitmap(std::string_view bytes, const std::string& name);

Bitmap load_bitmap(const std::filesystem::path& file);

/// Reads an image as load_image does, but keeps the values that are negative or not finite.
Image load_stored_image(const std::filesystem::path& file);

/// Reads an image as load_image does, and adds a warning if some of its values are not finite.
Image load_sky_image(const std::filesystem::path& file, std::vector<std::string>& warnings);

/// Alpha stays as it is.
inline glm::vec4 linear_from_srgb(const glm::vec4& color) {
  return glm::convertSRGBToLinear(glm::clamp(color, 0.0F, 1.0F));
}

}  // namespace cutrace
