// How a job is cut into launches, on a GPU and in its emulation.
#pragma once

#include <algorithm>

#include "device/path/launch.h"
#include "host/backend/device.h"

namespace cutrace {

/// The most results that a launch of the job has, if it has at most `max_tasks`.
inline std::size_t result_count(const TraceJob& job, std::size_t tiles, std::uint32_t max_tasks) {
  if (job.aovs != nullptr) return 0;
  return std::min(tiles * tile_pixels * job.samples.count, std::size_t{max_tasks} * sample_block);
}

/// Calls `trace_paths(launch, accumulate)` or `trace_aovs(launch, output)` for each launch of at most `max_tasks`. A
/// path launch writes to `results`, and `accumulate` then adds those to the film.
template <class TracePaths, class TraceAovs>
void for_each_launch(const TraceJob& job, std::span<const std::uint32_t> tiles, std::uint32_t max_tasks,
                     const glm::vec4* results, const TracePaths& trace_paths, const TraceAovs& trace_aovs) {
  const std::uint32_t max_tiles = max_tasks / tile_pixels;
  for (std::size_t first = 0; first < tiles.size(); first += max_tiles) {
    const auto count = static_cast<std::uint32_t>(std::min<std::size_t>(max_tiles, tiles.size() - first));
    device::Launch launch{job.scene, job.settings, tiles.data() + first, count, job.samples};
    if (job.training != nullptr) launch.training = job.training + first * tile_pixels * sample_block;
    const std::size_t start = job.packed ? first * tile_pixels : 0;
    const std::uint32_t* slots = job.packed ? nullptr : launch.tiles;
    if (job.aovs != nullptr) {
      trace_aovs(launch, device::TileOutput<Aovs>{job.aovs + start, slots});
      continue;
    }
    const std::uint32_t max_samples = max_tiles / count * sample_block;
    for (std::uint32_t part = 0; part < job.samples.blocks(max_samples); ++part) {
      launch.samples = job.samples.block(part, max_samples);
      const bool overwrite = job.overwrite && part == 0;
      trace_paths(launch, device::Accumulate{count, launch.samples, results, {job.sums + start, slots}, overwrite});
    }
  }
}

}  // namespace cutrace
