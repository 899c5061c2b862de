// One ray at a time through any index, as a CUDA thread traces it.
#pragma once

#include "device/accel/compressed_bvh.h"
#include "device/accel/mesh_boxes.h"

namespace cutrace::device {

/// The few quads and spheres that are in no tree. They are never cut out.
template <Features F>
CUTRACE_FN void search_loose(const SceneView& scene, Query<F>& query) {
  Query<F & ~feature::cut_outs> plain{query.ray, query.best, query.veils};
  for (uint32_t i = 0; i < scene.accel.brute_force_quads; ++i) plain.try_quad(scene, i);
  for (uint32_t i = 0; i < scene.accel.brute_force_spheres; ++i)
    plain.try_sphere(scene, plain.ray, scene.quads.size + i, none);
  query.best = plain.best;
}

template <Features F, class Counter = Uncounted>
CUTRACE_FN Hit search(const SceneView& scene, Query<F> query, bool any_hit, const FastStack& stack,
                      Counter&& counter = {}) {
  if (has<F>(scene, feature::mesh_boxes)) {
    search_mesh_boxes(scene, query, any_hit);
    return query.best;
  }
  search_loose(scene, query);
  if (has<F>(scene, feature::bvh) && !(any_hit && query.best.found()))
    intersect_compressed_bvh(scene, query, any_hit, stack, counter);
  return query.best;
}

template <Features F>
CUTRACE_FN Hit closest_hit(const SceneView& scene, const Ray& ray, const FastStack& stack,
                           Veils veils = Veils::by_chance) {
  return search<F>(scene, {ray, no_hit(far_away), veils}, false, stack);
}

template <Features F>
CUTRACE_FN bool occluded(const SceneView& scene, const Ray& ray, float reach, const FastStack& stack) {
  return search<F>(scene, {ray, no_hit(reach), Veils::by_chance}, true, stack).found();
}

}  // namespace cutrace::device
