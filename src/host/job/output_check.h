#pragma once

#include <filesystem>
#include <span>

namespace cutrace {

/// Throws Error unless each output can be written, and is neither one of the inputs nor another output.
void check_outputs(std::span<const std::filesystem::path> outputs, std::span<const std::filesystem::path> inputs);

}  // namespace cutrace
