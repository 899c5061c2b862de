// Two ways to tell whether a file has changed: a quick one, and a sure one.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "host/system/fingerprint.h"

namespace cutrace {

/// Adds the size and the times of a file or folder, or that there is none. No program can set one of those times, so a
/// file that was written or made readable never keeps its stamp.
void add_stamp(Fingerprint& stamp, const std::filesystem::path& file);

/// A hash of a regular file's bytes, or 0 if it cannot be read.
std::uint64_t content_hash(const std::filesystem::path& file);

/// Whether a view, mesh.ply or transforms.json ends as its format requires. It reads little of the file.
bool ends_properly(const std::filesystem::path& file);

/// The first bytes of a file, or fewer if it is shorter or cannot be read.
std::string file_start(const std::filesystem::path& file, std::size_t count);

}  // namespace cutrace
