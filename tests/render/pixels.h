#pragma once

#include <algorithm>

#include "cutrace/image.h"

namespace cutrace {

template <class AnyRaster>
const auto& pixel_at(const AnyRaster& raster, int x, int y) {
  return raster.pixels.at(static_cast<std::size_t>(y) * raster.width + x);
}

/// The largest difference of any channel, over the value plus 0.01. NaN if either has one.
inline float largest_gap(const Image& a, const Image& b) {
  float largest = a.pixels.size() == b.pixels.size() ? 0 : 1e30F;
  for (std::size_t i = 0; i < std::min(a.pixels.size(), b.pixels.size()); ++i) {
    const glm::vec4 gap = glm::abs(a.pixels[i] - b.pixels[i]) / (glm::abs(b.pixels[i]) + 0.01F);
    for (int c = 0; c < 4; ++c) largest = gap[c] > largest || std::isnan(gap[c]) ? gap[c] : largest;
  }
  return largest;
}

/// What two orders of adding the same samples may differ by.
inline constexpr float summation_gap = 1e-5F;

}  // namespace cutrace
