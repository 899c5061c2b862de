#include <tbb/parallel_for.h>

#include <atomic>

#include "host/backend/cuda/launching_device.h"

namespace cutrace {
namespace {

class HostLauncher final : public Launcher {
 public:
  Outcome<glm::vec4> trace(const device::Launch& launch, std::uint32_t threads) override {
    return device::with_kernel_variant(launch.scene, [&](auto variant) {
      return run(launch, threads, sums_, device::trace_pixel<decltype(variant)::value>);
    });
  }

  Outcome<Aovs> trace_aovs(const device::Launch& launch, std::uint32_t threads) override {
    return run(launch, threads, aovs_, device::trace_pixel_aovs);
  }

 private:
  template <class Result>
  static Outcome<Result> run(const device::Launch& launch, std::uint32_t threads, std::vector<Result>& results,
                             Result (*body)(const device::Launch&, std::uint32_t, const device::SharedStack&,
                                            std::uint32_t&)) {
    results.resize(threads);
    std::atomic<std::uint64_t> total_rays = 0;
    tbb::this_task_arena::isolate([&] {
      tbb::parallel_for(0U, threads, [&](std::uint32_t thread) {
        std::array<device::StackEntry, CUTRACE_SHARED_STACK> shared;
        std::uint32_t rays = 0;
        results[thread] = body(launch, thread, {shared.data(), 1}, rays);
        total_rays += rays;
      });
    });
    return {results.data(), total_rays};
  }

  std::vector<glm::vec4> sums_;
  std::vector<Aovs> aovs_;
};

class EmulatedGpu final : public LaunchingDevice {
 public:
  EmulatedGpu() {
    std::vector<std::unique_ptr<Launcher>> launchers(2);
    for (auto& launcher : launchers) launcher = std::make_unique<HostLauncher>();
    set_up("emulated", "the GPU's code on the CPU", 16 * tile_pixels, std::move(launchers));
  }

 private:
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };

  std::byte* allocate(std::size_t bytes) override {
    memory_ = std::vector<Line>((bytes + sizeof(Line) - 1) / sizeof(Line));
    return reinterpret_cast<std::byte*>(memory_.data());
  }

  void upload(std::byte* to, std::span<const std::byte> bytes) override { std::ranges::copy(bytes, to); }

  std::vector<Line> memory_;
};

}  // namespace

std::unique_ptr<Device> open_emulated_gpu() { return std::make_unique<EmulatedGpu>(); }

}  // namespace cutrace
