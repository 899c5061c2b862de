#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "cutrace/save.h"

namespace cutrace {

/// Whether a saved picture has alpha.
inline bool keeps_alpha(const Picture& picture, const SaveOptions& options) {
  return picture.transparent && !options.background;
}

/// Tone-maps a picture to 8-bit sRGB with straight alpha, in 3 or 4 bytes a pixel.
void to_screen(const Picture& picture, const SaveOptions& options, int channels, std::span<std::uint8_t> bytes);

/// The same, into new memory.
inline std::unique_ptr<std::uint8_t[]> to_screen(const Picture& picture, const SaveOptions& options, int channels) {
  const std::size_t size = picture.color.pixels.size() * channels;
  auto bytes = std::make_unique_for_overwrite<std::uint8_t[]>(size);
  to_screen(picture, options, channels, {bytes.get(), size});
  return bytes;
}

}  // namespace cutrace
