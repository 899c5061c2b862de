// Traces the rays of a pool's paths. A lane that finishes takes the next path from the queue, so that a warp does not
// wait for its longest ray. After Aila and Laine 2009, "Understanding the efficiency of ray traversal on GPUs".
#pragma once

#include "device/accel/compressed_bvh.h"
#include "device/kernel/bounce.h"
#include "device/pool/path_pool.h"

namespace cutrace::device {

template <Features F>
class PoolTracer {
 public:
  CUTRACE_FN PoolTracer(const SceneView& scene, Warp& warp, PathPool& pool, PerLane<TraversalStack::Overflow>& overflow)
      : scene_(scene), warp_(warp), pool_(pool) {
    warp.each([&](int lane) {
      tickets_[lane] = ticket::empty;
      traversals_[lane] = Traversal<F>({{pool.memory.stacks.data() + lane, warp_size}, overflow[lane]});
    });
  }

  /// The number of lanes that hold a path.
  [[nodiscard]] CUTRACE_FN int busy() const { return busy_; }

  /// Traces until the pool wants shading. A ray that is under way then stays with its lane, for the next call.
  CUTRACE_FN void run() {
    // These are made again in each call, so that they take no registers from shading.
    PerLane<LaneRay> rays;
    bool resuming = true;
    do {
      const auto idle = [&](int lane) { return tickets_[lane] == ticket::empty; };
      pool_.to_trace.pop(warp_, idle, [&](int lane, uint32_t taken) { tickets_[lane] = taken; });
      warp_.each([&](int lane) CUTRACE_INLINE {
        if (!idle(lane) && (resuming || !under_way(lane))) set_up(traversals_[lane], tickets_[lane], rays[lane]);
      });
      resuming = false;
      traverse(rays);
      PerLane<bool> has_hit;
      warp_.each([&](int lane) {
        has_hit[lane] = !idle(lane) && store_result(rays[lane].query.closest, traversals_[lane].done(), tickets_[lane]);
      });
      pool_.put_traced(warp_, tickets_, has_hit);
      busy_ = warp_size - warp_.vote(idle).count();
    } while (!pool_.wants_shading(busy_));
  }

 private:
  struct LaneRay {
    RayQuery<F> query;
    BvhRay local;  ///< The query's ray in the space that the traversal is in.
  };

  [[nodiscard]] CUTRACE_FN bool under_way(int lane) {
    return traversals_[lane].at_item() || traversals_[lane].at_node();
  }

  /// Readies a lane's ray: a new one, one that enters or leaves an instance, or one that shading has interrupted.
  CUTRACE_FN void set_up(Traversal<F>& traversal, uint32_t held, LaneRay& ray) {
    const PooledPath& path = pool_.path(held);
    if ((held & ticket::shadow_ray) != 0) {
      const WaitingRays& waiting = path.rays;
      ray.query =
          shadow_query<F>({waiting.shadow_origin, waiting.shadow_direction, path.state.ray.time}, waiting.shadow_t_max);
    } else {
      ray.query = path_query<F>(path.state, path.hit);
    }
    if (traversal.done()) {
      traversal.start(scene_.accel);
    } else {
      traversal.change_space(scene_, ray.query);
    }
    ray.local = traversal.make_ray(scene_, ray.query);
  }

  /// Takes steps until a third of the lanes have stopped, when it pays to set up their next rays.
  CUTRACE_FN void traverse(PerLane<LaneRay>& rays) {
    const auto at_item = [&](int lane) { return traversals_[lane].at_item(); };
    const auto at_node = [&](int lane) { return traversals_[lane].at_node(); };
    int visiting = warp_.vote(at_node).count();
    int testing = warp_.vote(at_item).count();
    for (const int enough = (visiting + testing) * 2 / 3; visiting + testing > enough;) {
      // Items wait until enough lanes have one. They need fewer than nodes do, since their test is shorter.
      if (2 * visiting > 5 * testing) {
        warp_.each([&](int lane) CUTRACE_INLINE {
          if (at_node(lane)) traversals_[lane].visit_node(scene_, rays[lane].local, rays[lane].query);
        });
      } else {
        warp_.each([&](int lane) CUTRACE_INLINE {
          if (at_item(lane)) traversals_[lane].test_item(scene_, rays[lane].local, rays[lane].query);
        });
      }
      visiting = warp_.vote(at_node).count();
      testing = warp_.vote(at_item).count();
    }
  }

  /// Stores what a lane's ray has found so far, and strikes a ray that is done from the ticket. Returns whether the
  /// path's own ray has hit anything.
  CUTRACE_FN bool store_result(Hit closest, bool done, uint32_t& held) {
    PooledPath& path = pool_.path(held);
    if ((held & ticket::shadow_ray) != 0) {
      if (!done) return false;
      path.direct *= shadow_transmittance(closest);
      closest = {path.rays.distance, path.rays.primitive, none, 0, 0};
      held ^= ticket::shadow_ray;
    } else if (done) {
      held ^= ticket::own_ray;
    }
    path.hit = closest;
    return closest.found();
  }

  const SceneView& scene_;
  Warp& warp_;
  PathPool& pool_;
  PerLane<uint32_t> tickets_;
  PerLane<Traversal<F>> traversals_;
  int busy_ = 0;
};

}  // namespace cutrace::device
