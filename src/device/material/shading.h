// Makes the BSDF of a material at a surface.
#pragma once

#include <type_traits>

#include "device/material/brushed.h"
#include "device/material/extended.h"
#include "device/material/phase.h"
#include "device/material/specular.h"
#include "device/material/surface.h"

namespace cutrace::device {

/// What becomes of a direction below the geometric surface: it is lost, enters the object, or is traced as it is.
enum class Underside : std::uint32_t { lost, entered, traced };

template <class Bsdf>
struct Shading {
  Bsdf bsdf;
  Frame frame;
  Underside underside = Underside::lost;
};

CUTRACE_FN float relative_index(const Material& material, const Surface& surface) {
  return (surface.front != 0 ? material.ior : 1 / material.ior) * surface.eta_scale;
}

/// The direction of brush strokes. Where their axis is normal to the surface, they run around its foot.
CUTRACE_FN vec3 brush_direction(const Material& material, const Surface& surface) {
  const vec3 around = cross(material.axis, surface.shading_normal);
  return select(dot(around, around) > 1e-6F, around, cross(material.axis, surface.origin - material.pivot));
}

/// Makes any type of BSDF but `principled` and `extended`. `wo` points toward the viewer.
template <BsdfType Type>
CUTRACE_FN auto make_shading(const Material& material, const Surface& surface, const vec3& wo) {
  const vec3& color = surface.color;
  const vec3 normal = ensure_valid_reflection(surface.shading_normal, surface.normal, wo);
  const Frame frame = make_frame(Type == BsdfType::diffuse ? surface.shading_normal : normal);
  const Ggx ggx = make_isotropic_ggx(material.roughness);
  if constexpr (Type == BsdfType::diffuse) {
    const bool soft_edge = (material.traits & trait::soft_shadow_edge) != 0;
    return Shading<Diffuse>{{color}, frame, soft_edge ? Underside::traced : Underside::lost};
  } else if constexpr (Type == BsdfType::metal) {
    return Shading<Metal>{{ggx, color, vec3(1)}, frame};
  } else if constexpr (Type == BsdfType::brushed) {
    return Shading<Brushed>{{color, material.spread.x, material.spread.y},
                            make_frame(normal, brush_direction(material, surface))};
  } else if constexpr (Type == BsdfType::medium) {
    return Shading<Phase>{{material.medium_anisotropy}, make_frame(wo), Underside::traced};
  } else if constexpr (Type == BsdfType::mirror) {
    return Shading<Mirror>{{color, select((material.traits & trait::schlick) != 0, vec3(1), color)}, frame};
  } else if constexpr (Type == BsdfType::glass) {
    return Shading<Glass>{{color, relative_index(material, surface)}, frame, Underside::entered};
  } else {
    static_assert(Type == BsdfType::rough_glass);
    return Shading<RoughGlass>{{ggx, color, relative_index(material, surface), 1, 0}, frame, Underside::entered};
  }
}

/// The frame of normal maps and of anisotropy: x and y follow the texture on both sides of the surface.
template <Features F>
CUTRACE_FN Frame tangent_frame(const TextureContext<F>& context, const Surface& surface) {
  const bool mapped = context.has_texture(Slot::normal);
  const Tangents tangents =
      eval_tangents<F>({context.scene, context.ray, context.hit}, mapped && context.texture(Slot::normal).second_uvs);
  Frame frame = make_frame(surface.shading_normal, tangents.u);
  frame.y *= std::copysign(1.0F, dot(frame.y, tangents.v));
  return frame;
}

/// Applies the normal map in a slot, if there is one. The back of a surface shows the bumps of its front as dents.
template <Features F>
CUTRACE_FN vec3 mapped_normal(const TextureContext<F>& context, Slot slot, const Frame& tangents,
                              const Surface& surface) {
  if (!context.has_texture(slot)) return surface.shading_normal;
  const vec3 stored = context.wide_texel(slot) * 2.0F - 1.0F;
  const float strength = context.texture(slot).strength * (surface.front != 0 ? 1.0F : -1.0F);
  return normalize(tangents.to_world({stored.x * strength, stored.y * strength, max(stored.z, 1e-3F)}));
}

template <Features F>
CUTRACE_FN ExtendedValues eval_extended_values(const TextureContext<F>& context) {
  ExtendedValues values = context.scene.extended_values[context.material.extended];
  values.sheen_color *= vec3(context.texel(Slot::sheen_color));
  values.sheen_roughness *= context.scalar(Slot::sheen_roughness);
  values.diffuse_transmission_color *= vec3(context.texel(Slot::diffuse_transmission_color));
  values.diffuse_transmission *= context.scalar(Slot::diffuse_transmission);
  values.iridescence *= context.scalar(Slot::iridescence);
  values.iridescence_thickness =
      lerp(values.iridescence_thickness_min, values.iridescence_thickness, context.scalar(Slot::iridescence_thickness));
  return values;
}

/// What varies over a principled material, apart from its colour. The defaults hold unless it is `trait::mapped`.
struct PrincipledMaps {
  vec3 normal;
  vec3 coat_normal = normal;
  vec3 grain{0};  ///< The direction of the anisotropy.
  // These multiply the material's values.
  float metallic = 1;
  float roughness = 1;
  float anisotropy = 1;
  float specular = 1;
  vec3 specular_color{1};
  float transmission = 1;
  float clearcoat = 1;
  float clearcoat_roughness = 1;
};

template <Features F>
CUTRACE_FN PrincipledMaps eval_principled_maps(const TextureContext<F>& context, const Surface& surface) {
  const Material& material = context.material;
  PrincipledMaps maps{surface.shading_normal};
  if ((material.traits & trait::mapped) == 0) return maps;
  maps.metallic = context.scalar(Slot::metallic);
  maps.roughness = context.scalar(Slot::roughness);
  maps.specular = context.scalar(Slot::specular);
  maps.specular_color = context.texel(Slot::specular_color);
  maps.transmission = context.scalar(Slot::transmission);
  maps.clearcoat = context.scalar(Slot::clearcoat);
  maps.clearcoat_roughness = context.scalar(Slot::clearcoat_roughness);
  if (context.has_texture(Slot::normal) || context.has_texture(Slot::clearcoat_normal) || material.anisotropy > 0) {
    const Frame tangents = tangent_frame(context, surface);
    maps.normal = mapped_normal(context, Slot::normal, tangents, surface);
    maps.coat_normal = mapped_normal(context, Slot::clearcoat_normal, tangents, surface);
    vec2 turn = material.anisotropy_direction;
    if (context.has_texture(Slot::anisotropy)) {
      const vec4 stored = context.texel(Slot::anisotropy);
      const vec2 more = vec2(stored) * 2.0F - 1.0F;
      turn = {turn.x * more.x - turn.y * more.y, turn.y * more.x + turn.x * more.y};
      maps.anisotropy = stored.z;
    }
    maps.grain = tangents.x * turn.x + tangents.y * turn.y;
  }
  return maps;
}

/// All that either principled BSDF is made from.
struct PrincipledPoint {
  PrincipledValues values;
  Frame frame;
  vec3 wo;  ///< In that frame.

