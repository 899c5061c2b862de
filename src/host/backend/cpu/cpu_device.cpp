#include <fmt/format.h>
#include <tbb/enumerable_thread_specific.h>

#include <atomic>

#include "device/path/probe.h"
#include "host/backend/cpu/tile_renderer.h"
#include "host/backend/host_device.h"
#include "host/system/thread_count.h"

extern "C" const cutrace::TileRenderer tile_renderer_avx512, tile_renderer_avx2, tile_renderer_sse2;

namespace cutrace {
namespace {

class CpuDevice final : public HostDevice {
 public:
  explicit CpuDevice(const TileRenderer& renderer) : renderer_(renderer), workspaces_(renderer.workspace_bytes) {
    const int threads = thread_count();
    traits_ = {.id = "cpu",
               .name = fmt::format("{} thread{}, {}", threads, threads == 1 ? "" : "s", renderer.instruction_set),
               .full_load = static_cast<std::uint32_t>(16 * threads),
               .host_memory = true};
  }

  std::uint64_t trace(const TraceJob& job, std::span<const std::uint32_t> tiles) override {
    std::atomic<std::uint64_t> rays = 0;
    tbb::parallel_for(tbb::blocked_range<std::uint32_t>(0, job.light_paths.count, 256), [&](const auto& range) {
      rays += renderer_.trace_light_paths(job.scene, job.settings, job.light_paths, range.begin(), range.end());
    });
    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, tiles.size()), [&](const auto& range) {
      std::byte* workspace = workspaces_.local().data();
      std::uint64_t own = 0;
      for (std::size_t i = range.begin(); i < range.end(); ++i) own += trace_tile(job, tiles[i], i, workspace);
      rays += own;
    });
    return rays;
  }

  void probe(const SceneView& scene, std::span<const device::Ray> rays, std::span<device::ProbeHit> results) override {
    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, rays.size(), 512), [&](const auto& range) {
      const std::size_t first = range.begin();
      std::vector hits(range.size(), device::no_hit(device::far_away));
      renderer_.intersect(scene, &rays[first], hits.data(), hits.size(), false, workspaces_.local().data());
      for (std::size_t i = 0; i < hits.size(); ++i)
        results[first + i] = make_probe_hit(scene, rays[first + i], hits[i]);
    });
  }

 private:
  /// `index` is the tile's place among those of the job.
  std::uint64_t trace_tile(const TraceJob& job, std::uint32_t tile, std::size_t index, std::byte* workspace) const {
    const std::size_t start = (job.packed ? index : tile) * tile_pixels;
    if (job.aovs != nullptr)
      return renderer_.trace_aovs({job.scene, job.settings, tile, job.samples}, job.aovs + start, workspace);
    // A tile is of one view, so the stages need not know that other views have other lights.
    SceneView scene = job.scene;
    scene.lighting = device::lighting_of<device::feature::all>(
        job.scene, static_cast<int>(tile / job.settings.layout.tiles_per_view()));
    auto* training = job.training != nullptr ? job.training + index * tile_pixels * sample_block : nullptr;
    std::uint64_t rays = 0;
    alignas(16) std::array<glm::vec4, tile_pixels> sums;
    for (std::uint32_t block = 0; block < job.samples.blocks(sample_block); ++block) {
      const SampleRange samples = job.samples.block(block, sample_block);
      rays += renderer_.trace({scene, job.settings, tile, samples, training}, sums.data(), workspace);
      const device::Accumulate accumulate{1, {0, 1}, sums.data(), {job.sums + start}, job.overwrite && block == 0};
      for (int pixel = 0; pixel < tile_pixels; ++pixel) accumulate(0, pixel);
    }
    return rays;
  }

  const TileRenderer& renderer_;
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
