// The side of a surface that a ray has hit, as shading needs it.
#pragma once

#include "device/geometry/coplanar.h"
#include "device/material/texture.h"

namespace cutrace::device {

struct Surface {
  vec3 origin;          ///< The origin of rays that leave on this side.
  vec3 normal;          ///< The geometric normal, on this side.
  vec3 shading_normal;  ///< The interpolated normal, on this side.
  vec3 color;
  float ray_offset;
  float terminator_offset;  ///< How much higher a grazing ray starts, so that the shadow's edge is smooth.
  uint32_t front;
  float setback = 0;    ///< How far `origin` has been moved back along the ray that arrived.
  float eta_scale = 1;  ///< Multiplies the material's relative index, if the other side of the surface is not air.
};

/// A point in a medium, which has no normal.
CUTRACE_FN Surface make_medium_point(const Ray& ray, float distance) {
  return {ray.origin + ray.direction * distance, vec3(0), vec3(0), vec3(1), 0, 0, 1};
}

CUTRACE_FN Surface make_surface(const SurfacePoint& point, const vec3& direction, const vec3& color) {
  const bool front = dot(point.normal, direction) < 0;
  const vec3 normal = select(front, point.normal, -point.normal);
  return {point.position + normal * point.ray_offset,
          normal,
          point.shading_normal * std::copysign(1.0F, dot(point.shading_normal, normal)),
          color,
          point.ray_offset,
          0,
          static_cast<uint32_t>(front)};
}

/// The surface at a hit, with its origin before every surface that may have tied with it. The origin moves back along
/// the ray, and so crosses nothing else.
template <class Geometry>
CUTRACE_FN Surface make_surface(const Geometry& at, const vec3& color) {
  Surface surface = make_surface(eval_surface_point(at), at.ray.direction, color);
  if (at.kind() != PrimitiveKind::sphere) {
    surface.setback = 1.5F * tie_tolerance(at.scene, at.hit.distance);
    surface.origin -= at.ray.direction * surface.setback;
  }
  return surface;
}

/// Bends a shading normal just enough that it reflects `wo` above the geometric surface.
CUTRACE_FN vec3 ensure_valid_reflection(const vec3& shading, const vec3& normal, const vec3& wo) {
  const vec3 reflection = reflect(wo, shading);
  const float lack = min(0.01F, 0.5F * dot(wo, normal)) - dot(reflection, normal);
  const vec3 bent = normalize(wo + normalize(reflection + normal * lack) + normal * 1e-6F);
  return select(lack > 0 || dot(wo, shading) <= 0, bent, shading);
}

template <Features F>
CUTRACE_FN Surface find_surface(const HitGeometry<F>& at, const Material& material) {
  Surface surface = make_surface(at, material.color);
  if ((material.traits & (trait::textured | trait::vertex_colors)) != 0)
    surface.color = TextureContext<F>{at.scene, material, at.ray, at.hit}.color();
  if ((F & feature::principled) != 0 && (material.traits & trait::soft_shadow_edge) != 0)
    surface.terminator_offset = eval_terminator_offset(at, surface.normal);
  return surface;
}

/// The radiance that the surface sends back along the ray.
template <Features F>
CUTRACE_FN vec3 eval_emission(const SceneView& scene, const Material& material, const Ray& ray, const Hit& hit,
                              bool front) {
  if (!front && (material.traits & trait::emits_from_back) == 0) return vec3(0);
  if constexpr ((F & feature::special_lights) == 0) return material.emission;
  const TextureContext<F> context{scene, material, ray, hit};
  if ((material.traits & trait::unlit) != 0) return context.color();
  return material.emission * context.wide_texel(Slot::emission) *
         square(saturate(eval_plane(material.cone, -ray.direction)));
}

}  // namespace cutrace::device
