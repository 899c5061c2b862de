#include <webp/decode.h>

#include <memory>

#include "host/import/image/decoders.h"

namespace cutrace {

Bitmap decode_webp(std::string_view bytes, const std::string& name) {
  const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
  Bitmap bitmap;
  if (WebPGetInfo(data, bytes.size(), &bitmap.width, &bitmap.height) == 0) fail("{}: damaged WebP header", name);
  check_image_size(bitmap.width, bitmap.height, limits::image_pixels, name);
  const std::unique_ptr<void, void (*)(void*)> decoded(WebPDecodeRGBA(data, bytes.size(), nullptr, nullptr), WebPFree);
  if (!decoded) fail("{}: the WebP is damaged, cut short or animated", name);
  const auto* pixels = static_cast<const glm::u8vec4*>(decoded.get());
  bitmap.pixels.assign(pixels, pixels + static_cast<std::size_t>(bitmap.width) * bitmap.height);
  return bitmap;
}

}  // namespace cutrace
