// Traces one ray through whichever acceleration structure the scene has, as a CUDA thread does.
#pragma once

#include "device/accel/compressed_bvh.h"
#include "device/accel/mesh_boxes.h"

namespace cutrace::device {

template <Features F, class Counter = Uncounted>
CUTRACE_FN Hit intersect(const SceneView& scene, RayQuery<F> query, bool any_hit, const SharedStack& stack,
                         Counter&& counter = {}) {
  query.any_hit = any_hit;
  if (has<F>(scene, feature::mesh_boxes)) {
    intersect_mesh_boxes(scene, query);
    return query.closest;
  }
  // The few quads and spheres that are in no BVH are never cut out.
  RayQuery<F & ~feature::cut_outs> plain{query.ray, query.closest, query.alpha_mode};
  for (uint32_t i = 0; i < scene.ranked_quads.size; ++i) {
    const RankedQuad& ranked = scene.ranked_quads[i];
    const float distance = intersect_quad(ranked.quad, query.ray);
    if (distance > 0 && distance < plain.closest.distance) plain.closest = {distance, ranked.primitive, none, 0, 0};
  }
  plain.intersect_shapes(scene, 0, scene.accel.brute_force_spheres);
  query.closest = plain.closest;
  if (has<F>(scene, feature::bvh) && !(any_hit && query.closest.found()))
    intersect_compressed_bvh(scene, query, stack, counter);
  return query.closest;
}

template <Features F>
CUTRACE_FN Hit intersect_closest(const SceneView& scene, const Ray& ray, const SharedStack& stack,
                                 AlphaMode alpha_mode = AlphaMode::stochastic, const Sampler& sampler = {}) {
  return intersect<F>(scene, {ray, no_hit(far_away), alpha_mode, sampler}, false, stack);
}

template <Features F>
CUTRACE_FN vec3 intersect_shadow(const SceneView& scene, const Ray& ray, float t_max, const SharedStack& stack) {
  return shadow_transmittance(intersect<F>(scene, {ray, no_hit(t_max), AlphaMode::stochastic}, true, stack));
}

}  // namespace cutrace::device
