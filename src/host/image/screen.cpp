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

struct Look {
  float gain = 1;
  glm::vec3 background{0};
  float flatten = 0;  // 1 lays the picture over the background.
};

// NOLINTNEXTLINE(bugprone-incorrect-roundings): no value is negative, and lround is not vectorised
inline std::uint32_t to_byte(float value) { return static_cast<std::int32_t>(value * 255 + 0.5F); }

/// The tone curve takes the colour without its coverage, so that an edge has the colour of its object.
template <Tonemap Curve>
void shade_batch(const float* __restrict pixels, std::size_t count, Look look, std::uint32_t* __restrict packed) {
  using namespace device;
  constexpr float brightest = 1e9F;  // Keeps the curves' squares finite.
  for (std::size_t i = 0; i < count; ++i) {
    const float alpha = clamp_to(pixels[4 * i + 3], 1);
    const float gain = look.gain / max(alpha, 1e-6F);
    glm::vec3 color = clamp_to(glm::vec3(pixels[4 * i], pixels[4 * i + 1], pixels[4 * i + 2]) * gain, brightest);
    if constexpr (Curve == Tonemap::neutral) color = tonemap_neutral(color);
    if constexpr (Curve == Tonemap::aces) color = tonemap_aces(color);
    const float under = look.flatten * (1 - alpha);
    color = clamp_to(clamp_to(color, 1) * (1 - under) + look.background * under, 1);
    packed[i] = to_byte(srgb_from_linear(color.r)) | to_byte(srgb_from_linear(color.g)) << 8 |
                to_byte(srgb_from_linear(color.b)) << 16 | to_byte(alpha + under) << 24;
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
  const Look look{static_cast<float>(std::exp2(picture.exposure)), options.background.value_or(glm::vec3(0)),
                  options.background ? 1.0F : 0.0F};
  const auto shade = picture.tonemap == Tonemap::neutral ? shade_batch<Tonemap::neutral>
                     : picture.tonemap == Tonemap::aces  ? shade_batch<Tonemap::aces>
                                                         : shade_batch<Tonemap::none>;
  const std::vector<glm::vec4>& pixels = picture.color.pixels;
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, pixels.size(), 16 * screen_batch), [&](const auto& part) {
    std::array<std::uint32_t, screen_batch> packed;
    for (std::size_t first = part.begin(); first < part.end(); first += screen_batch) {
      const std::size_t count = std::min(screen_batch, part.end() - first);
      shade(&pixels[first].r, count, look, packed.data());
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
