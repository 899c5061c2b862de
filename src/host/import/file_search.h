// The files that a model names, found where they really are.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "host/import/import.h"

namespace cutrace {

/// Whether the file, with its links followed, lies in or below `root`. An empty root holds everything.
bool lies_within(const std::filesystem::path& file, const std::filesystem::path& root);

/// Looks for a regular file within the import's root, starting from `folder`, and notes any repair to its path.
std::optional<std::filesystem::path> find_named_file(std::string_view written, const std::filesystem::path& folder,
                                                     Import& import);

}  // namespace cutrace
