#include "host/render/scheduler.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>

#include "host/system/scoped_timer.h"
#include "host/system/together.h"

namespace cutrace {
namespace {

constexpr double task_seconds = 0.08;

std::size_t divide_up(std::size_t a, std::size_t b) { return (a + b - 1) / b; }

/// The size of a task in tiles times sample blocks is at least this. Nothing is known of the scene before the first
/// task, and a launch cannot be interrupted, so that task is small. A slow scene's tasks stay small too.
std::size_t least_load(const Device::Traits& traits, double budget) {
  const double least = std::max(traits.full_load / (budget > 0 ? 4 : 8), 1U);
  return static_cast<std::size_t>(std::clamp<double>(budget / sample_block, least, traits.full_load));
}

/// What the callers have in common while they do one Work.
class Round {
 public:
  Round(const TraceSettings& settings, const Work& work, RenderBuffers& buffers, std::size_t callers,
        const Scheduler::Watch& watch)
      : settings_(settings), work_(work), buffers_(buffers), callers_(callers), watch_(watch) {}

  /// Takes tiles and traces them, until there are no more. `film` is the pass's array in the render buffers.
  template <class Pixel>
  void feed(const DeviceScene& scene, double& budget, DeviceBuffer& scratch, Pixel* TraceJob::* output, Pixel* film) {
    Device& device = scene.device();
    TraceJob job{.scene = scene.view(), .settings = settings_, .packed = &device != &buffers_.device()};
    std::vector<Pixel> copy;
    for (std::span<const std::uint32_t> tiles; !(tiles = take_tiles(device.traits(), budget)).empty();) {
      copy.resize(job.packed ? tiles.size() * tile_pixels : 0);
      job.*output = job.packed ? scratch.reserve<Pixel>(device, std::bit_ceil(copy.size())) : film;
      if (job.packed && work_.samples.first > 0) {
        buffers_.download(copy.data(), film, tiles);
        device.upload(job.*output, copy.data(), copy.size() * sizeof(Pixel));
      }
      const std::uint32_t end = trace_tiles(device, job, tiles, budget);
      if (job.packed) {
        device.download(copy.data(), job.*output, copy.size() * sizeof(Pixel));
        buffers_.upload(film, copy.data(), tiles);
      }
      if (work_.pass == Pass::aovs) continue;
      for (const std::uint32_t tile : tiles) buffers_.samples[tile] = end;
    }
  }

  void stop() { stopped_ = true; }
  [[nodiscard]] std::uint64_t rays() const { return rays_; }

 private:
  /// Returns the next tiles, or none at the end. They are few, so that the caches serve many samples of each.
  std::span<const std::uint32_t> take_tiles(const Device::Traits& traits, double budget) {
    const std::scoped_lock lock(mutex_);
    const std::size_t left = stopped_ ? 0 : work_.tiles.size() - taken_;
    const std::size_t load = least_load(traits, budget);
    const std::size_t least = divide_up(load, divide_up(work_.samples.count, sample_block));
    // With only a bare load of tiles, a CPU's threads would idle for a few percent of each task while the last ends.
    const double ample = std::min(4.0 * traits.full_load, budget / sample_block);
    auto count = static_cast<std::size_t>(std::max({budget / work_.samples.count, ample, static_cast<double>(load)}));
    // The callers take fewer toward the end, so that they all finish together.
    if (callers_ > 1) count = std::min(count, std::max(left / (2 * callers_), least));
    if (count + least > left) count = left;
    taken_ += count;
    return work_.tiles.subspan(taken_ - count, count);
  }

  /// Returns as many of the samples from `first` on as the budget allows for so many tiles, up to a block's edge.
  [[nodiscard]] SampleRange take_samples(std::uint32_t first, std::size_t tiles, const Device::Traits& traits,
                                         double budget) const {
    const std::uint32_t end = work_.samples.first + work_.samples.count;
    const std::size_t least = divide_up(least_load(traits, budget), tiles);
    const auto affordable = std::llround(budget / static_cast<double>(tiles * sample_block));
    const std::size_t cut = (first / sample_block + std::max<std::size_t>(least, affordable)) * sample_block;
    const bool fills_another = cut + (least - 1) * sample_block < end;
    return {first, (fills_another && work_.pass == Pass::color ? static_cast<std::uint32_t>(cut) : end) - first};
  }

  /// Runs one task after another on the tiles, and corrects the budget by their times. Returns the sample reached.
  std::uint32_t trace_tiles(Device& device, TraceJob job, std::span<const std::uint32_t> tiles, double& budget) {
    std::uint32_t first = work_.samples.first;
    do {
      const ScopedTimer timer("task");
      job.samples = take_samples(first, tiles.size(), device.traits(), budget);
      job.overwrite = first == 0;
      rays_ += device.trace(job, tiles);
      first += job.samples.count;

      const auto size = static_cast<double>(tiles.size() * job.samples.count);
      const double seen = size * task_seconds / timer.seconds();
      // A task far below the budget may not have filled the device, and a short one may have been lucky.
      if (size > budget / 2 || seen > budget) budget = std::max(std::min(seen, 8 * size), std::min(seen, budget));
      const std::scoped_lock lock(mutex_);
      if (watch_ && !watch_(tiles.size() * job.samples.count)) stop();
    } while (first < work_.samples.first + work_.samples.count && !stopped_);
    return first;
  }

  const TraceSettings& settings_;
  Work work_;
  RenderBuffers& buffers_;
  std::size_t callers_;
  const Scheduler::Watch& watch_;
  std::mutex mutex_;
  std::size_t taken_ = 0;
  std::atomic<bool> stopped_ = false;
  std::atomic<std::uint64_t> rays_ = 0;
};

}  // namespace

Scheduler::Scheduler(std::span<const DeviceScene> scenes) : scenes_(scenes) {
  for (const DeviceScene& scene : scenes) {
    for (int i = 0; i < scene.device().traits().callers; ++i) callers_.push_back({&scene});
  }
}

std::uint64_t Scheduler::run(const TraceSettings& settings, const Work& work, RenderBuffers& buffers,
                             const Watch& watch) {
  Round round(settings, work, buffers, callers_.size(), watch);
  const auto feed = [&](std::size_t index) {
    auto& [scene, budgets, scratch] = callers_[index];
    if (work.pass == Pass::aovs) return round.feed(*scene, budgets[1], scratch, &TraceJob::aovs, buffers.aovs);
    round.feed(*scene, budgets[0], scratch, &TraceJob::sums, buffers.sums);
  };
  run_together(callers_.size(), feed, [&] { round.stop(); });
  return round.rays();
}

}  // namespace cutrace
