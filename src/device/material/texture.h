#pragma once

#include "device/geometry/attributes.h"

namespace cutrace::device {

/// The two texels on one axis that a coordinate lies between, and the weight of the second.
struct TexelPair {
  int first;
  int second;
  float fraction;
};

/// Past either end, a `coordinate` from 0 to 1 finds the texel at the other end if it `repeats`, or else the last one.
CUTRACE_FN TexelPair texel_pair(float coordinate, int size, bool repeats) {
  const float position = saturate(coordinate) * static_cast<float>(size) + 0.5F;
  const int second = static_cast<int>(position);
  const int before_start = repeats ? size - 1 : 0;
  return {second == 0 ? before_start : second - 1, second == size ? size - 1 - before_start : second,
          position - static_cast<float>(second)};
}

CUTRACE_FN TexelPair texel_pair(float coordinate, int size, Wrap wrap, bool nearest) {
  if (wrap == Wrap::repeat) coordinate -= std::floor(coordinate);
  if (wrap == Wrap::mirror) [[unlikely]]
    coordinate = 2 * std::fabs(0.5F * coordinate - std::floor(0.5F * coordinate + 0.5F));
  const TexelPair pair = texel_pair(coordinate, size, wrap == Wrap::repeat);
  return {pair.first, pair.second, nearest ? static_cast<float>(pair.fraction >= 0.5F) : pair.fraction};
}

/// The four texels that a bilinear look-up reads. `rows` holds the indices at which their two rows start.
struct Footprint {
  TexelPair rows;
  TexelPair columns;
};

CUTRACE_FN Footprint make_footprint(const TexelPair& rows, const TexelPair& columns, int width) {
  return {{rows.first * width, rows.second * width, rows.fraction}, columns};
}

/// The texels of a footprint. The CPU fetches those of many look-ups before it filters any, so that the loads overlap.
template <class Texel>
struct TexelSquare {
  Texel top_left;
  Texel top_right;
  Texel bottom_left;
  Texel bottom_right;

  template <class Decode>
  [[nodiscard]] CUTRACE_FN auto filter(const Footprint& at, const Decode& decode) const {
    return lerp(lerp(decode(top_left), decode(top_right), at.columns.fraction),
                lerp(decode(bottom_left), decode(bottom_right), at.columns.fraction), at.rows.fraction);
  }
};

CUTRACE_FN TexelSquare<int> texel_indices(const Footprint& at) {
  return {at.rows.first + at.columns.first, at.rows.first + at.columns.second, at.rows.second + at.columns.first,
          at.rows.second + at.columns.second};
}

template <class Texel>
CUTRACE_FN TexelSquare<Texel> fetch(const Span<Texel>& texels, const Footprint& at) {
  const TexelSquare<int> i = texel_indices(at);
  return {texels[i.top_left], texels[i.top_right], texels[i.bottom_left], texels[i.bottom_right]};
}

template <class Texel, class Decode>
CUTRACE_FN auto bilinear(const Span<Texel>& texels, const Footprint& at, const Decode& decode) {
  return fetch(texels, at).filter(at, decode);
}

CUTRACE_FN vec4 linear_bytes(uint32_t bytes) {
  return vec4(glm::ivec4(bytes & 0xff, bytes >> 8 & 0xff, bytes >> 16 & 0xff, bytes >> 24)) * (1.0F / 255);
}

CUTRACE_FN vec4 srgb_bytes(const SceneView& scene, uint32_t bytes) {
  const auto& linear = scene.tables[0].from_srgb;
  return {linear[bytes & 0xff], linear[bytes >> 8 & 0xff], linear[bytes >> 16 & 0xff],
          static_cast<float>(bytes >> 24) * (1.0F / 255)};
}

/// The value of a float of 16 bits that is finite and not negative.
CUTRACE_FN float half_value(uint32_t bits) { return as_float(bits << 13) * 0x1p112F; }

CUTRACE_FN vec3 wide_channels(uint64_t bits, TexelFormat format) {
  const auto channel = [&](int shift) {
    const auto stored = static_cast<uint32_t>(bits >> shift) & 0xffff;
    return format == TexelFormat::half ? half_value(stored) : static_cast<float>(stored) * (1.0F / 65535);
  };
  return {channel(0), channel(16), channel(32)};
}

/// A look-up in a texture whose texels have yet to be read, so that the CPU can prefetch them.
struct TextureLookup {
  Span<uint32_t> texels;
  Footprint footprint;

