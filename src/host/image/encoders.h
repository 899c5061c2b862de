// The encoders, which turn pixels into the bytes of a file in memory.
#pragma once

#include <string>

#include "host/image/aov_files.h"

namespace cutrace {

std::string encode_png(const Picture& picture, const SaveOptions& options);

std::string encode_jpg(const Picture& picture, const SaveOptions& options);

std::string encode_hdr(const Image& color);

/// The colour, with the AOVs as layers.
std::string encode_exr(const Image& color, bool alpha, const Raster<Aovs>& aovs, const AovSet& aov_set, bool half);

/// One AOV, in the channel Y or in R, G and B, since OpenCV reads no others.
std::string encode_exr(const AovPlane& plane, bool half);

}  // namespace cutrace
