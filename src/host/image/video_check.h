#pragma once

#include <filesystem>

#include "host/image/formats.h"

namespace cutrace {

/// Whether a video's container is all there, and neither empty nor cut short. Its frames are not decoded.
bool is_whole_video(const std::filesystem::path& file, Format format);

}  // namespace cutrace
