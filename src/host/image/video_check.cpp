#include "host/image/video_check.h"

#include <bit>
#include <cstdint>
#include <fstream>

namespace cutrace {
namespace {

class VideoBytes {
 public:
  explicit VideoBytes(const std::filesystem::path& file) : stream_(file, std::ios::binary | std::ios::ate) {
    if (stream_) size = stream_.tellg();
  }

  /// A big-endian number of `count` bytes. Those past the end are 255.
  std::uint64_t number(std::uint64_t offset, int count) {
    stream_.clear();
    stream_.seekg(static_cast<std::streamoff>(offset));
    std::uint64_t value = 0;
    for (int i = 0; i < count; ++i) value = value << 8 | static_cast<std::uint8_t>(stream_.get());
    return value;
  }

  std::uint64_t size = 0;

 private:
  std::ifstream stream_;
};

/// An MP4 is a row of boxes that start with their lengths. The one that lists the frames is written last.
bool is_whole_mp4(VideoBytes& bytes) {
  constexpr std::uint64_t moov = 0x6D6F6F76;
  bool listed = false;
  for (std::uint64_t start = 0, length = 0; start < bytes.size; start += length) {
    length = bytes.number(start, 4);
    if (length == 1) length = bytes.number(start + 8, 8);
    if (length < 8 || length > bytes.size - start) return false;
    listed |= bytes.number(start + 4, 4) == moov;
  }
  return listed;
}

/// A WebM is a header and a segment, whose length is written last. A length's first set bit gives its own width.
bool is_whole_webm(VideoBytes& bytes) {
  const auto end_of = [&](std::uint64_t element) {
    const std::uint64_t start = element + 4;
    const int width = std::countl_zero(static_cast<std::uint8_t>(bytes.number(start, 1) | 1)) + 1;
    return start + width + (bytes.number(start, width) & ((std::uint64_t{1} << 7 * width) - 1));
  };
  return end_of(end_of(0)) == bytes.size;
}

}  // namespace

bool is_whole_video(const std::filesystem::path& file, Format format) {
  constexpr std::uint64_t gif_ending = 0x003B;
  VideoBytes bytes(file);
  if (format == Format::mp4) return is_whole_mp4(bytes);
  if (format == Format::webm) return is_whole_webm(bytes);
  return bytes.size > 2 && bytes.number(bytes.size - 2, 2) == gif_ending;
}

}  // namespace cutrace
