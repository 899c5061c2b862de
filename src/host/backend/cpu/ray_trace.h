// Traces one ray at a time, for the few stages whose next ray depends on what the last one met.
#pragma once

#include "device/accel/intersect.h"
#include "host/backend/cpu/bvh_traversal.h"

namespace cutrace::cpu {

/// The CPU's counterpart of ThreadTrace.
struct RayTrace {
  using Query = RayQuery<feature::all>;

  const SceneView& scene;
  uint32_t rays = 0;

  CUTRACE_STAGE Hit operator()(const Query& given) {
    ++rays;
    Query query = given;
    if (intersect_outside_bvh(scene, query)) {
      const TraversalRay ray = make_traversal_ray(query.ray);
      for (uint32_t i = scene.accel.root_count; i-- > 0;) traverse<true>(scene.accel.roots[i], ray, none, query);
    }
    return query.closest;
  }

 private:
  template <bool InWorld>
  CUTRACE_FN void traverse(uint32_t root, const TraversalRay& ray, uint32_t instance, Query& query) const {
    constexpr int stack_size = max_bvh_depth * (bvh_width - 1) + 1 + bvh_width;
    std::array<uint32_t, stack_size> links;
    std::array<float, stack_size> distances;
    links[0] = root;
    distances[0] = 0;
    for (int size = 1; size > 0 && !query.settled();) {
      const uint32_t next = links[--size];
      if (distances[size] > query.t_max()) continue;
      const uint32_t tag = next & link::tag_mask;
      if (tag == link::node) {
        const auto& node = in_buffer<FloatNode>(scene, offset_of(next))[0];
        const auto [entry, exit] = intersect_children(node, ray, broadcast(query.t_max()));
        size += push_children(node, load<Words8>(&node.links), ray.order_shift, entry, exit, &links[size],
                              &distances[size]);
      } else if (tag == tag_of(PrimitiveKind::triangle)) {
        const auto& leaf = in_buffer<TrianglePacket>(scene, offset_of(next))[0];
        PacketCorners(leaf, ray.sheared)
            .intersect(ray.sheared, broadcast(query.t_max()))
            .commit(scene, leaf, instance, query);
      } else if constexpr (InWorld) {
        const uint32_t index = next >> link::tag_bits;
        const uint32_t mesh = query.intersect_leaf(scene, static_cast<PrimitiveKind>(tag), index);
        if (mesh != none) traverse<false>(mesh, make_traversal_ray(query.instance_ray(scene, index)), index, query);
      }
    }
  }
};

}  // namespace cutrace::cpu
