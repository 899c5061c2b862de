#pragma once

#include "host/render/device_scene.h"

namespace cutrace {

/// How a render samples, beyond plain path tracing. It is a function of the scene, the cameras and the settings.
struct SamplingPlan {
  LearnedGuide guide;
  LearnedCaustics caustics;
  std::uint64_t rays = 0;  ///< Those that the pilot has traced.
};

/// Runs a pilot on the scene, which is left with whatever it tried last. `views` counts all of the scene's cameras,
/// and `spp` is how many samples the render expects to take.
SamplingPlan plan_sampling(DeviceScene& scene, const TraceSettings& settings, int views, int spp);

}  // namespace cutrace
