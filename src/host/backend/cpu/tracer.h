// Traces a batch of rays through any index.
#pragma once

#include "device/accel/mesh_boxes.h"
#include "host/backend/cpu/bvh_traversal.h"

namespace cutrace::cpu {

/// Each hit comes in with how far its ray reaches, which is 0 for one that is not to be traced.
struct RayBatch {
  Soa<Ray> rays;
  Soa<Hit> hits;
};

/// Tries `Count` loose primitives with every ray.
template <PrimitiveKind K, int Count>
CUTRACE_STAGE void intersect_shapes(const SceneView& __restrict scene, uint32_t first, RayBatch& __restrict batch,
                                    Range range) {
  using Shape = std::conditional_t<K == PrimitiveKind::quad, Quad, Sphere>;
  std::array<Shape, Count> shapes;
  for (int i = 0; i < Count; ++i) {
    if constexpr (K == PrimitiveKind::quad) {
      shapes[i] = scene.quads[first + i];
    } else {
      shapes[i] = sphere_of(scene, first + i);
    }
  }
  for_lanes(range, [&](std::ptrdiff_t lane) {
    const Ray ray = batch.rays[lane];
    float best = batch.hits[lane].distance;
    uint32_t primitive = batch.hits[lane].primitive;
    CUTRACE_UNROLL
    for (int i = 0; i < Count; ++i) {
      float distance = 0;
      if constexpr (K == PrimitiveKind::quad) {
        distance = intersect_quad(shapes[i], ray);
      } else {
        distance = intersect_sphere(shapes[i], ray).first();
      }
      const bool better = distance > 0 && distance < best;
      best = better ? distance : best;
      primitive = better ? first + i : primitive;
    }
    batch.hits.column(offsetof(Hit, distance))[lane] = as_bits(best);
    batch.hits.column(offsetof(Hit, primitive))[lane] = primitive;
  });
}

template <PrimitiveKind K>
void intersect_shapes(const SceneView& scene, uint32_t first, uint32_t count, RayBatch& batch, Range range) {
  constexpr int together = 3;
  for (; count >= together; first += together, count -= together)
    intersect_shapes<K, together>(scene, first, batch, range);
  for (; count > 0; ++first, --count) intersect_shapes<K, 1>(scene, first, batch, range);
}

class Tracer {
 public:
  template <bool AnyHit>
  void trace(const SceneView& scene, RayBatch& batch, Range range, AlphaMode alpha_mode = AlphaMode::stochastic) {
    if (has<feature::all>(scene, feature::mesh_boxes)) return trace_mesh_boxes(scene, batch, range, AnyHit, alpha_mode);
    intersect_shapes<PrimitiveKind::quad>(scene, 0, scene.accel.brute_force_quads, batch, range);
    intersect_shapes<PrimitiveKind::sphere>(scene, scene.quads.size, scene.accel.brute_force_spheres, batch, range);
    if (scene.accel.root_count == 0) return;
    prepare(scene, batch, range, AnyHit);
    chosen_.select_any(wanted_.column(), range, 1);
    if (has<feature::all>(scene, feature::cut_outs | feature::motion))
      return traverse<AnyHit, feature::all>(scene, batch, alpha_mode);
    traverse<AnyHit, feature::instances>(scene, batch, alpha_mode);
  }

 private:
  static void trace_mesh_boxes(const SceneView& scene, RayBatch& batch, Range range, bool any_hit,
                               AlphaMode alpha_mode) {
    for (int lane = range.begin; lane < range.end; ++lane) {
      RayQuery<feature::all> query{batch.rays[lane], batch.hits[lane], alpha_mode};
      if (query.closest.distance > 0) intersect_mesh_boxes(scene, query, any_hit);
      batch.hits.set(lane, query.closest);
    }
  }

  CUTRACE_STAGE void prepare(const SceneView& __restrict scene, const RayBatch& __restrict batch, Range range,
                             bool any_hit) __restrict {
    for_lanes(range, [&](std::ptrdiff_t lane) {
      const Ray ray = batch.rays[lane];
      const Hit hit = batch.hits[lane];
      traversal_.prepared.set(lane, make_traversal_ray(ray));
      const bool near = intersect_box(scene.accel.min, scene.accel.max, ray, hit.distance);
      wanted_.set(lane, near && hit.distance > 0 && !(any_hit && hit.found()) ? 1 : 0);
    });
  }

  template <bool AnyHit, Features F>
  CUTRACE_STAGE void traverse(const SceneView& __restrict scene, RayBatch& __restrict batch,
                              AlphaMode alpha_mode) __restrict {
    traversal_.run<AnyHit, F>(scene, batch.rays, batch.hits, chosen_, alpha_mode);
  }

  BvhTraversal traversal_;
  Soa<uint32_t> wanted_;
  Selection chosen_;
};

}  // namespace cutrace::cpu
