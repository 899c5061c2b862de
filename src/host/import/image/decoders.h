// One decoder for each library. Each throws an Error that starts with `name`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "host/import/image_file.h"
#include "host/system/fail.h"
#include "host/system/limits.h"

namespace cutrace {

Bitmap decode_jpeg(std::string_view bytes, const std::string& name);
Bitmap decode_webp(std::string_view bytes, const std::string& name);
Bitmap decode_tiff(std::string_view bytes, const std::string& name, BitDepth depth);
Bitmap decode_stb_bitmap(std::string_view bytes, const std::string& name, BitDepth depth);
Image decode_hdr(std::string_view bytes, const std::string& name);
Image decode_exr(std::string_view bytes, const std::string& name);

/// Makes a bitmap of an image of 16 bits a channel.
Bitmap wide_bitmap(Raster<glm::u16vec4> image, BitDepth depth);

/// Makes a bitmap of floats with straight alpha. Those that are negative or not numbers become 0.
Bitmap linear_bitmap(const Image& image);

/// Divides premultiplied colours by their alpha. `full` is the value of an opaque one.
template <class Channel>
void make_alpha_straight(Raster<glm::vec<4, Channel>>& image, Channel full) {
  for (glm::vec<4, Channel>& pixel : image.pixels) {
    if (!(pixel.w > 0 && pixel.w < full)) continue;
    const glm::vec3 straight = glm::vec3(pixel) * (static_cast<float>(full) / static_cast<float>(pixel.w));
    pixel = {std::is_integral_v<Channel> ? glm::min(straight + 0.5F, static_cast<float>(full)) : straight, pixel.w};
  }
}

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
