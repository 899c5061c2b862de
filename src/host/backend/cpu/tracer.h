// Traces a batch of rays through whichever acceleration structure the scene has.
#pragma once

#include "device/accel/mesh_boxes.h"
#include "host/backend/cpu/beam_traversal.h"

namespace cutrace::cpu {

CUTRACE_FN float first_crossing(const RankedQuad& ranked, const Ray& ray) { return intersect_quad(ranked.quad, ray); }
CUTRACE_FN float first_crossing(const Sphere& sphere, const Ray& ray) { return intersect_sphere(sphere, ray).first(); }

CUTRACE_FN uint32_t primitive_of(const RankedQuad& ranked, uint32_t /*position*/) { return ranked.primitive; }
CUTRACE_FN uint32_t primitive_of(const Sphere& /*sphere*/, uint32_t position) { return position; }

/// Tests every ray against `Count` of the quads or spheres that are in no BVH. `first` is a sphere's primitive.
template <class Shape, int Count>
CUTRACE_STAGE void intersect_shapes(const Shape* __restrict source, uint32_t first, const Soa<Ray>& __restrict rays,
                                    Soa<Hit>& __restrict hits, Range range) {
  std::array<Shape, Count> shapes;
  std::copy_n(source, Count, shapes.begin());
  for_lanes(range, [&](Lane lane) {
    Hit hit = hits[lane];
    CUTRACE_UNROLL
    for (int i = 0; i < Count; ++i) {
      const float distance = first_crossing(shapes[i], rays[lane]);
      const bool closer = distance > 0 && distance < hit.distance;
      hit.distance = closer ? distance : hit.distance;
      hit.primitive = closer ? primitive_of(shapes[i], first + i) : hit.primitive;
    }
    hits.part(&Hit::distance).set(lane, hit.distance);
    hits.part(&Hit::primitive).set(lane, hit.primitive);
  });
}

template <class Shape>
void intersect_shapes(const Span<Shape>& shapes, uint32_t first, const Soa<Ray>& rays, Soa<Hit>& hits, Range range) {
  uint32_t i = 0;
  for (; i + 3 <= shapes.size; i += 3) intersect_shapes<Shape, 3>(&shapes[i], first + i, rays, hits, range);
  for (; i < shapes.size; ++i) intersect_shapes<Shape, 1>(&shapes[i], first + i, rays, hits, range);
}

class Tracer {
 public:
  /// Each hit comes in with its ray's t_max as its distance, or 0 to skip the ray. Returns how many were traced.
  /// `in_beams` says that the rays of each chunk lie close together.
  template <bool AnyHit>
  uint32_t trace(const SceneView& scene, const Soa<Ray>& rays, Soa<Hit>& hits, Range range, AlphaRule alpha = {},
                 bool in_beams = false) {
    uint32_t count = 0;
    for (int lane = range.begin; lane < range.end; ++lane) count += hits[lane].distance > 0 ? 1 : 0;
    if (has<feature::all>(scene, feature::mesh_boxes)) {
      for (int lane = range.begin; lane < range.end; ++lane) {
        RayQuery<feature::all> query = make_query<AnyHit, feature::all>(rays, hits, alpha, lane);
        if (query.closest.distance > 0) intersect_mesh_boxes(scene, query);
        hits.set(lane, query.closest);
      }
    } else if (count > 0) {
      intersect_shapes(scene.ranked_quads, 0, rays, hits, range);
      intersect_shapes(scene.spheres.subspan(0, scene.accel.brute_force_spheres), scene.quads.size, rays, hits, range);
      if (scene.accel.root_count == 0) return count;
      prepare(scene, rays, hits, range, AnyHit);
      if (in_beams) trace_beams(scene, rays, hits, traversal_.prepared, wanted_, range, alpha);
      chosen_.select(wanted_, range, 1);
      has<feature::all>(scene, feature::cut_outs | feature::motion)
          ? traversal_.run<AnyHit, feature::all & ~feature::volumes>(scene, rays, hits, chosen_, alpha)
          : traversal_.run<AnyHit, feature::instances>(scene, rays, hits, chosen_, alpha);
    }
    return count;
  }

 private:
  /// Marks the rays that may hit anything in the BVHs, and prepares them for traversal.
  CUTRACE_STAGE void prepare(const SceneView& __restrict scene, const Soa<Ray>& __restrict rays,
                             const Soa<Hit>& __restrict hits, Range range, bool any_hit) __restrict {
    for_lanes(range, [&](Lane lane) {
      const Hit hit = hits[lane];
      traversal_.prepared.set(lane, make_traversal_ray(rays[lane]));
      const bool near = intersect_box(scene.accel.min, scene.accel.max, rays[lane], tie_limit(hit.distance));
      wanted_.set(lane, near && hit.distance > 0 && !(any_hit && hit.found()) ? 1 : 0);
    });
  }

  BvhTraversal traversal_;
  Soa<uint32_t> wanted_;
  Selection chosen_;
};

}  // namespace cutrace::cpu
