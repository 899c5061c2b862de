#include "reference/lookup.h"

#include <algorithm>
#include <array>
#include <glm/gtc/packing.hpp>

namespace cutrace::reference {
namespace {

int wrapped_index(int index, int size, Wrap wrap) {
  if (wrap == Wrap::clamp) return std::clamp(index, 0, size - 1);
  const int period = wrap == Wrap::mirror ? 2 * size : size;
  const int place = (index % period + period) % period;
  return place < size ? place : period - 1 - place;
}

/// Decodes the pixels around `uv`, and then mixes them.
dvec4 filtered(const auto& raster, const auto& pixels, const Texture& texture, const dvec2& uv, auto decode) {
  const auto pixel = [&](const glm::ivec2& at) {
    const int row = raster.height - 1 - wrapped_index(at.y, raster.height, texture.wrap_v);
    return decode(pixels[row * raster.width + wrapped_index(at.x, raster.width, texture.wrap_u)]);
  };
  const dvec2 place = uv * dvec2(raster.width, raster.height);
  if (texture.nearest) return pixel(floor(place));
  const glm::ivec2 low = floor(place - 0.5);
  const dvec2 share = place - 0.5 - dvec2(low);
  return mix(mix(pixel(low), pixel({low.x + 1, low.y}), share.x),
             mix(pixel({low.x, low.y + 1}), pixel(low + 1), share.x), share.y);
}

const auto from_srgb = [] {
  std::array<double, 256> linear{};
  for (int byte = 0; byte < 256; ++byte) {
    const double value = byte / 255.0;
    linear[byte] = value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
  }
  return linear;
}();

dvec3 radiance_of(const ConstantSky& sky, const dvec3& /*direction*/, double time) { return sky.color.at(time); }

dvec3 radiance_of(const GradientSky& sky, const dvec3& direction, double time) {
  return mix(sky.bottom.at(time), sky.top.at(time), (direction.y + 1) / 2);
}

dvec3 radiance_of(const PaletteSky& sky, const dvec3& direction, double time) {
  const double f = sky.shift.at(time) + std::sin(3 * direction.x) + 2 * direction.y;
  const dvec3 wave = cos(2 * pi * (sky.frequency.at(time) * f + sky.offsets.at(time)));
  return max(sky.brightness.at(time) + sky.contrast.at(time) * wave, 0.0);
}

dvec3 radiance_of(const ImageSky& sky, const dvec3& direction, double time) {
  // A right-handed turn about +Y carries the centre from -Z toward -X, which is to the left.
  const double longitude = std::atan2(direction.x, -direction.z) + glm::radians(sky.rotate.at(time));
  const double latitude = std::asin(std::clamp(direction.y, -1.0, 1.0));
  const dvec4 value =
      filtered(sky.image, sky.image.pixels, {.wrap_v = Wrap::clamp}, dvec2(longitude / (2 * pi), latitude / pi) + 0.5,
               [](const glm::vec4& pixel) { return dvec4(pixel); });
  return dvec3(value) * sky.scale.at(time);
}

}  // namespace

dvec4 texture_value(const Scene& scene, const Material& material, Slot slot, const dvec2& uv, const dvec2& second_uv) {
  const Texture& texture = material.texture(slot);
  if (texture.bitmap < 0) return dvec4(1);
  const bool srgb = slot == Slot::color || slot == Slot::emission || slot == Slot::specular_color ||
                    slot == Slot::sheen_color || slot == Slot::diffuse_transmission_color;
  const dvec2 place = glm::dmat3x2(texture.transform) * dvec3(texture.second_uvs ? second_uv : uv, 1);
  const Bitmap& bitmap = scene.bitmap(texture);
  if (bitmap.format != TexelFormat::unorm8) {
    return filtered(bitmap, bitmap.wide_pixels, texture, place, [&](const glm::u16vec4& pixel) {
      if (bitmap.format == TexelFormat::half)
        return min(dvec4(glm::unpackHalf(pixel)), slot == Slot::emission ? 1e9 : 1);
      return dvec4(pixel) / 65535.0;
    });
  }
  return filtered(bitmap, bitmap.pixels, texture, place, [srgb](const glm::u8vec4& pixel) {
    const dvec4 value = dvec4(pixel) / 255.0;
    return srgb ? dvec4(from_srgb[pixel.r], from_srgb[pixel.g], from_srgb[pixel.b], value.a) : value;
  });
}

dvec3 sky_radiance(const Environment& sky, const dvec3& direction, double time) {
  return std::visit([&](const auto& kind) { return radiance_of(kind, direction, time); }, sky);
}

}  // namespace cutrace::reference
