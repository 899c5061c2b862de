#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfOutputFile.h>
#include <ImfThreading.h>
#include <half.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <deque>
#include <mutex>
#include <span>

#include "host/image/encoders.h"
#include "host/system/thread_count.h"

namespace cutrace {
namespace {

/// An output stream in memory. Unlike Imf::StdOSStream, it can reserve its size and hand over its bytes with no copy.
class ExrBytes : public Imf::OStream {
 public:
  ExrBytes() : OStream("memory") {}

  void write(const char* data, int size) override {
    bytes.replace(position_, size, data, size);
    position_ += size;
  }
  std::uint64_t tellp() override { return position_; }
  void seekp(std::uint64_t position) override { position_ = position; }

  std::string bytes;

 private:
  std::size_t position_ = 0;
};

/// The channels of a file. OpenEXR reads 32-bit channels from the picture itself, and 16-bit ones from a converted
/// copy.
class ExrChannels {
 public:
  ExrChannels(int width, int height) : header(width, height), size_(std::size_t{1} * width * height) {}

  /// Adds a channel for each name. They are consecutive floats from `first` on, in pixels that are `stride` bytes
  /// apart.
  void add(std::span<const char* const> names, const float* first, std::size_t stride, bool half) {
    for (const char* name : names) {
      Imf::Slice slice = Imf::Slice::Make(Imf::FLOAT, first, header.dataWindow(), stride);
      if (half) {
        std::vector<Imath::half>& plane = halves_.emplace_back(size_);
        // A larger value would become infinite.
        tbb::parallel_for(std::size_t{0}, size_, [&](std::size_t i) {
          plane[i] = std::min<float>(first[i * stride / sizeof(float)], HALF_MAX);
        });
        slice = Imf::Slice::Make(Imf::HALF, plane.data(), header.dataWindow());
      }
      header.channels().insert(name, Imf::Channel(slice.type));
      buffer.insert(name, slice);
      ++first;
    }
  }

  Imf::Header header;
  Imf::FrameBuffer buffer;

 private:
  std::size_t size_;
  std::deque<std::vector<Imath::half>> halves_;
};

/// OpenEXR has threads of its own, which a small image is not worth starting.
int exr_threads(int width, int height) {
  constexpr std::int64_t small_image = 128 * 128;
  if (std::int64_t{width} * height <= small_image || thread_count() == 1) return 0;
  static std::once_flag started;
  std::call_once(started, [] { Imf::setGlobalThreadCount(std::max(Imf::globalThreadCount(), thread_count())); });
  return thread_count();
}

std::string write_exr(ExrChannels& channels, Imf::Compression compression, std::size_t expected_bytes) {
  const Imath::V2i size = channels.header.dataWindow().size() + Imath::V2i(1);
  channels.header.compression() = compression;
  channels.header.zipCompressionLevel() = 1;
  ExrBytes stream;
  stream.bytes.reserve(expected_bytes);
  {
    Imf::OutputFile file(stream, channels.header, exr_threads(size.x, size.y));
    file.setFrameBuffer(channels.buffer);
    file.writePixels(size.y);
  }
  return std::move(stream.bytes);
}

void add_plane(ExrChannels& channels, std::span<const char* const> names, const AovPlane& plane, bool half) {
  const std::size_t count = plane.kind.channels();
  channels.add(names.first(count), plane.values.data(), count * sizeof(float), half && plane.kind.averaged());
}

constexpr std::array rgba{"R", "G", "B", "A"};

}  // namespace

std::string encode_exr(const Image& color, bool alpha, const Raster<Aovs>& aovs, const AovSet& aov_set, bool half) {
  ExrChannels channels(color.width, color.height);
  channels.add(std::span(rgba).first(alpha ? 4 : 3), &color.pixels[0].r, sizeof(glm::vec4), half);
  std::deque<AovPlane> planes;
  for (const AovKind& kind : aov_kinds) {
    if (aov_set.*kind.wanted) add_plane(channels, kind.layers, planes.emplace_back(aov_plane(aovs, kind)), half);
  }
  // The low bits of 32-bit radiance are noise: ZIP takes ten times as long as RLE and saves only a twentieth more.
  return write_exr(channels, half ? Imf::ZIP_COMPRESSION : Imf::RLE_COMPRESSION, std::span(color.pixels).size_bytes());
}

std::string encode_exr(const AovPlane& plane, bool half) {
  ExrChannels channels(plane.width, plane.height);
  add_plane(channels, plane.kind.channels() == 1 ? std::array{"Y", "", "", ""} : rgba, plane, half);
  return write_exr(channels, Imf::ZIP_COMPRESSION, 0);
}

}  // namespace cutrace
