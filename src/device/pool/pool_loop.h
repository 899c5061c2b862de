// The body of the path kernel, for one warp. Each thread owns a pixel, and the warp shares the work on their samples:
// it shades hits, renews ended paths or traces rays, whichever of the three can keep the most lanes busy.
#pragma once

#include "device/accel/intersect.h"
#include "device/path/launch.h"
#include "device/pool/pool_tracer.h"

namespace cutrace::device {

template <Features F>
class PoolLoop {
  static_assert((F & feature::volumes) == 0 && ((F & feature::learned) == 0 || (F & feature::view_lighting) == 0));

 public:
  /// The warps of a launch share `next_task`, which counts their takings from zero.
  CUTRACE_FN PoolLoop(const Launch& launch, vec4* results, uint32_t& next_task, Warp& warp, PoolMemory& memory)
      : launch_(launch), results_(results), next_task_(next_task), warp_(warp), pool_{memory} {}

  /// Traces samples until the launch has no more, and returns the number of rays.
  CUTRACE_FN uint32_t run() {
    for (int first = 0; first < pool_size; first += warp_size) {
      const auto exists = [&](int lane) { return first + lane < pool_size; };
      warp_.each([&](int lane) {
        if (exists(lane)) pool_.path(first + lane) = {.state = {.throughput = vec3(0)}, .result = none};
      });
      pool_.to_renew.push(warp_, exists, [&](int lane) { return first + lane; });
    }
    PerLane<TraversalStack::Overflow> overflow;
    PoolTracer<F> tracer(launch_.scene, warp_, pool_, overflow);
    while (true) {
      const int tracing = tracer.busy() + pool_.to_trace.size();
      if (tracing + pool_.to_shade.size() + pool_.to_renew.size() == 0) return rays_;
      if ((F & feature::bvh) != 0 && !pool_.wants_shading(tracer.busy())) {
        tracer.run();
      } else if (3 * pool_.to_renew.size() > 2 * pool_.to_shade.size()) {  // Renewing is the shorter step.
        renew_paths();
      } else {
        shade_paths();
      }
    }
  }

 private:
  /// What a lane holds at the end of a step.
  struct Batch {
    PerLane<uint32_t> tickets;
    PerLane<bool> has_hit;
  };

  /// The lanes take a block of samples of a pixel each. Past the launch's last, they take no samples.
  CUTRACE_FN void take_pixels() {
    const uint32_t task = warp_.increment(next_task_) * warp_size;
    started_ = 0;
    samples_.count = 0;
    if (task >= launch_.task_count()) return;
    first_pixel_ = task % launch_.pixel_count();
    samples_ = launch_.task_samples(task);
    warp_.each([&](int lane) {
      const Pixel pixel = launch_.pixel(first_pixel_ + lane);
      pool_.memory.pixels[lane] = {vec2(pixel.x, pixel.y), pixel_key(launch_.scene, launch_.settings, pixel),
                                   pixel.inside ? pixel.view : -1};
    });
    warp_.sync();
  }

  CUTRACE_FN Batch take_batch(WarpQueue& queue, int most) {
    Batch batch;
    warp_.each([&](int lane) { batch.tickets[lane] = ticket::empty, batch.has_hit[lane] = false; });
    queue.pop(
        warp_, [&](int lane) { return lane < most; }, [&](int lane, uint32_t place) { batch.tickets[lane] = place; });
    return batch;
  }

  /// Stores the results of ended paths, and starts new samples in their places.
  CUTRACE_FN void renew_paths() {
    if (samples_.count > 0 && started_ == samples_.count * warp_size) take_pixels();
    const int unstarted = static_cast<int>(samples_.count * warp_size - started_);
    const int count = std::min({pool_.to_renew.size(), unstarted > 0 ? unstarted : warp_size, int{warp_size}});
    Batch batch = take_batch(pool_.to_renew, count);
    PerLane<bool> traced;
    warp_.each([&](int lane) CUTRACE_INLINE {
      traced[lane] = false;
      if (lane >= count) return;
      PooledPath& path = pool_.path(batch.tickets[lane]);
      store_result(path);
      if (unstarted == 0) {
        batch.tickets[lane] = ticket::empty;
        return;
      }
      const uint32_t owner = (started_ + lane) % warp_size;
      const uint32_t sample = samples_.first + (started_ + lane) / warp_size;
      path.state = start_path(pool_.memory.pixels[owner], sample);
      traced[lane] = path.state.alive();
      path.result = launch_.result_index(first_pixel_ + owner, sample);
      if ((F & (feature::view_lighting | feature::learned)) != 0) path.view = pool_.memory.pixels[owner].view;
      path.sum = vec4(0);
      send_rays({}, batch, lane);
    });
    if (unstarted > 0) started_ += count;
    rays_ += warp_.vote([&](int lane) { return traced[lane]; }).count();
    put_batch(batch);
  }

