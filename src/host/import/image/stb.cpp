#include <stb_image.h>

#include <algorithm>
#include <memory>

#include "host/import/image/decoders.h"

namespace cutrace {
namespace {

/// Past the end of its input stb_image goes on with zeros, so only the reader can tell that a file is cut short.
struct StbInput {
  std::string_view rest;
  bool padded = false;  ///< Ones follow the end, since the HDR decoder would take zeros for empty runs for ever.
  bool overrun = false;
};

constexpr stbi_io_callbacks stb_callbacks{
    .read =
        [](void* user, char* data, int size) {
          auto& input = *static_cast<StbInput*>(user);
          const std::size_t count = input.rest.copy(data, size);
          input.rest.remove_prefix(count);
          constexpr int read_ahead = 128;
          if (size > 0 && (count == 0 || (size != read_ahead && static_cast<int>(count) < size))) input.overrun = true;
          if (count > 0 || !input.padded) return static_cast<int>(count);
          std::fill_n(data, size, 1);
          return size;
        },
    .skip =
        [](void* user, int count) {
          auto& input = *static_cast<StbInput*>(user);
          input.rest.remove_prefix(std::min<std::size_t>(count, input.rest.size()));
        },
    .eof = [](void* user) { return static_cast<int>(static_cast<StbInput*>(user)->rest.empty()); }};

template <class Pixel>
Raster<Pixel> decode_with_stb(std::string_view bytes, const std::string& name, auto load) {
  Raster<Pixel> image;
  const int head = static_cast<int>(std::min<std::size_t>(bytes.size(), std::numeric_limits<int>::max()));
  if (stbi_info_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()), head, &image.width, &image.height,
                            nullptr) == 0) {
    fail("{}: not a readable image: its header is damaged, too large or of an unknown format", name);
  }
  // Deflate packs 1,032 bytes into one, of 8 pixels at most. A run of the other formats holds 128 pixels in 2 bytes.
  const std::size_t pixels_per_byte = bytes.starts_with("\x89PNG") || bytes.starts_with("GIF8") ? 8256 : 64;
  check_image_size(image.width, std::abs(std::int64_t{image.height}), bytes.size() * pixels_per_byte, name);
  StbInput input{bytes, bytes.starts_with("#?")};
  int channels = 0;
  const std::unique_ptr<void, void (*)(void*)> decoded(
      load(&stb_callbacks, &input, &image.width, &image.height, &channels, 4), stbi_image_free);
  if (input.overrun) fail("{}: the image is cut short", name);
  if (!decoded) fail("{}: damaged image: {}", name, stbi_failure_reason() != nullptr ? stbi_failure_reason() : "");
  const auto* pixels = static_cast<const Pixel*>(decoded.get());
  image.pixels.assign(pixels, pixels + static_cast<std::size_t>(image.width) * image.height);
  return image;
}

}  // namespace

Bitmap decode_stb_bitmap(std::string_view bytes, const std::string& name, BitDepth depth) {
  constexpr std::size_t bits_in_header = 24;
  if (depth == BitDepth::sixteen && bytes.starts_with("\x89PNG") &&
      bytes.find('\x10', bits_in_header) == bits_in_header) {
    return wide_bitmap(decode_with_stb<glm::u16vec4>(bytes, name, stbi_load_16_from_callbacks), depth);
  }
  auto [width, height, pixels] = decode_with_stb<glm::u8vec4>(bytes, name, stbi_load_from_callbacks);
  return {width, height, std::move(pixels)};
}

Image decode_hdr(std::string_view bytes, const std::string& name) {
  return decode_with_stb<glm::vec4>(bytes, name, stbi_loadf_from_callbacks);
}

}  // namespace cutrace
