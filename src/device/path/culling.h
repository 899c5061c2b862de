// Back-face culling. The camera does not see the back of some materials. Traversal finds such a hit like any other, and
// the ray is then traced again from behind it, so only the rays that meet one pay for it.
#pragma once

#include "device/material/surface.h"

namespace cutrace::device {

/// Whether a camera ray passes through this side of a material with these traits.
CUTRACE_FN bool is_culled(uint32_t traits, const Surface& surface) {
  return (traits & trait::backface_culling) != 0 && surface.front == 0;
}

/// Where a ray starts that has gone straight through the surface.
CUTRACE_FN vec3 origin_behind(const Surface& surface, const vec3& direction) {
  return surface.origin + (direction * surface.setback - surface.normal * (2 * surface.ray_offset));
}

/// If a camera ray has hit a culled face or a clear one, this moves its origin behind the face and returns true.
CUTRACE_FN bool pass_culled_face(const SceneView& scene, Ray& ray, const Hit& hit) {
  if (!hit.found()) return false;
  const uint32_t traits = scene.materials[material_of<feature::all>(scene, hit)].traits;
  if ((traits & (trait::backface_culling | trait::clear)) == 0) return false;
  const Surface surface =
      make_surface(eval_surface_point(HitGeometry<feature::all>{scene, ray, hit}), ray.direction, vec3(0));
  if ((traits & trait::clear) == 0 && !is_culled(traits, surface)) return false;
  ray.origin = origin_behind(surface, ray.direction);
  return true;
}

}  // namespace cutrace::device
