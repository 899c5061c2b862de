#pragma once

#include <cstddef>

#include "cutrace/image.h"

namespace cutrace {

/// How an image differs from a reference, over the red, green and blue of the pixels that are finite in both images.
struct Difference {
  double mean = 0;  ///< The mean of the image.
  double reference_mean = 0;
  double rmse = 0;
  double relative_mse = 0;  ///< Each square is divided by the reference's square plus 0.01.
  double largest = 0;
  double largest_alpha = 0;
  std::size_t different = 0;  ///< The pixels that differ in any channel, alpha included.
  std::size_t not_finite = 0;
  Image picture;  ///< The absolute difference; white where a value is not finite.
};

/// The images must have the same size.
Difference compare_images(const Image& image, const Image& reference);

}  // namespace cutrace
