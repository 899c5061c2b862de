#pragma once

#include <filesystem>
#include <vector>

#include "cutrace/picture.h"

namespace cutrace {

/// The files that `save` writes: the image itself, and then one for each AOV that its format cannot hold.
std::vector<std::filesystem::path> picture_files(const std::filesystem::path& file, const AovSet& aovs);

}  // namespace cutrace