  CUTRACE_FN void store_result(const PooledPath& path) const {
    if (path.result == none) return;
    vec4 sum = path.sum + vec4(path.direct, 0);
    if (path.state.alive()) shade_miss<F>(launch_.scene, launch_.settings, path.view, path.state, sum);
    aligned(results_[path.result]) = sum;
  }

  [[nodiscard]] CUTRACE_FN PathState start_path(const OwnedPixel& pixel, uint32_t sample) const {
    if (pixel.view < 0) return {.throughput = vec3(0)};
    const Sampler sampler = make_sampler(pixel.key, sample);
    return {sample_camera<F>(launch_.scene, launch_.settings, pixel.view, pixel.corner, sampler), sampler};
  }

  CUTRACE_FN void shade_paths() {
    Batch batch = take_batch(pool_.to_shade, warp_size);
    PerLane<bool> goes_on;
    PerLane<bool> lit;
    warp_.each([&](int lane) CUTRACE_INLINE {
      goes_on[lane] = lit[lane] = false;
      if (batch.tickets[lane] == ticket::empty) return;
      PooledPath& path = pool_.path(batch.tickets[lane]);
      PathState& state = path.state;
      path.sum += vec4(path.direct, 0);
      PathExtras extras{path.camera_density};
      const ShadowRay shadow =
          shade_hit<F>(launch_.scene, launch_.settings, path.view, path.hit, state, extras, path.sum);
      if ((F & feature::learned) != 0 && state.bounces > 0) path.camera_density = extras.camera_density;
      goes_on[lane] = state.alive();
      lit[lane] = shadow.t_max > 0;
      send_rays(shadow, batch, lane);
    });
    rays_ += warp_.vote([&](int lane) { return goes_on[lane]; }).count();
    rays_ += warp_.vote([&](int lane) { return lit[lane]; }).count();
    put_batch(batch);
  }

  /// Tests a path's new rays against what is in no BVH, while all the lanes have rays.
  CUTRACE_FN void send_rays(const ShadowRay& shadow, Batch& batch, int lane) const {
    uint32_t& held = batch.tickets[lane];
    PooledPath& path = pool_.path(held);
    const PathState& state = path.state;
    RayQuery<F> own = path_query<F>(state);
    if (state.alive() && intersect_outside_bvh(launch_.scene, own)) held |= ticket::own_ray;
    batch.has_hit[lane] = own.closest.found();
    path.hit = own.closest;
    vec3 direct(0);
    if (shadow.t_max > 0) {
      RayQuery<F> query = shadow_query<F>(shadow.ray, shadow.t_max);
      if (intersect_outside_bvh(launch_.scene, query)) {
        held |= ticket::shadow_ray;
        path.rays = {own.closest.distance, own.closest.primitive, shadow.ray.origin, shadow.ray.direction,
                     shadow.t_max};
      }
      direct = shadow.light * shadow_transmittance(query.closest);
    }
    path.direct = direct;
  }

  CUTRACE_FN void put_batch(Batch& batch) {
    if constexpr ((F & feature::bvh) != 0) {
      pool_.to_trace.push(
          warp_, [&](int lane) { return (batch.tickets[lane] & ticket::rays) != 0; },
          [&](int lane) { return batch.tickets[lane]; });
    }
    pool_.put_traced(warp_, batch.tickets, batch.has_hit);
  }

  const Launch& launch_;
  vec4* results_;
  uint32_t& next_task_;
  Warp& warp_;
  PathPool pool_;
  uint32_t first_pixel_ = 0;
  SampleRange samples_{0, 1};     // These are the samples of the lanes' pixels.
  uint32_t started_ = warp_size;  // So many of them have been started, in all.
  uint32_t rays_ = 0;
};

}  // namespace cutrace::device
