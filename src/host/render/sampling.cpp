#include "host/render/sampling.h"

#include <algorithm>

#include "host/system/scoped_timer.h"

namespace cutrace {
namespace {

/// The tiles that lag furthest behind, and how far they can go together.
struct ActiveTiles {
  std::vector<std::uint32_t> tiles;
  std::uint32_t have = AdaptiveSampler::undecided;
  std::uint32_t end = AdaptiveSampler::undecided;
  std::uint64_t done = 0;     // Tile samples, over the whole film.
  std::uint64_t missing = 0;  // The same.
};

ActiveTiles find_active_tiles(const RenderBuffers& buffers, std::uint32_t spp) {
  const std::span<const std::uint32_t> samples = buffers.film.samples();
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
  const std::uint64_t longest = std::max<std::uint64_t>(256, blocks_to_fill * traits.sample_block);
  const std::uint64_t end = active.have + std::clamp<std::uint64_t>(active.have, 1, longest);
  const std::uint64_t edge = end / traits.sample_block * traits.sample_block;
  return static_cast<std::uint32_t>(edge > active.have ? edge : end);
}

/// Moves the results of some tiles, which lie side by side, to the tiles' own places, and empties those between.
void spread_aovs(std::span<const std::uint32_t> tiles, std::vector<Aovs>& aovs) {
  const auto start = [&](std::size_t tile) { return aovs.begin() + static_cast<std::ptrdiff_t>(tile * tile_pixels); };
  for (std::size_t left = tiles.size(), end = aovs.size() / tile_pixels; end > left; --end) {
    if (left > 0 && tiles[left - 1] == end - 1) {
      std::copy_n(start(--left), tile_pixels, start(end - 1));
    } else {
      std::fill_n(start(end - 1), tile_pixels, Aovs{});
    }
  }
}

}  // namespace

SamplingPlan sampling_plan(const FilmSettings& film, const RenderOptions& options) {
  const bool limited = options.time_limit > 0;
  return {.spp = static_cast<std::uint32_t>(film.spp),
          .noise = options.noise,
          .seconds = limited ? std::optional(options.time_limit) : std::nullopt,
          .progressive = limited,
          .progress = options.progress};
}

Sampled sample_color(Scheduler& scheduler, const TraceSettings& settings, const SamplingPlan& plan,
                     RenderBuffers& buffers) {
  const ScopedTimer timer("sample");
  Sampled sampled;
  double traced = 0;  // Tile samples.
  while (!sampled.stopped) {
    ActiveTiles active = find_active_tiles(buffers, plan.spp);
    const auto out_of_time = [&] { return plan.seconds && active.have > 0 && timer.seconds() >= *plan.seconds; };
    if (active.tiles.empty() || out_of_time()) break;
    if (plan.noise > 0 && active.have == buffers.adaptive.next_check) {
      buffers.adaptive.read(buffers.film, plan.noise);
      continue;
    }
    if (plan.noise > 0) active.end = std::min(active.end, buffers.adaptive.next_check);
    if (plan.progressive) active.end = std::min(active.end, progressive_end(active, scheduler.traits()));
    SampleRange range{active.have, active.end - active.have};
    if (plan.seconds && traced > 0) {
      // Only as many as there is time to give every tile.
      const double fit = (*plan.seconds / timer.seconds() - 1) * traced / static_cast<double>(active.tiles.size());
      range.count = static_cast<std::uint32_t>(std::clamp<double>(fit, 1, range.count));
    }
    const auto total = static_cast<double>(active.done + active.missing);
    const auto watch = [&](std::uint64_t tile_samples) {
      traced += static_cast<double>(tile_samples);
      active.done += tile_samples;
      double share = static_cast<double>(active.done) / total;
      if (plan.seconds) share = std::clamp(timer.seconds() / std::max(*plan.seconds, 1e-9), share, 1.0);
      if (plan.progress && !plan.progress(share)) sampled.stopped = true;
      return !sampled.stopped && !out_of_time();
    };
    sampled.rays += scheduler.trace(settings, {active.tiles, range}, buffers.film, watch);
  }
  return sampled;
}

Sampled sample_aovs(Scheduler& scheduler, const TraceSettings& settings, const RenderOptions& options,
                    RenderBuffers& buffers) {
  Sampled sampled;
  if (buffers.aovs.empty()) return sampled;
  const ScopedTimer timer("sample AOVs");
  const bool averaged = options.aovs.normal || options.aovs.albedo || options.denoise;
  const std::uint32_t count = std::clamp(std::ranges::max(buffers.film.samples()), 1U, averaged ? 64U : 1U);
  std::vector<std::uint32_t> tiles = buffers.order;
  std::ranges::sort(tiles);
  sampled.rays = scheduler.trace_aovs(settings, {tiles, {0, count}}, buffers.aovs, [&](std::uint64_t) {
    if (options.progress && !options.progress(1)) sampled.stopped = true;
    return !sampled.stopped;
  });
  spread_aovs(tiles, buffers.aovs);
  return sampled;
}

Sampled expose(Scheduler& scheduler, const TraceSettings& settings, const FilmSettings& film,
               const RenderOptions& options, RenderBuffers& buffers) {
  buffers.clear();
  const Sampled color = sample_color(scheduler, settings, sampling_plan(film, options), buffers);
  if (color.stopped) return color;
  const Sampled aovs = sample_aovs(scheduler, settings, options, buffers);
  return {color.rays + aovs.rays, aovs.stopped};
}

}  // namespace cutrace
