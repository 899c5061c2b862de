// The mark by which cutrace knows a file that it wrote. It holds a checksum, so a file that was edited loses it.
#pragma once

#include <filesystem>
#include <string>

namespace cutrace {

/// A PNG gets the mark as its last text chunk. An EXR or an array gets it after its last value, where no reader looks.
std::string with_mark(std::string bytes);

/// False too for what cannot be read.
bool has_mark(const std::filesystem::path& file);

}  // namespace cutrace
