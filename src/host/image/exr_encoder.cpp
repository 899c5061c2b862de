#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfOutputFile.h>
#include <ImfThreading.h>
#include <half.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <deque>
#include <mutex>
#include <span>

#include "host/image/encoders.h"
#include "host/system/thread_count.h"

namespace cutrace {
namespace {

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

/// The channels of a file, each read from where it lies unless its type must change.
class ExrChannels {
 public:
  ExrChannels(int width, int height) : header(width, height), width_(width), size_(std::size_t{1} * width * height) {}

  template <class Pixel, class Select>
  void add(const char* name, const Raster<Pixel>& raster, bool half, const Select& select) {
    if (half) {
      // A larger value would become infinite.
      convert(name, Imf::HALF, halves_,
              [&](std::size_t i) { return std::min<float>(select(raster.pixels[i]), HALF_MAX); });
    } else if constexpr (std::is_same_v<decltype(select(raster.pixels[0])), const float&>) {
      insert(name, Imf::FLOAT, &select(raster.pixels[0]), sizeof(Pixel));
    } else {
      convert(name, Imf::FLOAT, floats_, [&](std::size_t i) { return static_cast<float>(select(raster.pixels[i])); });
    }
  }

  Imf::Header header;
  Imf::FrameBuffer buffer;

 private:
  template <class Value, class Read>
  void convert(const char* name, Imf::PixelType type, std::deque<std::vector<Value>>& planes, const Read& read) {
    std::vector<Value>& plane = planes.emplace_back(size_);
    tbb::parallel_for(std::size_t{0}, size_, [&](std::size_t i) { plane[i] = read(i); });
    insert(name, type, plane.data(), sizeof(Value));
  }

  void insert(const char* name, Imf::PixelType type, const void* first, std::size_t stride) {
    header.channels().insert(name, Imf::Channel(type));
    buffer.insert(name, Imf::Slice(type, const_cast<char*>(static_cast<const char*>(first)), stride, stride * width_));
  }

  std::size_t width_;
  std::size_t size_;
  std::deque<std::vector<Imath::half>> halves_;
  std::deque<std::vector<float>> floats_;
};

void add_aov_channels(ExrChannels& channels, const Raster<Aovs>& aovs, const AovSet& set, bool half) {
  if (set.depth) channels.add("Z", aovs, false, [](const Aovs& pixel) -> auto& { return pixel.depth; });
  // As a float, since many readers take no integer channel.
  if (set.id) channels.add("id", aovs, false, [](const Aovs& pixel) { return pixel.id; });
  for (int i = 0; i < 3; ++i) {
    if (set.normal) {
      channels.add(std::array{"normal.X", "normal.Y", "normal.Z"}[i], aovs, half,
                   [i](const Aovs& pixel) -> auto& { return pixel.normal[i]; });
    }
    if (set.albedo) {
      channels.add(std::array{"albedo.R", "albedo.G", "albedo.B"}[i], aovs, half,
                   [i](const Aovs& pixel) -> auto& { return pixel.albedo[i]; });
    }
  }
}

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
  for (int i = 0; color != nullptr && i < (alpha ? 4 : 3); ++i) {
    channels.add(std::array{"R", "G", "B", "A"}[i], *color, half,
                 [i](const glm::vec4& pixel) -> auto& { return pixel[i]; });
  }
  add_aov_channels(channels, aovs, aov_set, half);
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
