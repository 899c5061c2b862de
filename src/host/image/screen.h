#pragma once

#include <cstdint>
#include <span>

#include "cutrace/save.h"

namespace cutrace {

/// Whether a saved picture has alpha.
inline bool keeps_alpha(const Picture& picture, const SaveOptions& options) {
  return picture.transparent && !options.background;
}

/// Tone-maps a picture to 8-bit sRGB with straight alpha, in 3 or 4 bytes a pixel.
void to_screen(const Picture& picture, const SaveOptions& options, int channels, std::span<std::uint8_t> bytes);

}  // namespace cutrace
