#include <Imath/half.h>

#include <cmath>

#include "host/import/image/decoders.h"

namespace cutrace {

Bitmap wide_bitmap(Raster<glm::u16vec4> image, BitDepth depth) {
  Bitmap bitmap{image.width, image.height};
  bitmap.pixels.reserve(image.pixels.size());
  for (const glm::u16vec4 pixel : image.pixels) bitmap.pixels.emplace_back(glm::ivec4(pixel) >> 8);
  if (depth == BitDepth::sixteen) {
    bitmap.format = TexelFormat::unorm16;
    bitmap.wide_pixels = std::move(image.pixels);
  }
  return bitmap;
}

Bitmap linear_bitmap(const Image& image) {
  Bitmap bitmap{.width = image.width, .height = image.height, .format = TexelFormat::half};
  bitmap.pixels.resize(image.pixels.size());
  bitmap.wide_pixels.resize(image.pixels.size());
  for (std::size_t i = 0; i < image.pixels.size(); ++i) {
    for (int k = 0; k < 4; ++k) {
      const float value = image.pixels[i][k] > 0 ? std::min(image.pixels[i][k], largest_half) : 0;
      bitmap.pixels[i][k] = static_cast<std::uint8_t>(std::lround(std::min(value, 1.0F) * 255));
      bitmap.wide_pixels[i][k] = imath_float_to_half(value);
    }
  }
  return bitmap;
}

}  // namespace cutrace
