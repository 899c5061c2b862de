#include "host/image/aov_files.h"

#include <fmt/format.h>
#include <libdeflate.h>

#include <cmath>
#include <memory>
#include <new>

#include "host/image/encoders.h"
#include "host/image/png_chunk.h"

namespace cutrace {
namespace {

constexpr float top_level = 65535;

/// A PNG stores a value as the level that is nearest to `zero + value * scale`.
struct Levels {
  float scale;
  float zero;

  [[nodiscard]] float of(float value) const { return std::nearbyint(zero + value * scale); }
};

Levels levels_of(const AovKind& kind, const SaveOptions& options) {
  const auto per_length = static_cast<float>(1 / options.depth_unit);
  switch (kind.quantity) {
    case AovQuantity::distance:
      return {per_length, 0};
    case AovQuantity::point:
      return {per_length, 32768};
    case AovQuantity::direction:
      return {32767, 32768};
    case AovQuantity::fraction:
      return {top_level, 0};
    case AovQuantity::radiance:
      return {1000, 0};
    case AovQuantity::integer:
      break;
  }
  return {1, 0};
}

/// stb_image_write has no 16 bits.
std::string encode_png16(const AovPlane& plane, const Levels& levels) {
  const int channels = plane.kind.channels();
  const std::size_t row_values = std::size_t{1} * plane.width * channels;
  const std::size_t row_bytes = 1 + 2 * row_values;
  std::vector<std::uint8_t> rows(row_bytes * plane.height);
  std::vector<std::uint16_t> above(row_values);
  for (std::size_t y = 0; y < static_cast<std::size_t>(plane.height); ++y) {
    std::uint8_t* row = &rows[y * row_bytes];
    *row++ = 2;  // The Up filter stores each byte's difference from the one above.
    for (std::size_t i = 0; i < row_values; ++i) {
      const float value = plane.values[y * row_values + i];
      // A depth of 0 means that nothing is hit, so no other may become 0.
      const float least = plane.kind.quantity == AovQuantity::distance && value > 0 ? 1 : 0;
      const auto level = static_cast<std::uint16_t>(std::min(std::max(least, levels.of(value)), top_level));
      row[2 * i] = (level >> 8) - (above[i] >> 8);
      row[2 * i + 1] = level - above[i];
      above[i] = level;
    }
  }
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(1), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  std::string packed(libdeflate_zlib_compress_bound(compressor.get(), rows.size()), '\0');
  packed.resize(libdeflate_zlib_compress(compressor.get(), rows.data(), rows.size(), packed.data(), packed.size()));

  const std::string kind{16, static_cast<char>(channels == 3 ? 2 : 0), 0, 0, 0};
  std::string bytes =
      "\x89PNG\r\n\x1a\n" + png_chunk("IHDR", big_endian(plane.width) + big_endian(plane.height) + kind);
  constexpr std::size_t longest_chunk = std::size_t{1} << 30;
  for (std::size_t at = 0; at < packed.size(); at += longest_chunk)
    bytes += png_chunk("IDAT", packed.substr(at, longest_chunk));
  return bytes + png_chunk("IEND", "");
}

}  // namespace

AovPlane aov_plane(const Raster<Aovs>& aovs, const AovKind& kind) {
  const int channels = kind.channels();
  AovPlane plane{kind, aovs.width, aovs.height, std::vector<float>(aovs.pixels.size() * channels)};
  float* value = plane.values.data();
  for (const Aovs& pixel : aovs.pixels) {
    for (int channel = 0; channel < channels; ++channel) *value++ = kind.value(pixel, channel);
  }
  return plane;
}

std::string encode_aov(const AovPlane& plane, const SaveOptions& options) {
  if (options.aov_format == AovFormat::png) return encode_png16(plane, levels_of(plane.kind, options));
  if (options.aov_format != AovFormat::npy) return encode_exr(plane, options.half);
  std::vector shape{plane.height, plane.width};
  if (plane.kind.channels() > 1) shape.push_back(plane.kind.channels());
  return encode_npy(shape, plane.values);
}

std::string encode_npy(const std::vector<int>& shape, const std::vector<float>& values) {
  // The header is padded to 128 bytes, of which 118 follow its length.
  const std::string keys =
      fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}), }}", fmt::join(shape, ", "));
  std::string bytes = fmt::format("{}{:<117}\n", std::string_view("\x93NUMPY\1\0\x76\0", 10), keys);
  return bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
}

bool exceeds_png_range(const Picture& picture, const SaveOptions& options) {
  return options.aov_format == AovFormat::png && std::ranges::any_of(aov_kinds, [&](const AovKind& kind) {
           if (!(picture.aov_set.*kind.wanted) || kind.averaged()) return false;
           const Levels levels = levels_of(kind, options);
           const auto [least, most] = std::ranges::minmax(aov_plane(picture.aovs, kind).values);
           return levels.of(least) < 0 || levels.of(most) > top_level;
         });
}

}  // namespace cutrace
