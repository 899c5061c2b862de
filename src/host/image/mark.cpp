#include "host/image/mark.h"

#include <fmt/core.h>
#include <libdeflate.h>

#include <cstdint>
#include <string_view>

#include "cutrace/error.h"
#include "host/image/png_chunk.h"
#include "host/system/read_file.h"

namespace cutrace {
namespace {

bool is_png(std::string_view bytes) { return bytes.starts_with("\x89PNG"); }

std::uint32_t checksum(std::string_view bytes) { return libdeflate_crc32(0, bytes.data(), bytes.size()); }

/// What follows `body` in a marked file. Its length depends only on the format.
std::string marked_ending(std::string_view body, bool png) {
  const std::string text = fmt::format("cutrace {:08x}", checksum(body));
  return png ? png_chunk("tEXt", std::string("Software") + '\0' + text) + png_chunk("IEND", "") : text;
}

}  // namespace

std::string with_mark(std::string bytes) {
  const bool png = is_png(bytes);
  if (png) bytes.resize(bytes.size() - png_chunk("IEND", "").size());
  bytes += marked_ending(bytes, png);
  return bytes;
}

bool has_mark(const std::filesystem::path& file) {
  try {
    const std::string bytes = read_file(file);
    const bool png = is_png(bytes);
    const std::size_t length = marked_ending("", png).size();
    return bytes.size() > length &&
           bytes.ends_with(marked_ending(std::string_view(bytes).substr(0, bytes.size() - length), png));
  } catch (const Error&) {
    return false;
  }
}

}  // namespace cutrace
