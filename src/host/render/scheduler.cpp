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

/// What the callers share while they do one Work.
class Round {
 public:
  Round(const Work& work, std::size_t callers, const Scheduler::Watch& watch)
      : work_(work), callers_(callers), watch_(watch) {}

  /// The next tiles, or none at the end. They are few, so that the caches serve many samples of each.
  std::span<const std::uint32_t> take_tiles(const Device::Traits& traits, double budget) {
    const std::scoped_lock lock(mutex_);
    const std::size_t left = stopped_ ? 0 : work_.tiles.size() - taken_;
    const std::size_t least = divide_up(traits.full_load, divide_up(work_.samples.count, traits.sample_block));
    // With only a bare load of them, a CPU's threads would idle for a few percent of each piece while the last ends.
    const double ample = std::min(4.0 * traits.full_load, budget / traits.sample_block);
    auto count = static_cast<std::size_t>(std::max({budget / work_.samples.count, ample, 1.0 * traits.full_load}));
    // The shares shrink toward the end, so that all callers finish together.
    if (callers_ > 1) count = std::min(count, std::max(left / (2 * callers_), least));
    if (count + least > left) count = left;
    taken_ += count;
    return work_.tiles.subspan(taken_ - count, count);
  }

  /// Runs a piece, which returns its rays, and corrects the budget by the time that it took.
  template <class Task>
  void run(std::uint64_t tile_samples, double& budget, const Task& task) {
    const ScopedTimer timer("piece");
    rays_ += task();
    const auto size = static_cast<double>(tile_samples);
    const double seen = size * task_seconds / timer.seconds();
    // A piece far below the budget may not have filled the device, and a short one may have been lucky.
    if (size > budget / 2 || seen > budget) budget = std::max(std::min(seen, 8 * size), std::min(seen, budget));
    const std::scoped_lock lock(mutex_);
    if (watch_ && !watch_(tile_samples)) stop();
  }

  void stop() { stopped_ = true; }
  [[nodiscard]] bool stopped() const { return stopped_; }
  [[nodiscard]] std::uint64_t rays() const { return rays_; }

 private:
  Work work_;
  std::size_t callers_;
  const Scheduler::Watch& watch_;
  std::mutex mutex_;
  std::size_t taken_ = 0;
  std::atomic<bool> stopped_ = false;
  std::atomic<std::uint64_t> rays_ = 0;
};

/// As many of the samples from `first` to `end` as the budget allows for so many tiles, up to a block's edge.
SampleRange take_samples(std::uint32_t first, std::uint32_t end, std::size_t tiles, const Device::Traits& traits,
                         double budget) {
  const std::size_t least = divide_up(traits.full_load, tiles);
  const std::size_t blocks =
      std::max(least, static_cast<std::size_t>(std::round(budget / static_cast<double>(tiles * traits.sample_block))));
  const std::size_t cut = (first / traits.sample_block + blocks) * traits.sample_block;
  const bool fills_another = cut + (least - 1) * traits.sample_block < end;
  return {first, (fills_another ? static_cast<std::uint32_t>(cut) : end) - first};
}

}  // namespace

Scheduler::Scheduler(std::vector<Device*> devices) : devices_(std::move(devices)) {
  for (Device* device : devices_) callers_.insert(callers_.end(), device->traits().callers, Caller{device});
}

void Scheduler::load(const BakedScene& scene) {
  const ScopedTimer timer("upload");
  run_together(devices_.size(), [&](std::size_t i) { devices_[i]->load(scene); });
}

std::uint64_t Scheduler::trace(const TraceSettings& settings, const Work& work, Film& film, const Watch& watch) {
  if (work.samples.count == 0) return 0;
  Round round(work, callers_.size(), watch);
  const std::uint32_t end = work.samples.first + work.samples.count;
  const auto feed = [&](std::size_t index) {
    Device& device = *callers_[index].device;
    double& budget = callers_[index].color_budget;
    for (Work task; !(task.tiles = round.take_tiles(device.traits(), budget)).empty();) {
      for (std::uint32_t first = work.samples.first; first < end && !round.stopped(); first += task.samples.count) {
        task.samples = take_samples(first, end, task.tiles.size(), device.traits(), budget);
        round.run(task.tiles.size() * task.samples.count, budget, [&] { return device.trace(settings, task, film); });
      }
    }
  };
  run_together(callers_.size(), feed, [&] { round.stop(); });
  return round.rays();
}

std::uint64_t Scheduler::trace_aovs(const TraceSettings& settings, const Work& work, std::span<Aovs> results,
                                    const Watch& watch) {
  Round round(work, callers_.size(), watch);
  const auto feed = [&](std::size_t index) {
    Device& device = *callers_[index].device;
    double& budget = callers_[index].aov_budget;
    for (Work task = work; !(task.tiles = round.take_tiles(device.traits(), budget)).empty();) {
      const std::span<Aovs> part =
          results.subspan((task.tiles.data() - work.tiles.data()) * tile_pixels, task.tiles.size() * tile_pixels);
      round.run(task.tiles.size() * task.samples.count, budget,
                [&] { return device.trace_aovs(settings, task, part); });
    }
  };
  run_together(callers_.size(), feed, [&] { round.stop(); });
  return round.rays();
}

}  // namespace cutrace
