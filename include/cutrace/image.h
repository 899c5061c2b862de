#pragma once

#include <cstdint>
#include <glm/glm.hpp>
#include <glm/gtc/type_precision.hpp>
#include <vector>

#include "cutrace/records/texture_options.h"

namespace cutrace {

/// Rows of pixels, the top row first.
template <class Pixel>
struct Raster {
  int width = 0;
  int height = 0;
  std::vector<Pixel> pixels;
};

/// Linear Rec. 709 radiance with premultiplied alpha.
using Image = Raster<glm::vec4>;

/// Eight bits a channel with straight alpha. Its use decides whether the values are sRGB or plain numbers.
struct Bitmap {
  int width = 0;
  int height = 0;
  std::vector<glm::u8vec4> pixels;  ///< The top row comes first.

  /// With another format than `unorm8`, `wide_pixels` holds the same image in it, and normal maps read that. Floats are
  /// linear in every use, and as an emission they may exceed 1.
  TexelFormat format = TexelFormat::unorm8;
  std::vector<glm::u16vec4> wide_pixels;

  /// An image that several files name is held once. Each further bitmap is empty, and has that one's index here.
  std::int32_t same_as = -1;
};

}  // namespace cutrace
