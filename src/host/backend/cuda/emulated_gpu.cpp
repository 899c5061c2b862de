#include <atomic>

#include "device/kernel/light_path.h"
#include "device/kernel/pixel.h"
#include "device/path/probe.h"
#include "device/pool/pool_loop.h"
#include "host/backend/cuda/launches.h"
#include "host/backend/host_device.h"
#include "host/system/thread_count.h"

namespace cutrace {
namespace {

/// Runs `body(thread, stack, rays)` for each thread. Returns the rays that they counted.
template <class Body>
std::uint64_t run_threads(std::uint32_t threads, const Body& body) {
  std::atomic<std::uint64_t> total_rays = 0;
  tbb::parallel_for(0U, threads, [&](std::uint32_t thread) {
    std::array<device::Siblings, CUTRACE_SHARED_STACK> shared;
    std::uint32_t rays = 0;
    body(thread, device::SharedStack{shared.data(), 1}, rays);
    total_rays += rays;
  });
  return total_rays;
}

/// Runs the path kernel with a warp on each of the host's threads. Returns the rays that they counted.
template <device::Features F>
std::uint64_t run_warps(const device::Launch& launch, glm::vec4* results, std::uint32_t seed) {
  if constexpr (F == device::feature::all) {
    return run_threads(launch.task_count(), [&](auto task, auto stack, auto& rays) {
      rays = device::trace_general_task(launch, task, stack, results);
    });
  } else {
    std::atomic<std::uint64_t> rays = 0;
    std::uint32_t takings = 0;
    tbb::parallel_for(0, thread_count(), [&](int index) {
      device::PoolMemory memory;
      device::Warp warp(seed + index);
      rays += device::PoolLoop<F>(launch, results, takings, warp, memory).run();
    });
    return rays;
  }
}

class EmulatedGpu final : public HostDevice {
 public:
  explicit EmulatedGpu(std::uint32_t max_tasks) : max_tasks_(max_tasks) {
    traits_ = {"emulated", "the GPU's code on the CPU", BvhLayout::compressed, 16, 2, 2};
  }

  std::uint64_t trace(const TraceJob& job, std::span<const std::uint32_t> tiles) override {
    const auto results = std::make_unique_for_overwrite<glm::vec4[]>(result_count(job, tiles.size(), max_tasks_));
    std::uint64_t total = run_threads(job.light_paths.count, [&](auto index, auto stack, auto& rays) {
      device::ThreadTrace trace{job.scene, stack};
      device::trace_light_path(job.scene, job.settings, job.light_paths, index, trace);
      rays = trace.rays;
    });
    const auto trace_paths = [&](const device::Launch& launch, const device::Accumulate& accumulate) {
      total += device::with_kernel_variant(launch.features(), [&](auto variant) {
        return run_warps<decltype(variant)::value>(launch, results.get(), launches_++);
      });
      run_film_kernel(accumulate);
    };
    const auto trace_aovs = [&](const device::Launch& launch, const device::TileOutput<Aovs>& output) {
      total += run_threads(launch.pixel_count(), [&](auto thread, auto stack, auto& rays) {
        output.at(thread / tile_pixels, thread % tile_pixels) = device::trace_pixel_aovs(launch, thread, stack, rays);
      });
    };
    for_each_launch(job, tiles, max_tasks_, results.get(), trace_paths, trace_aovs);
    return total;
  }

  void probe(const SceneView& scene, std::span<const device::Ray> rays, std::span<device::ProbeHit> hits) override {
    run_threads(rays.size(), [&](auto i, auto stack, auto&) { hits[i] = trace_probe(scene, rays[i], stack); });
  }

 private:
  std::uint32_t max_tasks_;
  std::atomic<std::uint32_t> launches_ = 0;  // Each launch shuffles the lanes in its own way.
};

}  // namespace

std::unique_ptr<Device> open_emulated_gpu(std::uint32_t max_tasks) { return std::make_unique<EmulatedGpu>(max_tasks); }

}  // namespace cutrace
