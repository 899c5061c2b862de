#include "host/bake/textures.h"

#include <glm/gtc/color_space.hpp>

#include "device/material/texture.h"

namespace cutrace {

device::Texture TextureBaker::bake(const Texture& texture, Slot slot) {
  const Bitmap& bitmap = scene_.bitmap(texture);
  Form form = Form::bytes;
  if (bitmap.format == TexelFormat::half && holds_color(slot))
    form = slot == Slot::emission ? Form::wide : Form::encoded_as_srgb;
  if (bitmap.format != TexelFormat::unorm8 && holds_normals(slot)) form = Form::wide;
  const auto [entry, is_new] = offsets_.try_emplace({&bitmap, form});
  if (is_new) entry->second = store(bitmap, form);
  return {texture.transform,
          static_cast<std::uint32_t>(entry->second / SceneBuffer::alignment),
          bitmap.width,
          bitmap.height,
          texture.strength,
          texture.wrap_u,
          texture.wrap_v,
          texture.nearest,
          texture.second_uvs,
          texture.channel,
          form == Form::wide ? bitmap.format : TexelFormat::unorm8,
          0};
}

std::size_t TextureBaker::store(const Bitmap& bitmap, Form form) {
  if (form == Form::bytes) return buffer_.append(bitmap.pixels).offset;
  if (form == Form::wide) return buffer_.append(bitmap.wide_pixels).offset;
  std::vector<std::uint8_t> srgb_of_half(1 << 16);
  for (std::uint32_t bits = 0; bits < srgb_of_half.size(); ++bits) {
    const glm::vec3 linear(std::min(device::half_value(bits), 1.0F));
    srgb_of_half[bits] = static_cast<std::uint8_t>(std::lround(glm::convertLinearToSRGB(linear).x * 255));
  }
  std::vector<glm::u8vec4> encoded = bitmap.pixels;
  for (std::size_t i = 0; i < encoded.size(); ++i) {
    for (int k = 0; k < 3; ++k) encoded[i][k] = srgb_of_half[bitmap.wide_pixels[i][k]];
  }
  return buffer_.append(encoded).offset;
}

}  // namespace cutrace
