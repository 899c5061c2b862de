// One decoder for each library. Each throws an Error that starts with `name`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "cutrace/image.h"
#include "host/system/fail.h"
#include "host/system/limits.h"

namespace cutrace {

Bitmap decode_jpeg(std::string_view bytes, const std::string& name);
Bitmap decode_webp(std::string_view bytes, const std::string& name);
Bitmap decode_stb_bitmap(std::string_view bytes, const std::string& name);
Image decode_hdr(std::string_view bytes, const std::string& name);
Image decode_exr(const std::string& bytes, const std::string& name);

/// `room` is the most pixels that the format can pack into a file of this length.
inline void check_image_size(std::int64_t width, std::int64_t height, std::size_t room, const std::string& name) {
  if (width <= 0 || height <= 0) fail("{}: the image has no pixels", name);
  const auto pixels = static_cast<std::size_t>(width) * static_cast<std::size_t>(height);
  if (static_cast<std::size_t>(std::max(width, height)) > limits::image_side || pixels > limits::image_pixels) {
    fail("{}: {}x{} pixels are past the limit of {} a side and {} in all", name, width, height, limits::image_side,
         limits::image_pixels);
  }
  if (pixels > room) fail("{}: the file is too short for its {}x{} pixels", name, width, height);
}

}  // namespace cutrace
