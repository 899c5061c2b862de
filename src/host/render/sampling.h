// Decides which tiles get which samples, round after round.
#pragma once

#include "host/render/scheduler.h"

namespace cutrace {

struct Sampled {
  std::uint64_t rays = 0;
  bool stopped = false;  ///< The goal's `progress` stopped it. Another call goes on from there.
};

/// Adds the samples that the buffers still lack of the goal, with their light paths.
Sampled sample_color(Scheduler& scheduler, const TraceSettings& settings, const LearnedCaustics& caustics,
                     const RenderGoal& goal, RenderBuffers& buffers);

/// Fills the buffers' AOVs, if they have any, from the camera rays of as many samples as the colour has, within limits.
Sampled sample_aovs(Scheduler& scheduler, const TraceSettings& settings, const RenderGoal& goal,
                    std::uint32_t min_samples, std::uint32_t max_samples, RenderBuffers& buffers);

}  // namespace cutrace