  /// Texels are made linear before they are filtered.
  [[nodiscard]] CUTRACE_FN vec4 read(const SceneView& scene, bool srgb) const {
    if (srgb) return bilinear(texels, footprint, [&](uint32_t bytes) { return srgb_bytes(scene, bytes); });
    return bilinear(texels, footprint, [](uint32_t bytes) { return linear_bytes(bytes); });
  }
};

/// Reads a material's textures at one hit. An empty slot gives 1.
template <Features F>
struct TextureContext {
  const SceneView& scene;
  const Material& material;
  const Ray& ray;
  const Hit& hit;
  vec2 uv = material.textured_slots != 0 ? eval_uv<F>({scene, ray, hit}) : vec2(0);
  vec2 second_uv = has<F>(scene, feature::principled) && scene.second_uvs.size > 0 ? eval_second_uv(scene, hit, uv)
                                                                                   : uv;

  [[nodiscard]] CUTRACE_FN bool has_texture(Slot slot) const {
    return (material.textured_slots >> static_cast<int>(slot) & 1) != 0;
  }

  [[nodiscard]] CUTRACE_FN const Texture& texture(Slot slot) const {
    const uint32_t earlier = material.textured_slots & ((1U << static_cast<int>(slot)) - 1);
    return scene.textures[material.first_texture + count_bits(earlier)];
  }

  [[nodiscard]] CUTRACE_FN TextureLookup lookup(Slot slot) const {
    const Texture& map = texture(slot);
    const vec2 position = map.transform * vec3(map.second_uvs ? second_uv : uv, 1);
    return {in_buffer<uint32_t>(scene, std::size_t{map.texels} * 64, map.width * map.height),
            make_footprint(texel_pair(1 - position.y, map.height, map.wrap_v, map.nearest),
                           texel_pair(position.x, map.width, map.wrap_u, map.nearest), map.width)};
  }

  [[nodiscard]] CUTRACE_FN vec4 texel(Slot slot) const {
    return has_texture(slot) ? lookup(slot).read(scene, holds_color(slot)) : vec4(1);
  }

  /// Reads a normal map or an emission, whose texels may have 16 bits a channel.
  [[nodiscard]] CUTRACE_FN vec3 wide_texel(Slot slot) const {
    if (!has_texture(slot)) return vec3(1);
    const Texture& map = texture(slot);
    const TextureLookup at = lookup(slot);
    if (map.format == TexelFormat::unorm8) [[likely]]
      return at.read(scene, holds_color(slot));
    return bilinear(in_buffer<uint64_t>(scene, std::size_t{map.texels} * 64, map.width * map.height), at.footprint,
                    [&](uint64_t bits) { return wide_channels(bits, map.format); });
  }

  [[nodiscard]] CUTRACE_FN float scalar(Slot slot) const {
    if (!has_texture(slot)) return 1;
    const vec4 value = texel(slot);
    const uint32_t channel = texture(slot).channel;
    if (channel < 2) return channel == 0 ? value.x : value.y;
    return channel == 2 ? value.z : value.w;
  }

  [[nodiscard]] CUTRACE_FN vec4 vertex_color() const {
    if ((material.traits & trait::vertex_colors) == 0 || kind_of(scene, hit.primitive) != PrimitiveKind::triangle)
      return vec4(1);
    const auto [a, b, c] = vertices_of(scene, hit.primitive);
    return interpolate(srgb_bytes(scene, a.color), srgb_bytes(scene, b.color), srgb_bytes(scene, c.color), hit);
  }

  [[nodiscard]] CUTRACE_FN vec3 untextured_color() const { return material.color * vec3(vertex_color()); }
  [[nodiscard]] CUTRACE_FN vec3 color() const { return untextured_color() * vec3(texel(Slot::color)); }

  [[nodiscard]] CUTRACE_FN float opacity() const {
    const float alpha = material.opacity * scalar(Slot::opacity) * vertex_color().w;
    return material.alpha_cutoff > 0 ? static_cast<float>(alpha >= material.alpha_cutoff) : alpha;
  }
};

}  // namespace cutrace::device
