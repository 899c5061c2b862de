// Which tiles get which samples, round after round.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "cutrace/render.h"
#include "host/render/render_buffers.h"
#include "host/render/scheduler.h"

namespace cutrace {

struct SamplingPlan {
  std::uint32_t spp = 0;
  double noise = 0;
  std::optional<double> seconds;  ///< The time limit. Every pixel gets a sample, however short it is.
  bool progressive = false;       ///< Rounds of 1, 1, 2, 4... samples, so that the picture is even at any moment.
  std::function<bool(double share)> progress;  ///< Returns false to stop.
};

SamplingPlan sampling_plan(const FilmSettings& film, const RenderOptions& options);

struct Sampled {
  std::uint64_t rays = 0;
  bool stopped = false;  ///< By `progress`. Another call goes on from there.
};

/// Adds what the negative still lacks of the plan, from the scene that the scheduler has loaded.
Sampled sample_color(Scheduler& scheduler, const TraceSettings& settings, const SamplingPlan& plan,
                     RenderBuffers& buffers);

/// Fills the negative's AOVs, if it has any, from the camera rays of its first samples.
Sampled sample_aovs(Scheduler& scheduler, const TraceSettings& settings, const RenderOptions& options,
                    RenderBuffers& buffers);

/// Both, for a new picture.
Sampled expose(Scheduler& scheduler, const TraceSettings& settings, const FilmSettings& film,
               const RenderOptions& options, RenderBuffers& buffers);

}  // namespace cutrace
