// The paths that a warp has under way. They lie in shared memory, so that any lane can take any of them a step further.
#pragma once

#include "device/accel/traversal_stack.h"
#include "device/path/integrator.h"
#include "device/pool/warp.h"

namespace cutrace::device {

inline constexpr int pool_size = CUTRACE_POOL_PATHS > 0 ? CUTRACE_POOL_PATHS : warp_size;

/// What a path keeps while its shadow ray waits.
struct WaitingRays {
  float distance;  ///< With `primitive`, what the path's own ray has hit outside the BVHs.
  uint32_t primitive;
  vec3 shadow_origin;
  vec3 shadow_direction;
  float shadow_t_max;
};

struct alignas(16) PooledPath {
  PathState state;
  uint32_t result;  ///< Where the sample goes among the launch's results, or `none` if this place is unused.
  union {
    int view;              ///< Only kernels with `feature::view_lighting` or `feature::learned` set it.
    float camera_density;  ///< With `feature::learned`, it takes the view's place after the first bounce.
  };
  alignas(16) vec4 sum;  ///< The radiance and the coverage so far.
  union {
    WaitingRays rays;
    Hit hit;  ///< The shadow ray is traced first, and the hit then takes its place.
  };
  vec3 direct;  ///< The light that the shadow ray carries, which is added to `sum` at the path's next step.
};

/// What a thread tells the others about its pixel, so that any of them can start one of its samples.
struct alignas(16) OwnedPixel {
  vec2 corner;
  uint32_t key;
  int view;  ///< It is negative for a pixel outside the rendered region.
};

/// A warp's shared memory.
struct PoolMemory {
  std::array<PooledPath, pool_size> paths;
  std::array<OwnedPixel, warp_size> pixels;
  std::array<Siblings, std::size_t{CUTRACE_SHARED_STACK} * warp_size> stacks;
  std::array<std::array<std::uint16_t, pool_size>, 3> queues;
};

/// A ticket is a path's place in the pool, and a bit for each of its rays that must still go through the BVHs.
namespace ticket {
inline constexpr uint32_t place_mask = 0xff;
inline constexpr uint32_t shadow_ray = 0x100;
inline constexpr uint32_t own_ray = 0x200;
inline constexpr uint32_t rays = shadow_ray | own_ray;
inline constexpr uint32_t empty = 0x400;  ///< A lane with no path holds this.
}  // namespace ticket

static_assert(pool_size >= warp_size && pool_size <= ticket::place_mask);

/// Each path is in one of the three queues, or with a lane.
struct PathPool {
  PoolMemory& memory;
  WarpQueue to_trace{memory.queues[0].data()};
  WarpQueue to_shade{memory.queues[1].data()};  ///< These have hit something.
  WarpQueue to_renew{memory.queues[2].data()};  ///< These have ended, or left the scene.

  [[nodiscard]] CUTRACE_FN PooledPath& path(uint32_t held) const { return memory.paths[held & ticket::place_mask]; }

  /// Queues the paths that need no more tracing, and takes their tickets from the lanes.
  CUTRACE_FN void put_traced(Warp& warp, PerLane<uint32_t>& tickets, PerLane<bool>& has_hit) {
    const auto traced = [&](int lane) { return tickets[lane] <= ticket::place_mask; };
    const auto place = [&](int lane) { return tickets[lane]; };
    to_shade.push(warp, [&](int lane) { return traced(lane) && has_hit[lane]; }, place);
    to_renew.push(warp, [&](int lane) { return traced(lane) && !has_hit[lane]; }, place);
    warp.each([&](int lane) { tickets[lane] = traced(lane) ? ticket::empty : tickets[lane]; });
  }

  /// Whether shading or renewing paths would keep as many lanes busy as tracing. `busy` lanes hold a ray.
  [[nodiscard]] CUTRACE_FN bool wants_shading(int busy) const {
    return std::max(to_shade.size(), to_renew.size()) >= std::min(busy + to_trace.size(), int{warp_size});
  }
};

}  // namespace cutrace::device
