// Traces one ray through whichever acceleration structure the scene has, in one CUDA thread.
#pragma once

#include "device/accel/compressed_bvh.h"
#include "device/accel/mesh_boxes.h"

namespace cutrace::device {

/// Tests all that is in no BVH. Returns whether the ray must go on through the BVHs.
template <Features F>
CUTRACE_FN bool intersect_outside_bvh(const SceneView& scene, RayQuery<F>& query) {
  if (has<F>(scene, feature::mesh_boxes)) {
    intersect_mesh_boxes(scene, query);
    return false;
  }
  if (query.seeks_boundaries()) {
    query.intersect_shapes(scene, scene.ranked_quads.size, scene.accel.brute_force_spheres);
  } else {
    // The few quads and spheres that are in no BVH are never cut out.
    RayQuery<F & ~(feature::cut_outs | feature::volumes)> plain{query.ray, query.closest, query.alpha_mode};
    for (uint32_t i = 0; i < scene.ranked_quads.size; ++i) {
      const RankedQuad& ranked = scene.ranked_quads[i];
      const float distance = intersect_quad(ranked.quad, query.ray);
      if (distance > 0 && distance < plain.closest.distance) plain.closest = {distance, ranked.primitive, none, 0, 0};
    }
    plain.intersect_shapes(scene, 0, scene.accel.brute_force_spheres);
    query.closest = plain.closest;
  }
  return has<F>(scene, feature::bvh) && !query.settled() &&
         intersect_box(scene.accel.min, scene.accel.max, query.ray, query.t_max());
}

/// The default for a counter of nodes and leaf items, which benchmarks replace.
struct Uncounted {
  CUTRACE_FN void node() {}
  CUTRACE_FN void item() {}
};

template <Features F, class Counter = Uncounted>
CUTRACE_FN Hit intersect(const SceneView& scene, RayQuery<F> query, const SharedStack& stack, Counter&& counter = {}) {
  if (!intersect_outside_bvh(scene, query)) return query.closest;
  TraversalStack::Overflow overflow;
  Traversal<F> traversal({stack, overflow});
  traversal.start(scene.accel);
  BvhRay ray = traversal.make_ray(scene, query);
  while (!traversal.done()) {
    const Reconverge<F> after_step;
    if ((F & feature::instances) != 0 && !traversal.at_node() && !traversal.at_item()) {
      traversal.change_space(scene, query);
      ray = traversal.make_ray(scene, query);
    }
    if (traversal.at_node()) {
      counter.node();
      traversal.visit_node(scene, ray, query);
    }
    if (traversal.at_item()) {
      const Reconverge<F> after_item;
      counter.item();
      traversal.test_item(scene, ray, query);
    }
  }
  return query.closest;
}

template <Features F>
CUTRACE_FN Hit intersect_closest(const SceneView& scene, const Ray& ray, const SharedStack& stack,
                                 AlphaMode alpha_mode = AlphaMode::stochastic, const Sampler& sampler = {}) {
  return intersect<F>(scene, {ray, no_hit(far_away), alpha_mode, sampler}, stack);
}

/// Code that traces rays in the midst of other work takes a `Trace`, which turns a query into its hit and counts it.
/// This is a CUDA thread's, and the CPU has its own.
struct ThreadTrace {
  const SceneView& scene;
  SharedStack stack;
  uint32_t rays = 0;

  CUTRACE_RARE Hit operator()(const RayQuery<feature::all>& query) {
    ++rays;
    return intersect(scene, query, stack);
  }
};

}  // namespace cutrace::device
