#include "host/image/screen.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "device/film/tonemap.h"
#include "host/system/scoped_timer.h"

namespace cutrace {
namespace {

constexpr std::size_t screen_batch = 1024;

/// The curve is a constant, so that the loop is vectorised.
template <Tonemap Curve>
void shade_batch(const float* __restrict pixels, std::size_t count, device::DisplayTransform display,
                 std::uint32_t* __restrict packed) {
  for (std::size_t i = 0; i < count; ++i) {
    packed[i] = to_display({pixels[4 * i], pixels[4 * i + 1], pixels[4 * i + 2], pixels[4 * i + 3]}, Curve, display);
  }
}

void store_batch(const std::uint32_t* packed, std::size_t count, int channels, std::uint8_t* bytes) {
  if (channels == 4) {
    std::memcpy(bytes, packed, 4 * count);
    return;
  }
  // Each store's spare byte is overwritten by the next.
  for (std::size_t i = 0; i + 1 < count; ++i) std::memcpy(bytes + 3 * i, packed + i, 4);
  std::memcpy(bytes + 3 * (count - 1), packed + count - 1, 3);
}

}  // namespace

void to_screen(const Picture& picture, const SaveOptions& options, int channels, std::span<std::uint8_t> bytes) {
  const ScopedTimer timer("tone map");
  const device::DisplayTransform display{static_cast<float>(std::exp2(picture.exposure)),
                                         options.background.value_or(glm::vec3(0)), options.background ? 1.0F : 0.0F};
  using enum Tonemap;
  const auto shade =
      std::array{shade_batch<neutral>, shade_batch<aces>, shade_batch<none>, shade_batch<filmic>, shade_batch<agx>}.at(
          static_cast<std::size_t>(picture.tonemap));
  const std::vector<glm::vec4>& pixels = picture.color.pixels;
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, pixels.size(), 16 * screen_batch), [&](const auto& part) {
    std::array<std::uint32_t, screen_batch> packed;
    for (std::size_t first = part.begin(); first < part.end(); first += screen_batch) {
      const std::size_t count = std::min(screen_batch, part.end() - first);
      shade(&pixels[first].r, count, display, packed.data());
      store_batch(packed.data(), count, channels, &bytes[first * channels]);
    }
  });
}

Bitmap to_bitmap(const Picture& picture, const SaveOptions& options) {
  Bitmap bitmap{picture.color.width, picture.color.height, std::vector<glm::u8vec4>(picture.color.pixels.size())};
  to_screen(picture, options, 4, {reinterpret_cast<std::uint8_t*>(bitmap.pixels.data()), 4 * bitmap.pixels.size()});
  return bitmap;
}

}  // namespace cutrace
