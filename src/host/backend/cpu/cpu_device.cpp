#include <tbb/enumerable_thread_specific.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>

#include <array>
#include <atomic>

#include "host/backend/cpu/tile_renderer.h"
#include "host/backend/device.h"
#include "host/system/fail.h"

extern "C" const cutrace::TileRenderer tile_renderer_avx512, tile_renderer_avx2, tile_renderer_sse2;

namespace cutrace {
namespace {

class CpuDevice final : public Device {
 public:
  explicit CpuDevice(const TileRenderer& renderer) : renderer_(renderer), workspaces_(renderer.workspace_bytes) {
    const std::size_t threads =
        std::min<std::size_t>(tbb::this_task_arena::max_concurrency(),
                              tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
    traits_ = {"cpu",
               fmt::format("{} thread{}, {}", threads, threads == 1 ? "" : "s", renderer.instruction_set),
               BvhLayout::floats,
               tile_samples,
               static_cast<std::uint32_t>(16 * threads),
               1};
  }

  [[nodiscard]] const Traits& traits() const override { return traits_; }

  void load(const BakedScene& scene) override { scene_ = scene.view(); }

  std::uint64_t trace(const TraceSettings& settings, const Work& work, Film& film) override {
    return for_tiles(work, [&](std::size_t index, std::byte* workspace) {
      std::uint64_t rays = 0;
      std::array<glm::vec4, tile_pixels> sums;
      for (std::uint32_t block = 0; block < work.samples.blocks(tile_samples); ++block) {
        const SampleRange samples = work.samples.block(block, tile_samples);
        rays += renderer_.trace({scene_, settings, work.tiles[index], samples}, sums.data(), workspace);
        film.add(work.tiles[index], sums.data(), samples.count);
      }
      return rays;
    });
  }

  std::uint64_t trace_aovs(const TraceSettings& settings, const Work& work, std::span<Aovs> results) override {
    return for_tiles(work, [&](std::size_t index, std::byte* workspace) {
      return renderer_.trace_aovs({scene_, settings, work.tiles[index], work.samples}, &results[index * tile_pixels],
                                  workspace);
    });
  }

 private:
  template <class Trace>
  std::uint64_t for_tiles(const Work& work, const Trace& trace_tile) {
    std::atomic<std::uint64_t> rays = 0;
    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, work.tiles.size()), [&](const auto& range) {
      std::byte* workspace = workspaces_.local().data();
      std::uint64_t own = 0;
      for (std::size_t index = range.begin(); index < range.end(); ++index) own += trace_tile(index, workspace);
      rays += own;
    });
    return rays;
  }

  const TileRenderer& renderer_;
  Traits traits_;
  SceneView scene_;
  tbb::enumerable_thread_specific<Pages> workspaces_;
};

}  // namespace

std::vector<const TileRenderer*> usable_tile_renderers() {
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512cd");
  std::vector<const TileRenderer*> renderers;
  if (avx512) renderers.push_back(&tile_renderer_avx512);
  if (avx2) renderers.push_back(&tile_renderer_avx2);
  renderers.push_back(&tile_renderer_sse2);
  return renderers;
}

std::unique_ptr<Device> open_cpu(const TileRenderer& renderer) { return std::make_unique<CpuDevice>(renderer); }

std::unique_ptr<Device> open_cpu() { return open_cpu(*usable_tile_renderers().front()); }

}  // namespace cutrace
