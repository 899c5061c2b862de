#pragma once

#include "device/geometry/attributes.h"

namespace cutrace::device {

/// The two texels on one axis that a coordinate lies between.
struct TexelPair {
  int first;
  int second;
  float fraction;
};

CUTRACE_FN TexelPair texel_pair(float coordinate, int size, Wrap wrap, bool nearest) {
  if (wrap == Wrap::repeat) coordinate -= std::floor(coordinate);
  if (wrap == Wrap::mirror) [[unlikely]]
    coordinate = 2 * std::fabs(0.5F * coordinate - std::floor(0.5F * coordinate + 0.5F));
  const float position = saturate(coordinate) * static_cast<float>(size) + 0.5F;
  const int second = static_cast<int>(position);
  const float fraction = position - static_cast<float>(second);
  const int before_start = wrap == Wrap::repeat ? size - 1 : 0;
  return {second == 0 ? before_start : second - 1, second == size ? size - 1 - before_start : second,
          nearest ? static_cast<float>(fraction >= 0.5F) : fraction};
}

CUTRACE_FN vec4 linear_bytes(uint32_t bytes) {
  return vec4(glm::ivec4(bytes & 0xff, bytes >> 8 & 0xff, bytes >> 16 & 0xff, bytes >> 24)) * (1.0F / 255);
}

CUTRACE_FN vec4 srgb_bytes(const SceneView& scene, uint32_t bytes) {
  const auto& linear = scene.tables[0].from_srgb;
  return {linear[bytes & 0xff], linear[bytes >> 8 & 0xff], linear[bytes >> 16 & 0xff],
          static_cast<float>(bytes >> 24) * (1.0F / 255)};
}

/// Where a look-up reads.
struct Footprint {
  const uint32_t* above;
  const uint32_t* below;
  TexelPair across;
  float down;
};

CUTRACE_FN Footprint make_footprint(const SceneView& scene, const Texture& texture, const vec2& uv) {
  const vec2 position = texture.transform * vec3(uv, 1);
  const TexelPair rows = texel_pair(1 - position.y, texture.height, texture.wrap_v, texture.nearest);
  const auto* texels = in_buffer<uint32_t>(scene, std::size_t{texture.texels} * 64);
  return {texels + rows.first * texture.width, texels + rows.second * texture.width,
          texel_pair(position.x, texture.width, texture.wrap_u, texture.nearest), rows.fraction};
}

CUTRACE_FN vec4 filter_row(const SceneView& scene, const uint32_t* texels, const TexelPair& at, bool srgb) {
  if (srgb) return lerp(srgb_bytes(scene, texels[at.first]), srgb_bytes(scene, texels[at.second]), at.fraction);
  return lerp(linear_bytes(texels[at.first]), linear_bytes(texels[at.second]), at.fraction);
}

/// Texels are made linear first, and then filtered.
CUTRACE_FN vec4 filter(const SceneView& scene, const Footprint& at, bool srgb) {
  return lerp(filter_row(scene, at.above, at.across, srgb), filter_row(scene, at.below, at.across, srgb), at.down);
}

/// Reads a material's textures at one hit. An empty slot gives 1.
template <Features F>
struct TextureContext {
  const SceneView& scene;
  const Material& material;
  const Ray& ray;
  const Hit& hit;
  vec2 uv = material.textured_slots != 0 ? eval_uv<F>(scene, ray, hit) : vec2(0);
  vec2 second_uv = has<F>(scene, feature::principled) && scene.second_uvs.size > 0 ? eval_second_uv(scene, hit, uv)
                                                                                   : uv;

  [[nodiscard]] CUTRACE_FN bool has_texture(Slot slot) const {
    return (material.textured_slots >> static_cast<int>(slot) & 1) != 0;
  }

  [[nodiscard]] CUTRACE_FN const Texture& texture(Slot slot) const {
    const uint32_t earlier = material.textured_slots & ((1U << static_cast<int>(slot)) - 1);
    return scene.textures[material.first_texture + count_bits(earlier)];
  }

  [[nodiscard]] CUTRACE_FN Footprint footprint(Slot slot) const {
    const Texture& source = texture(slot);

    return make_footprint(scene, source, source.second_uvs ? second_uv : uv);
  }

  [[nodiscard]] CUTRACE_FN vec4 texel(Slot slot) const {
    return has_texture(slot) ? filter(scene, footprint(slot), slot <= Slot::specular_color) : vec4(1);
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
    const glm::uvec3 i = vertex_indices(scene, hit.primitive);
    return interpolate(srgb_bytes(scene, scene.vertices[i.x].color), srgb_bytes(scene, scene.vertices[i.y].color),
                       srgb_bytes(scene, scene.vertices[i.z].color), hit);
  }

  [[nodiscard]] CUTRACE_FN vec3 color() const { return material.color * vec3(texel(Slot::color) * vertex_color()); }

  [[nodiscard]] CUTRACE_FN float opacity() const {
    const float alpha = material.opacity * scalar(Slot::opacity) * vertex_color().w;
    return material.alpha_cutoff > 0 ? static_cast<float>(alpha >= material.alpha_cutoff) : alpha;
  }
};

}  // namespace cutrace::device
