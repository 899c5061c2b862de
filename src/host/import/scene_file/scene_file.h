#pragma once

#include <filesystem>
#include <string_view>

#include "cutrace/scene.h"

namespace cutrace {

/// Reads `text` as if it were the scene file `file`, which need not exist. Throws Error.
Scene parse_scene(std::string_view text, const std::filesystem::path& file = "scene.json",
                  const std::filesystem::path& root = {}, bool two_sided = false);

}  // namespace cutrace
