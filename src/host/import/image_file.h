#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>

#include "cutrace/image.h"

namespace cutrace {

/// Decodes a PNG, JPEG, TGA, BMP or WebP, known by its content. Throws an Error that starts with `name`.
Bitmap decode_bitmap(std::span<const std::byte> bytes, const std::string& name);

Bitmap load_bitmap(const std::filesystem::path& file);

/// As load_image, but values that are negative or not finite stay as they are stored.
Image load_stored_image(const std::filesystem::path& file);

}  // namespace cutrace
