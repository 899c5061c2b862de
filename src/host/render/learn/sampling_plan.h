#pragma once

#include "host/render/learn/pilot.h"

namespace cutrace {

/// How a render samples, beyond plain path tracing. It is a function of the scene, the cameras and the settings.
struct SamplingPlan {
  LearnedGuide guide;
  LearnedCaustics caustics;
};

/// `spp` is how many samples the render may take. The pilot's scene is left with whatever was tried last.
SamplingPlan plan_sampling(Pilot& pilot, int spp);

}  // namespace cutrace
