#include <Imath/half.h>
#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <memory>

#include "host/import/image/decoders.h"

namespace cutrace {
namespace {

/// The file in memory that libtiff reads, and the first error that it reports.
struct TiffInput {
  std::string_view bytes;
  std::size_t at = 0;
  std::array<char, 200> error{};
};

TiffInput& input_of(void* handle) { return *static_cast<TiffInput*>(handle); }

TIFF* open_tiff(TiffInput& input) {
  const auto read = [](thandle_t handle, void* data, tmsize_t size) {
    TiffInput& file = input_of(handle);
    const std::size_t count = file.bytes.copy(static_cast<char*>(data), size, std::min(file.at, file.bytes.size()));
    file.at += count;
    return static_cast<tmsize_t>(count);
  };
  const auto seek = [](thandle_t handle, toff_t offset, int from) -> toff_t {
    TiffInput& file = input_of(handle);
    return file.at = offset + (from == SEEK_SET ? 0 : from == SEEK_CUR ? file.at : file.bytes.size());
  };
  const auto size = [](thandle_t handle) -> toff_t { return input_of(handle).bytes.size(); };
  const auto keep_error = [](TIFF* /*tiff*/, void* handle, const char* /*module*/, const char* format, va_list values) {
    auto& error = input_of(handle).error;
    // NOLINTNEXTLINE(cert-err33-c,clang-diagnostic-format-nonliteral): a message that is cut off will do
    if (error[0] == 0) std::vsnprintf(error.data(), error.size(), format, values);
    return 1;
  };
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_error, &input);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), [](auto...) { return 1; }, nullptr);
  return TIFFClientOpenExt(
      "TIFF", "rm", &input, read, read, seek, [](thandle_t) { return 0; }, size, nullptr, nullptr, options.get());
}

