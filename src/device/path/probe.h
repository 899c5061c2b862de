// What the search for portals asks about a ray.
#pragma once

#include "device/accel/intersect.h"
#include "device/light/sky.h"
#include "device/path/culling.h"

namespace cutrace::device {

CUTRACE_FN ProbeHit make_probe_hit(const SceneView& scene, const Ray& ray, const Hit& hit) {
  if (!hit.found()) return {vec3(0), vec3(0), mean(eval_sky(scene.lighting.sky, ray.direction).radiance)};
  const Surface surface =
      make_surface(eval_surface_point(HitGeometry<feature::all>{scene, ray, hit}), ray.direction, vec3(1));
  const bool passes =
      (scene.materials[material_of<feature::all>(scene, hit)].traits & (trait::pane | trait::clear)) != 0;
  return {passes ? origin_behind(surface, ray.direction) : surface.origin, surface.normal, 0, passes};
}

/// The body of a CUDA thread.
CUTRACE_FN ProbeHit trace_probe(const SceneView& scene, const Ray& ray, const SharedStack& stack) {
  return make_probe_hit(scene, ray, intersect_closest<feature::all>(scene, ray, stack));
}

}  // namespace cutrace::device
