// Reads the AOVs that an EXR holds as named layers.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "host/render/aov_table.h"

namespace cutrace {

/// False too for a file that cannot be read.
bool has_layers(const std::filesystem::path& file, const AovKind& kind);

/// Encodes the layers' values again, as a file of that AOV alone. Returns nothing unless they can be read.
std::optional<std::string> layers_as_own_file(const std::filesystem::path& file, const AovKind& kind);

}  // namespace cutrace
