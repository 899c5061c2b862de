#pragma once

#include "host/render/device_scene.h"

namespace cutrace {

/// How a render samples, beyond plain path tracing. It is a function of the scene, the cameras and the settings.
struct SamplingPlan {
  LearnedGuide guide;
  LearnedCaustics caustics;
  std::vector<float> tile_rates;  ///< Empty, or the factor for the samples of each tile.
  std::uint64_t rays = 0;         ///< Those that the pilot has traced.
};

/// What the pilot must know of the render, beside its settings.
struct PlanRequest {
  int views;       ///< It counts all of the scene's cameras.
  int spp;         ///< How many samples the render may take.
  bool may_split;  ///< Nothing else decides the samples of its tiles.
};

/// Runs a pilot on the scene, which is left with whatever it tried last.
SamplingPlan plan_sampling(DeviceScene& scene, const TraceSettings& settings, const PlanRequest& request);

}  // namespace cutrace
