#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace cutrace {

/// All the bytes of a regular file. A folder, a device or a pipe is refused without waiting for it.
/// Throws an Error that starts with the file's name.
std::string read_file(const std::filesystem::path& file);

inline std::span<const std::byte> bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }

}  // namespace cutrace
