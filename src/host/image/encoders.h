// The encoders, which turn pixels into the bytes of a file in memory.
#pragma once

#include <string>

#include "cutrace/save.h"

namespace cutrace {

std::string encode_png(const Picture& picture, const SaveOptions& options);

std::string encode_jpg(const Picture& picture, const SaveOptions& options);

std::string encode_hdr(const Image& color);

/// `color` may be null, for a file of AOVs alone.
std::string encode_exr(const Image* color, bool alpha, const Raster<Aovs>& aovs, const AovSet& aov_set, bool half);

}  // namespace cutrace
