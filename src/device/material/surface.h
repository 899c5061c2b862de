// A hit as the viewer's side of it is shaded.
#pragma once

#include "device/material/texture.h"

namespace cutrace::device {

struct Surface {
  vec3 origin;   ///< Of rays that leave on the viewer's side.
  vec3 normal;   ///< The true one, on that side.
  vec3 shading;  ///< The smooth one, on that side.
  vec3 color;
  float clearance;
  float lift;  ///< How much higher a grazing ray starts, for a smooth edge to the shadow.
  uint32_t front;
};

CUTRACE_FN Lobe lobe_of(uint32_t traits) { return static_cast<Lobe>(traits & trait::lobe_mask); }

CUTRACE_FN Surface face_viewer(const Contact& contact, const vec3& direction, const vec3& color) {
  const bool front = dot(contact.normal, direction) < 0;
  const vec3 normal = choose(front, contact.normal, -contact.normal);
  return {contact.position + normal * contact.clearance,
          normal,
          contact.shading * std::copysign(1.0F, dot(contact.shading, normal)),
          color,
          contact.clearance,
          0,
          static_cast<uint32_t>(front)};
}

/// The shading normal, turned just enough that it mirrors the viewer above the true surface.
CUTRACE_FN vec3 mirror_normal(const vec3& shading, const vec3& normal, const vec3& out) {
  const vec3 reflection = mirrored(out, shading);
  const float lack = min(0.01F, 0.5F * dot(out, normal)) - dot(reflection, normal);
  const vec3 bent = unit(out + unit(reflection + normal * lack) + normal * 1e-6F);
  return choose(lack > 0 || dot(out, shading) <= 0, bent, shading);
}

template <Features F>
CUTRACE_FN Surface find_surface(const SceneView& scene, const Material& material, const Ray& ray, const Hit& hit) {
  Surface surface = face_viewer(find_contact<F>(scene, ray, hit), ray.direction, material.color);
  if ((material.traits & (trait::painted | trait::vertex_colors)) != 0)
    surface.color = Paint<F>{scene, material, ray, hit}.color();
  if ((F & feature::principled) != 0 && (material.traits & trait::soft_shadow_edge) != 0) {
    surface.lift = bulge_height<F>(scene, ray, hit, surface.normal);
  }
  return surface;
}

CUTRACE_FN float cone_share(const Cone& cone, const vec3& direction) {
  return square(saturate(plane_at(cone, direction)));
}

/// The radiance that the surface sends back along the ray.
template <Features F>
CUTRACE_FN vec3 emitted(const SceneView& scene, const Material& material, const Ray& ray, const Hit& hit, bool front) {
  if (!front && (material.traits & trait::emits_from_back) == 0) return vec3(0);
  if constexpr ((F & feature::special_lights) == 0) return material.emission;
  const Paint<F> paint{scene, material, ray, hit};
  if ((material.traits & trait::unlit) != 0) return paint.color();
  return material.emission * vec3(paint.texel(Slot::emission)) * cone_share(material.cone, -ray.direction);
}

}  // namespace cutrace::device
