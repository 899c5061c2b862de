#pragma once

#include <glm/glm.hpp>
#include <glm/gtc/type_precision.hpp>
#include <vector>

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
using Bitmap = Raster<glm::u8vec4>;

}  // namespace cutrace
