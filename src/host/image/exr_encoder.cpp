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
  void add(std::initializer_list<const char*> names, const float* first, std::size_t stride, bool half) {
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

}  // namespace

std::string encode_exr(const Image* color, bool alpha, const Raster<Aovs>& aovs, const AovSet& aov_set, bool half) {
  const int width = color != nullptr ? color->width : aovs.width;
  const int height = color != nullptr ? color->height : aovs.height;
  ExrChannels channels(width, height);
  if (color != nullptr) channels.add({"R", "G", "B"}, &color->pixels[0].r, sizeof(glm::vec4), half);
  if (color != nullptr && alpha) channels.add({"A"}, &color->pixels[0].a, sizeof(glm::vec4), half);
  if (aov_set.depth) channels.add({"Z"}, &aovs.pixels[0].depth, sizeof(Aovs), false);
  if (aov_set.normal) channels.add({"normal.X", "normal.Y", "normal.Z"}, &aovs.pixels[0].normal.x, sizeof(Aovs), half);
  if (aov_set.albedo) channels.add({"albedo.R", "albedo.G", "albedo.B"}, &aovs.pixels[0].albedo.r, sizeof(Aovs), half);
  // The ids are stored as floats, since many readers take no integer channel.
  std::vector<float> ids(aov_set.id ? aovs.pixels.size() : 0);
  for (std::size_t i = 0; i < ids.size(); ++i) ids[i] = static_cast<float>(aovs.pixels[i].id);
  if (aov_set.id) channels.add({"id"}, ids.data(), sizeof(float), false);
  // The low bits of 32-bit radiance are noise: ZIP takes ten times as long as RLE and saves only a twentieth more.
  channels.header.compression() = color != nullptr && !half ? Imf::RLE_COMPRESSION : Imf::ZIP_COMPRESSION;
  channels.header.zipCompressionLevel() = 1;

  ExrBytes stream;
  stream.bytes.reserve(color != nullptr ? std::span(color->pixels).size_bytes() : 0);
  {
    Imf::OutputFile file(stream, channels.header, exr_threads(width, height));
    file.setFrameBuffer(channels.buffer);
    file.writePixels(height);
  }
  return std::move(stream.bytes);
}

}  // namespace cutrace
