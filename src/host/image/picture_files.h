#pragma once

#include <filesystem>
#include <vector>

#include "cutrace/picture.h"

namespace cutrace {

/// The files that `save` writes for an image's name: itself, and then those of the AOVs that it cannot hold.
std::vector<std::filesystem::path> picture_files(const std::filesystem::path& file, const AovSet& aovs);

}  // namespace cutrace