class TiffReader {
 public:
  TiffReader(std::string_view bytes, const std::string& name)
      : name_(name), input_{bytes}, tiff_(open_tiff(input_), TIFFClose) {
    check(tiff_ != nullptr);
    size_ = {field<std::uint32_t>(TIFFTAG_IMAGEWIDTH), field<std::uint32_t>(TIFFTAG_IMAGELENGTH)};
    check_image_size(size_.x, size_.y, room(), name);
    bits_ = field(TIFFTAG_BITSPERSAMPLE);
    samples_ = field(TIFFTAG_SAMPLESPERPIXEL);
    colors_ = field(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_RGB ? 3 : 1;
  }

  Bitmap read(BitDepth depth) {
    const int colors = field(TIFFTAG_PHOTOMETRIC);
    const int format = field(TIFFTAG_SAMPLEFORMAT);
    const bool plain = (colors == PHOTOMETRIC_RGB || colors == PHOTOMETRIC_MINISBLACK) && samples_ >= colors_ &&
                       samples_ <= 8 && field(TIFFTAG_ORIENTATION) == ORIENTATION_TOPLEFT;
    if (plain && format == SAMPLEFORMAT_IEEEFP && bits_ == 32) return linear_bitmap(read_samples<float, float>(1));
    if (plain && format == SAMPLEFORMAT_IEEEFP && bits_ == 16)
      return linear_bitmap(read_samples<Imath::half, float>(1));
    if (plain && format == SAMPLEFORMAT_UINT && bits_ == 16)
      return wide_bitmap(read_samples<std::uint16_t, std::uint16_t>(65535), depth);
    auto [width, height, pixels] = plain && format == SAMPLEFORMAT_UINT && bits_ == 8
                                       ? read_samples<std::uint8_t, std::uint8_t>(255)
                                       : read_converted();
    return {width, height, std::move(pixels)};
  }

 private:
  void check(bool sound) const {
    if (!sound) fail("{}: damaged TIFF, or one of a kind that is not read: {}", name_, input_.error.data());
  }

  /// The most pixels that the file could hold, if it were packed as tightly as a PNG can be.
  [[nodiscard]] std::size_t room() const { return input_.bytes.size() * 8256; }

  template <class T = std::uint16_t>
  [[nodiscard]] T field(std::uint32_t tag) const {
    T value = 0;
    TIFFGetFieldDefaulted(tiff_.get(), tag, &value);
    return value;
  }

  /// Reads grey or RGB samples as they are. `full` is the value of an opaque alpha.
  template <class Stored, class Held>
  Raster<glm::vec<4, Held>> read_samples(Held full) {
    const bool tiled = TIFFIsTiled(tiff_.get()) != 0;
    const glm::uvec2 block =
        tiled ? glm::uvec2(field<std::uint32_t>(TIFFTAG_TILEWIDTH), field<std::uint32_t>(TIFFTAG_TILELENGTH))
              : glm::uvec2(size_.x, std::min(field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), size_.y));
    check_image_size(block.x, block.y, room(), name_);
    const int interleaved = field(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? 1 : samples_;
    std::vector<Stored> stored(std::size_t{block.x} * block.y * interleaved);
    Raster<glm::vec<4, Held>> image{static_cast<int>(size_.x), static_cast<int>(size_.y)};
    image.pixels.reserve(std::size_t{size_.x} * size_.y);
    for (glm::uvec2 at(0); at.y < size_.y;
         at = at.x + block.x < size_.x ? glm::uvec2(at.x + block.x, at.y) : glm::uvec2(0, at.y + block.y)) {
      const glm::uvec2 extent = glm::min(block, size_ - at);
      // The image grows block by block, so that only what the file really holds takes memory.
      image.pixels.resize(std::size_t{size_.x} * (at.y + extent.y), {0, 0, 0, full});
      for (int sample = 0; sample < std::min(samples_, colors_ + 1); ++sample) {
        if (sample % interleaved == 0) read_block(at, sample, std::as_writable_bytes(std::span(stored)));
        for (std::size_t y = 0; y < extent.y; ++y) {
          const Stored* from = &stored[y * block.x * interleaved + sample % interleaved];
          glm::vec<4, Held>* to = &image.pixels[(at.y + y) * size_.x + at.x];
          for (std::size_t x = 0; x < extent.x; ++x) to[x][sample < colors_ ? sample : 3] = from[x * interleaved];
        }
      }
    }
    if (colors_ == 1) {
      for (auto& pixel : image.pixels) pixel.y = pixel.z = pixel.x;
    }
    if (is_premultiplied()) make_alpha_straight(image, full);
    return image;
  }

  void read_block(glm::uvec2 at, int plane, std::span<std::byte> to) {
    TIFF* tiff = tiff_.get();
    const auto size = static_cast<tmsize_t>(to.size());
    check((TIFFIsTiled(tiff) != 0
               ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, at.x, at.y, 0, plane), to.data(), size)
               : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, at.y, plane), to.data(), size)) > 0);
  }

  [[nodiscard]] bool is_premultiplied() const {
    std::uint16_t count = 0;
    const std::uint16_t* kinds = nullptr;
    TIFFGetFieldDefaulted(tiff_.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
    return count > 0 && kinds[0] == EXTRASAMPLE_ASSOCALPHA;
  }

  /// Has libtiff convert any other kind, such as a palette, inks or JPEG.
  Raster<glm::u8vec4> read_converted() {
    Raster<glm::u8vec4> image{static_cast<int>(size_.x), static_cast<int>(size_.y)};
    image.pixels.resize(std::size_t{size_.x} * size_.y);
    auto* words = reinterpret_cast<std::uint32_t*>(image.pixels.data());
    check(TIFFReadRGBAImageOriented(tiff_.get(), size_.x, size_.y, words, ORIENTATION_TOPLEFT, 1) != 0);
    make_alpha_straight(image, std::uint8_t{255});
    return image;
  }

  const std::string& name_;
  TiffInput input_;
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_;
  glm::uvec2 size_{};
  int bits_ = 0;
  int samples_ = 0;  ///< Those of one pixel: its colours, its alpha, and perhaps more.
  int colors_ = 0;
};

}  // namespace

Bitmap decode_tiff(std::string_view bytes, const std::string& name, BitDepth depth) {
  return TiffReader(bytes, name).read(depth);
}

}  // namespace cutrace
