#include "host/image/difference.h"

#include <algorithm>
#include <cmath>

namespace cutrace {

Difference compare_images(const Image& image, const Image& reference) {
  Difference result{.picture{image.width, image.height, std::vector(image.pixels.size(), glm::vec4(1))}};
  for (std::size_t i = 0; i < image.pixels.size(); ++i) {
    const glm::dvec4 ours(image.pixels[i]);
    const glm::dvec4 theirs(reference.pixels[i]);
    const glm::dvec4 gap = glm::abs(ours - theirs);
    if (!std::isfinite(gap.r + gap.g + gap.b + gap.a)) {
      ++result.not_finite;
      continue;
    }
    for (int channel = 0; channel < 3; ++channel) {
      result.mean += ours[channel];
      result.reference_mean += theirs[channel];
      result.rmse += gap[channel] * gap[channel];
      result.relative_mse += gap[channel] * gap[channel] / (theirs[channel] * theirs[channel] + 0.01);
      result.largest = std::max(result.largest, gap[channel]);
    }
    result.largest_alpha = std::max(result.largest_alpha, gap.a);
    result.different += ours != theirs ? 1 : 0;
    result.picture.pixels[i] = glm::vec4(glm::vec3(gap), 1);
  }
  const double values = 3.0 * static_cast<double>(std::max<std::size_t>(image.pixels.size() - result.not_finite, 1));
  result.mean /= values;
  result.reference_mean /= values;
  result.relative_mse /= values;
  result.rmse = std::sqrt(result.rmse / values);
  return result;
}

}  // namespace cutrace
