#include "host/image/formats.h"

#include <strings.h>

#include <algorithm>
#include <map>

#include "host/system/output_file.h"
#include "host/system/usage_error.h"

namespace cutrace {

Format format_of(const std::filesystem::path& file) {
  using enum Format;
  static const std::map<std::string, Format> endings{{".png", png}, {".jpg", jpg}, {".jpeg", jpg},  {".exr", exr},
                                                     {".hdr", hdr}, {".mp4", mp4}, {".webm", webm}, {".gif", gif}};
  const std::filesystem::path ending = file.extension();
  for (const auto& [known, format] : endings) {
    if (strcasecmp(ending.c_str(), known.c_str()) == 0) return format;
  }
  if (ending.empty() && is_stream(file)) return png;
  fail_usage("{}: an output's name must end in .png, .jpg, .exr, .hdr, .mp4, .webm or .gif", file.string());
}

void check_format(const std::filesystem::path& file, int width, int height, bool alpha) {
  const Format format = format_of(file);
  if (alpha && !holds_alpha(format)) {
    fail_usage("{}: this format has no alpha: write .png, .exr or .webm, or give a background colour", file.string());
  }
  constexpr int longest_jpeg_side = 65'500;
  if (format == Format::jpg && std::max(width, height) > longest_jpeg_side) {
    fail_usage("{}: a JPEG's side is at most {} pixels", file.string(), longest_jpeg_side);
  }
  constexpr std::int64_t most_png_pixels = 400'000'000;  // stb_image_write counts bytes in an int.
  if (format == Format::png && std::int64_t{width} * height > most_png_pixels) {
    fail_usage("{}: a PNG has at most {} pixels: write an .exr", file.string(), most_png_pixels);
  }
}

}  // namespace cutrace