  template <class Bsdf>
  [[nodiscard]] CUTRACE_FN Shading<Bsdf> shading(const Bsdf& bsdf) const {
    return {bsdf, frame, bsdf.transmits() ? Underside::entered : Underside::traced};
  }
};

/// `Layered` may be false for a material that has no coat, transmission or anisotropy.
template <bool Layered>
CUTRACE_FN PrincipledPoint make_principled_point(const Material& material, const PrincipledMaps& maps,
                                                 const Surface& surface, const vec3& wo) {
  const bool thin = (material.traits & trait::thin) != 0;
  PrincipledValues values{surface.color,
                          material.metallic * maps.metallic,
                          material.roughness * maps.roughness,
                          Layered ? material.anisotropy * maps.anisotropy : 0,
                          thin ? material.ior : relative_index(material, surface),
                          material.specular * maps.specular,
                          material.specular_color * maps.specular_color,
                          Layered ? material.transmission * maps.transmission : 0,
                          thin,
                          Layered ? material.clearcoat * maps.clearcoat : 0,
                          Layered ? material.clearcoat_roughness * maps.clearcoat_roughness : 0};
  const vec3 bent = ensure_valid_reflection(maps.normal, surface.normal, wo);
  Frame frame = make_frame(bent);
  if (values.anisotropy > 0) frame = make_frame(bent, maps.grain);
  values.diffuse_normal = frame.to_local(maps.normal);
  if (values.clearcoat > 0)
    values.coat_normal = frame.to_local(ensure_valid_reflection(maps.coat_normal, surface.normal, wo));
  return {values, frame, frame.to_local(wo)};
}

template <bool Layered = true>
CUTRACE_FN Shading<Principled> make_principled_shading(const SceneView& scene, const Material& material,
                                                       const PrincipledMaps& maps, const Surface& surface,
                                                       const vec3& wo) {
  const PrincipledPoint point = make_principled_point<Layered>(material, maps, surface, wo);
  Principled bsdf = make_principled(scene.tables[0], point.values, point.wo);
  // They are zero anyway, but as constants they take the code of their lobes away.
  if (!Layered) bsdf.glass_weight = bsdf.glass_pmf = bsdf.coat_pmf = 0;
  return point.shading(bsdf);
}

template <Features F>
CUTRACE_FN Shading<Extended> make_extended_shading(const TextureContext<F>& context, const Surface& surface) {
  const SceneView& scene = context.scene;
  const PrincipledPoint point = make_principled_point<true>(context.material, eval_principled_maps(context, surface),
                                                            surface, -context.ray.direction);
  return point.shading(make_extended(scene.tables[0], scene.extended_tables, point.values,
                                     eval_extended_values(context), point.wo, surface.front == 0));
}

/// Calls `visit` with the Shading of a material of any type but `absorber`.
template <Features F, class Visit>
CUTRACE_FN auto with_shading(BsdfType type, const TextureContext<F>& context, const Surface& surface,
                             const Visit& visit) {
  const vec3 wo = -context.ray.direction;
  if constexpr ((F & feature::extended) != 0) {
    // One branch serves both types, so that the lanes of a warp stay together.
    if (type == BsdfType::principled || type == BsdfType::extended)
      return visit(make_extended_shading(context, surface));
  } else if constexpr ((F & feature::principled) != 0) {
    if (type == BsdfType::principled)
      return visit(make_principled_shading(context.scene, context.material, eval_principled_maps(context, surface),
                                           surface, wo));
  }
  if constexpr ((F & feature::volumes) != 0) {
    if (type == BsdfType::medium) return visit(make_shading<BsdfType::medium>(context.material, surface, wo));
  }
  if (type == BsdfType::diffuse) return visit(make_shading<BsdfType::diffuse>(context.material, surface, wo));
  if (type == BsdfType::metal) return visit(make_shading<BsdfType::metal>(context.material, surface, wo));
  if (type == BsdfType::brushed) return visit(make_shading<BsdfType::brushed>(context.material, surface, wo));
  if (type == BsdfType::mirror) return visit(make_shading<BsdfType::mirror>(context.material, surface, wo));
  if (type == BsdfType::glass) return visit(make_shading<BsdfType::glass>(context.material, surface, wo));
  return visit(make_shading<BsdfType::rough_glass>(context.material, surface, wo));
}

/// What passes straight through a material that is a `trait::pane`.
template <Features F>
CUTRACE_FN vec3 pane_transmittance(const TextureContext<F>& context, const Surface& surface) {
  const Shading<Extended> shading = make_extended_shading(context, surface);
  const RoughGlass& glass = shading.bsdf.base.glass;
  const float cosine = max(-dot(context.ray.direction, shading.frame.z), 1e-6F);
  return glass.tint *
         (shading.bsdf.base.glass_weight * (1 - glass.reflect_probability(fresnel_dielectric(cosine, glass.eta))));
}

/// The normal by which the light tree weighs lights. It is shorter the more that light from below counts too.
CUTRACE_FN vec3 receiver_normal(BsdfType type, const Material& material, const Surface& surface, const vec3& wo) {
  if (type == BsdfType::diffuse) return surface.shading_normal;
  if (type == BsdfType::rough_glass || type == BsdfType::medium) return vec3(0);
  const vec3 bent = ensure_valid_reflection(surface.shading_normal, surface.normal, wo);
  if (type != BsdfType::principled && type != BsdfType::extended) return bent;
  if ((material.traits & (trait::refracts | trait::translucent)) != 0) return vec3(0);
  // With a normal map, it is the geometric surface and the terminator offset that limit where light can come from.
  constexpr uint32_t maps = 1 << static_cast<int>(Slot::normal) | 1 << static_cast<int>(Slot::clearcoat_normal);
  const vec3 other = select((material.textured_slots & maps) != 0, surface.normal, bent);
  return surface.shading_normal * (1 / (1 + safe_sqrt(2 - 2 * dot(surface.shading_normal, other))));
}

}  // namespace cutrace::device
