#include "host/import/image_file.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/gtc/packing.hpp>

#include "cutrace/load.h"
#include "host/import/image/decoders.h"
#include "host/scene/range.h"
#include "host/system/read_file.h"

namespace cutrace {
namespace {

bool is_exr(std::string_view bytes) { return bytes.starts_with("\x76\x2f\x31\x01"); }

bool is_tiff(std::string_view bytes) {
  using namespace std::string_view_literals;
  // A plus sign marks BigTIFF.
  return std::ranges::count(std::array{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}, bytes.substr(0, 4)) > 0;
}

/// Names the formats that models use and that no decoder here reads.
void refuse_unread_format(std::string_view bytes, const std::string& name) {
  if (bytes.starts_with("\xabKTX 20")) fail("{}: {}", name, ktx2_is_not_read);
  const bool avif = bytes.substr(0, 12).ends_with("ftypavif");
  if (avif || bytes.starts_with("DDS ") || bytes.starts_with("\xabKTX 11")) {
    fail("{}: {} images are not read; convert it to PNG", name, avif ? "AVIF" : bytes[0] == 'D' ? "DDS" : "KTX");
  }
}

}  // namespace

Image linear_image(const Bitmap& bitmap) {
  std::array<float, 256> linear{};
  for (int i = 0; i < 256; ++i) linear[i] = linear_from_srgb(glm::vec4(static_cast<float>(i) / 255)).x;
  Image image{bitmap.width, bitmap.height};
  image.pixels.reserve(bitmap.pixels.size());
  if (bitmap.format == TexelFormat::half) {
    for (const glm::u16vec4 pixel : bitmap.wide_pixels) {
      const glm::vec4 value = glm::unpackHalf(pixel);
      image.pixels.push_back(glm::vec4(glm::vec3(value), 1) * value.w);
    }
    return image;
  }
  for (const glm::u8vec4 pixel : bitmap.pixels) {
    const float alpha = static_cast<float>(pixel.w) / 255;
    image.pixels.push_back(glm::vec4(linear[pixel.x], linear[pixel.y], linear[pixel.z], 1) * alpha);
  }
  return image;
}

Bitmap decode_bitmap(std::string_view bytes, const std::string& name, BitDepth depth) {
  if (bytes.starts_with("\xff\xd8")) return decode_jpeg(bytes, name);
  if (bytes.starts_with("RIFF")) return decode_webp(bytes, name);
  if (is_tiff(bytes)) return decode_tiff(bytes, name, depth);
  if (is_exr(bytes)) {
    Image image = decode_exr(bytes, name);
    make_alpha_straight(image, 1.0F);
    return linear_bitmap(image);
  }
  refuse_unread_format(bytes, name);
  return decode_stb_bitmap(bytes, name, depth);
}

Bitmap load_bitmap(const std::filesystem::path& file) { return decode_bitmap(read_file(file), file.string()); }

Image load_stored_image(const std::filesystem::path& file) {
  const std::string bytes = read_file(file);
  if (is_exr(bytes)) return decode_exr(bytes, file.string());
  if (bytes.starts_with("#?")) return decode_hdr(bytes, file.string());
  return linear_image(decode_bitmap(bytes, file.string()));
}

Image load_sky_image(const std::filesystem::path& file, std::vector<std::string>& warnings) {
  constexpr auto largest = static_cast<float>(largest_number);
  Image image = load_stored_image(file);
  const std::span<float> values(&image.pixels[0].x, image.pixels.size() * 4);
  // An infinity is a sun that overflowed 16 bits, so it is at least that bright, and the brightest thing.
  float brightest = largest_half;
  std::size_t faults = 0;
  for (const float value : values) {
    if (std::isfinite(value)) brightest = std::max(brightest, std::min(value, largest));
    if (!(std::abs(value) <= largest)) ++faults;
  }
  for (float& value : values) value = value > 0 ? std::min(value, brightest) : 0;
  if (faults > 0) {
    warnings.push_back(
        fmt::format("{}: {} of its values are infinite or not numbers; they are taken for {:g} and for 0",
                    file.string(), faults, brightest));
  }
  return image;
}

Image load_image(const std::filesystem::path& file) {
  std::vector<std::string> warnings;
  return load_sky_image(file, warnings);
}

}  // namespace cutrace
