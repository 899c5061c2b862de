#include "host/render/sampling.h"

#include <algorithm>

#include "device/path/matte_path.h"
#include "host/system/scoped_timer.h"

namespace cutrace {
namespace {

/// The tiles with the fewest samples of those that need more. They `have` so many, and can go on together to `end`.
struct ActiveTiles {
  std::vector<std::uint32_t> tiles;
  std::uint32_t have = AdaptiveSampler::undecided;
  std::uint32_t end = AdaptiveSampler::undecided;
  std::uint64_t done = 0;  // This and the next count tiles times samples, over the whole film.
  std::uint64_t missing = 0;
};

ActiveTiles find_active_tiles(const RenderBuffers& buffers, std::uint32_t spp) {
  const std::span<const std::uint32_t> samples = buffers.samples;
  const std::vector<std::uint32_t>& goals = buffers.adaptive.goals;
  const auto goal = [&](std::uint32_t tile) { return goals.empty() ? spp : std::min(spp, goals[tile]); };
  ActiveTiles active;
  for (const std::uint32_t tile : buffers.order) {
    active.done += samples[tile];
    if (samples[tile] >= goal(tile)) continue;
    active.missing += goal(tile) - samples[tile];
    active.have = std::min(active.have, samples[tile]);
  }
  active.tiles.reserve(samples.size());
  for (const std::uint32_t tile : buffers.order) {
    if (samples[tile] >= goal(tile)) continue;
    const bool lags = samples[tile] == active.have;
    if (lags) active.tiles.push_back(tile);
    active.end = std::min(active.end, lags ? goal(tile) : samples[tile]);
  }
  return active;
}

/// Doubles the samples, up to rounds of a few hundred, where the caches have nothing more to gain.
std::uint32_t progressive_end(const ActiveTiles& active, const Device::Traits& traits) {
  const std::uint64_t blocks_to_fill = std::uint64_t{16} * traits.full_load / active.tiles.size();
  const std::uint64_t longest = std::max<std::uint64_t>(256, blocks_to_fill * sample_block);
  const std::uint64_t end = active.have + std::clamp<std::uint64_t>(active.have, 1, longest);
  const std::uint64_t edge = end / sample_block * sample_block;
  return static_cast<std::uint32_t>(edge > active.have ? edge : end);
}

}  // namespace

Sampled sample_color(Scheduler& scheduler, const TraceSettings& settings, const LearnedCaustics& caustics,
                     const RenderGoal& goal, RenderBuffers& buffers) {
  const ScopedTimer timer("sample");
  Sampled sampled;
  AdaptiveSampler& adaptive = buffers.adaptive;
  double traced = 0;  // In tiles times samples.
  while (!sampled.stopped) {
    ActiveTiles active = find_active_tiles(buffers, std::max(goal.spp, 0));
    const auto out_of_time = [&] { return goal.seconds && active.have > 0 && timer.seconds() >= *goal.seconds; };
    if (active.tiles.empty() || out_of_time()) break;
    if (adaptive.level > 0 && active.have == adaptive.next_check) {
      buffers.check_noise(device::matte_traits(scheduler.scenes().front().view(), settings) != 0);
      continue;
    }
    if (adaptive.level > 0) active.end = std::min(active.end, adaptive.next_check);
    if (goal.progressive || goal.seconds)
      active.end = std::min(active.end, progressive_end(active, scheduler.traits()));
    SampleRange range{active.have, active.end - active.have};
    if (goal.seconds && traced > 0) {
      // The round has only as many samples as there is time to give every tile.
      const double fit = (*goal.seconds / timer.seconds() - 1) * traced / static_cast<double>(active.tiles.size());
      range.count = static_cast<std::uint32_t>(std::clamp<double>(fit, 1, range.count));
    }
    const auto total = static_cast<double>(active.done + active.missing);
    const auto watch = [&](std::uint64_t tile_samples) {
      traced += static_cast<double>(tile_samples);
      active.done += tile_samples;
      double fraction = static_cast<double>(active.done) / total;
      if (goal.seconds) fraction = std::clamp(timer.seconds() / std::max(*goal.seconds, 1e-9), fraction, 1.0);
      if (goal.progress && !goal.progress(fraction)) sampled.stopped = true;
      return !sampled.stopped && !out_of_time();
    };
    // Light paths serve all tiles at once, so they keep pace with the mean of the tiles' samples.
    const std::uint64_t reached = active.done + active.tiles.size() * range.count;
    const auto mean = static_cast<std::uint32_t>((reached + buffers.order.size() - 1) / buffers.order.size());
    sampled.rays += buffers.splats.trace(scheduler.scenes(), settings, caustics, mean, [&] { return watch(0); });
    if (sampled.stopped) break;
    sampled.rays += scheduler.run(settings, {Pass::color, active.tiles, range}, buffers, watch);
  }
  return sampled;
}

Sampled sample_aovs(Scheduler& scheduler, const TraceSettings& settings, const RenderGoal& goal,
                    std::uint32_t min_samples, std::uint32_t max_samples, RenderBuffers& buffers) {
  Sampled sampled;
  if (buffers.aovs == nullptr) return sampled;
  const std::uint32_t count = std::clamp(std::ranges::max(buffers.samples), min_samples, max_samples);
  if (count == buffers.aov_samples) return sampled;
  const ScopedTimer timer("sample AOVs");
  sampled.rays = scheduler.run(settings, {Pass::aovs, buffers.order, {0, count}}, buffers, [&](std::uint64_t) {
    if (goal.progress && !goal.progress(1)) sampled.stopped = true;
    return !sampled.stopped;
  });
  if (!sampled.stopped) buffers.aov_samples = count;
  return sampled;
}

}  // namespace cutrace
