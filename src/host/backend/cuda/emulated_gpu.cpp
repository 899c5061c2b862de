#include <atomic>

#include "device/path/probe.h"
#include "host/backend/cuda/launches.h"
#include "host/backend/host_device.h"

namespace cutrace {
namespace {

/// Runs `body(thread, stack, rays)` for each thread. Returns the rays that they counted.
template <class Body>
std::uint64_t run_threads(std::uint32_t threads, const Body& body) {
  std::atomic<std::uint64_t> total_rays = 0;
  tbb::parallel_for(0U, threads, [&](std::uint32_t thread) {
    std::array<device::StackEntry, CUTRACE_SHARED_STACK> shared;
    std::uint32_t rays = 0;
    body(thread, device::SharedStack{shared.data(), 1}, rays);
    total_rays += rays;
  });
  return total_rays;
}

class EmulatedGpu final : public HostDevice {
 public:
  explicit EmulatedGpu(std::uint32_t max_threads) : max_threads_(max_threads) {
    traits_ = {"emulated", "the GPU's code on the CPU", BvhLayout::compressed, 16, 2};
  }

  std::uint64_t trace(const TraceJob& job, std::span<const std::uint32_t> tiles) override {
    const auto block_sums = std::make_unique_for_overwrite<glm::vec4[]>(max_threads_);
    std::uint64_t total = 0;
    const auto trace_paths = [&](const device::Launch& launch, const device::Accumulate& accumulate) {
      device::with_kernel_variant(launch.scene, [&](auto variant) {
        total +=
            run_threads(accumulate.blocks * launch.tile_count * tile_pixels, [&](auto thread, auto stack, auto& rays) {
              block_sums[thread] = device::trace_pixel<decltype(variant)::value>(launch, thread, stack, rays);
            });
      });
      run_film_kernel(accumulate);
    };
    const auto trace_aovs = [&](const device::Launch& launch, const device::TileOutput<Aovs>& output) {
      total += run_threads(launch.tile_count * tile_pixels, [&](auto thread, auto stack, auto& rays) {
        output.at(thread / tile_pixels, thread % tile_pixels) = device::trace_pixel_aovs(launch, thread, stack, rays);
      });
    };
    for_each_launch(job, tiles, max_threads_, block_sums.get(), trace_paths, trace_aovs);
    return total;
  }

  void probe(const SceneView& scene, std::span<const device::Ray> rays, std::span<device::ProbeHit> hits) override {
    run_threads(rays.size(), [&](auto i, auto stack, auto&) { hits[i] = trace_probe(scene, rays[i], stack); });
  }

 private:
  std::uint32_t max_threads_;
};

}  // namespace

std::unique_ptr<Device> open_emulated_gpu(std::uint32_t max_threads) {
  return std::make_unique<EmulatedGpu>(max_threads);
}

}  // namespace cutrace
