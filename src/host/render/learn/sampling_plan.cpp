#include "host/render/learn/sampling_plan.h"

#include <algorithm>

#include "host/render/learn/caustic_training.h"
#include "host/render/learn/guide_training.h"

namespace cutrace {

SamplingPlan plan_sampling(Pilot& pilot, int spp) {
  DeviceScene& scene = pilot.scene();
  // A smaller render could not earn back the pilot's time. It must still get the light that it would otherwise lack.
  const bool is_long = spp >= 64 && pilot.all_pixels() >= 4096;
  if (pilot.max_bounces() < 2 || !(is_long || has_point_caustics(scene.view()))) return {};
  SamplingPlan plan;
  PilotSummary summary = pilot.trace(std::clamp<std::size_t>(pilot.all_pixels() / 8, 1024, 1 << 15));
  plan.caustics = train_caustics(pilot, summary);
  // So few paths can miss rare light altogether, but light paths then show that it is there.
  const bool rare_light = plan.caustics.camera_variance > 5;
  if (is_long && (rare_light || needs_guide(pilot, summary))) {
    scene.set_caustics({});
    plan.guide = train_guide(pilot, std::clamp<std::size_t>(pilot.all_pixels() / 4, 4096, 16384), rare_light, summary);
    if (plan.caustics.light_paths > 0) plan.caustics = train_caustics(pilot, summary);
  }
  return plan;
}

}  // namespace cutrace
