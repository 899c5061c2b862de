#pragma once

#include <cstdint>
#include <filesystem>

namespace cutrace {

enum class Format : std::uint8_t { png, jpg, exr, hdr, mp4, webm, gif };

/// The format that a file name's extension means, in upper or lower case. A device or pipe with no extension, such as
/// /dev/null, takes a PNG. Throws UsageError.
Format format_of(const std::filesystem::path& file);

inline bool is_video(Format format) { return format >= Format::mp4; }

inline bool holds_alpha(Format format) {
  return format == Format::png || format == Format::exr || format == Format::webm;
}

/// Throws UsageError if the file's format cannot hold such a picture.
void check_format(const std::filesystem::path& file, int width, int height, bool alpha);

}  // namespace cutrace
