#include "host/view/pass_colors.h"

#include <algorithm>
#include <limits>
#include <vector>

#include "host/import/image_file.h"

namespace cutrace::view {
namespace {

/// Returns the range that nine tenths of the surfaces' values lie in. The whole range would be that of a vast floor.
glm::vec2 usual_range(const Raster<Aovs>& aovs, const AovKind& kind, int channel) {
  std::vector<float> values;
  for (const Aovs& pixel : aovs.pixels) {
    if (pixel.id != 0) values.push_back(kind.value(pixel, channel));
  }
  if (values.empty()) return {0, 1};
  const auto ranked = [&](std::size_t rank) {
    std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(rank));
    return values[rank];
  };
  return {ranked(values.size() / 20), ranked(values.size() - 1 - values.size() / 20)};
}

/// Returns the level on the screen, from 0 to 1, of one channel of a surface's AOV.
float screen_level(const AovKind& kind, const Aovs& pixel, int channel, const glm::vec2& range) {
  const float value = kind.value(pixel, std::min(channel, kind.channels() - 1));
  const float place =
      std::clamp((value - range.x) / std::max(range.y - range.x, std::numeric_limits<float>::min()), 0.0F, 1.0F);
  switch (kind.quantity) {
    case AovQuantity::distance:
      return 1 - 0.85F * place;
    case AovQuantity::point:
      return place;
    case AovQuantity::direction:
      return (value + 1) / 2;
    case AovQuantity::integer:  // Multiples of these steps spread evenly over the colour cube (Roberts's R3 sequence).
      return static_cast<float>(
          0.2 + 0.8 * glm::fract(pixel.id * glm::dvec3(0.8191725134, 0.6710436067, 0.5497004779)[channel]));
    default:
      return value;
  }
}

}  // namespace

void show_pass(const AovKind& kind, Picture& picture) {
  const bool is_radiance = kind.quantity == AovQuantity::radiance;
  const bool is_color = is_radiance || (kind.quantity == AovQuantity::fraction && kind.channels() == 3);
  std::array<glm::vec2, 3> ranges{};
  for (int i = 0; i < 3 && !kind.averaged(); ++i)
    ranges[i] = i < kind.channels() ? usual_range(picture.aovs, kind, i) : ranges[0];
  std::ranges::transform(picture.aovs.pixels, picture.color.pixels.begin(), [&](const Aovs& pixel) {
    glm::vec4 levels(0, 0, 0, 1);
    for (int i = 0; i < 3 && (is_color || pixel.id != 0); ++i) levels[i] = screen_level(kind, pixel, i, ranges[i]);
    return is_color ? levels : linear_from_srgb(levels);
  });
  picture.transparent = false;
  if (is_radiance) return;
  picture.exposure = 0;
  picture.tonemap = Tonemap::none;
}

}  // namespace cutrace::view
