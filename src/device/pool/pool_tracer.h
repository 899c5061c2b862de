// Traces the rays of a pool's paths. A lane that finishes takes the next path from the queue, so that a warp does not
// wait for its longest ray. After Aila and Laine 2009, "Understanding the efficiency of ray traversal on GPUs".
#pragma once

#include "device/accel/compressed_bvh.h"
#include "device/path/bounce.h"
#include "device/pool/path_pool.h"

namespace cutrace::device {

template <Features F>
class PoolTracer {
 public:
  CUTRACE_FN PoolTracer(const SceneView& scene, Warp& warp, PathPool& pool, PerLane<TraversalStack::Overflow>& overflow)
      : scene_(scene), warp_(warp), pool_(pool) {
    warp.each([&](int lane) {
      tickets_[lane] = ticket::empty;
      lanes_[lane] = {Traversal<F>({{pool.memory.stacks.data() + lane, warp_size}, overflow[lane]}), no_hit(0)};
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
      warp_.each([&](int lane) {
        if (!idle(lane) && (resuming || !under_way(lane))) set_up(lanes_[lane], tickets_[lane], rays[lane]);
      });
      resuming = false;
      traverse(rays);
      warp_.each([&](int lane) {
        if (!idle(lane) && lanes_[lane].traversal.done()) finish(lanes_[lane].closest, tickets_[lane]);
      });
      pool_.put_traced(warp_, tickets_, [&](int lane) { return lanes_[lane].closest.found(); });
      busy_ = warp_size - warp_.vote(idle).count();
    } while (!pool_.wants_shading(busy_));
  }

 private:
  struct Lane {
    Traversal<F> traversal;
    Hit closest;
  };

  /// A lane's query, whose `closest` is valid only within a step, and its ray in the traversal's space.
  struct LaneRay {
    RayQuery<F> query;
    BvhRay local;
  };

  [[nodiscard]] CUTRACE_FN bool under_way(int lane) {
    return lanes_[lane].traversal.at_item() || lanes_[lane].traversal.at_node();
  }

  /// Readies a lane's ray: a new one, one that enters or leaves an instance, or one that shading has interrupted.
  CUTRACE_FN void set_up(Lane& own, uint32_t held, LaneRay& ray) {
    const PooledPath& path = pool_.path(held);
    if ((held & ticket::shadow_ray) != 0) {
      const WaitingRays& waiting = path.rays;
      ray.query =
          shadow_query<F>({waiting.shadow_origin, waiting.shadow_direction, path.state.ray.time}, waiting.shadow_t_max);
    } else {
      ray.query = path_query<F>(path.state, {path.hit.distance, path.hit.primitive, none, 0, 0});
    }
    if (own.traversal.done()) {
      own.traversal.start(scene_.accel);
    } else {
      ray.query.closest = own.closest;
      own.traversal.change_space(scene_, ray.query);
    }
    own.closest = ray.query.closest;
    ray.local = own.traversal.make_ray(scene_, ray.query);
  }

  /// Takes steps until a third of the lanes have stopped, when it pays to set up their next rays.
  CUTRACE_FN void traverse(PerLane<LaneRay>& rays) {
    const auto at_item = [&](int lane) { return lanes_[lane].traversal.at_item(); };
    const auto at_node = [&](int lane) { return lanes_[lane].traversal.at_node(); };
    const int enough = warp_.vote([&](int lane) { return under_way(lane); }).count() * 2 / 3;
    int visiting = warp_.vote(at_node).count();
    int testing = 0;
    do {
      warp_.each([&](int lane) { rays[lane].query.closest = lanes_[lane].closest; });
      // Items wait until enough lanes have one. They need fewer than nodes do, since their test is shorter.
      if (2 * visiting > 5 * testing) {
        warp_.each([&](int lane) {
          if (at_node(lane)) lanes_[lane].traversal.visit_node(scene_, rays[lane].local, rays[lane].query);
        });
      } else {
        warp_.each([&](int lane) {
          if (at_item(lane)) lanes_[lane].traversal.test_item(scene_, rays[lane].local, rays[lane].query);
          lanes_[lane].closest = rays[lane].query.closest;
        });
      }
      visiting = warp_.vote(at_node).count();
      testing = warp_.vote(at_item).count();
    } while (visiting + testing > enough);
  }

  /// Stores the result of a lane's ray, and strikes it from the ticket. `closest` becomes the path's hit so far.
  CUTRACE_FN void finish(Hit& closest, uint32_t& held) {
    PooledPath& path = pool_.path(held);
    if ((held & ticket::shadow_ray) != 0) {
      path.direct *= shadow_transmittance(closest);
      closest = {path.rays.distance, path.rays.primitive, none, 0, 0};
      held ^= ticket::shadow_ray;
    } else {
      held ^= ticket::own_ray;
    }
    path.hit = closest;
  }

  const SceneView& scene_;
  Warp& warp_;
  PathPool& pool_;
  PerLane<uint32_t> tickets_;
  PerLane<Lane> lanes_;
  int busy_ = 0;
};

}  // namespace cutrace::device
