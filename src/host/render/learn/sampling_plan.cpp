#include "host/render/learn/sampling_plan.h"

#include <algorithm>
#include <cstdio>

#include "host/render/learn/caustic_training.h"
#include "host/render/learn/guide_training.h"

namespace cutrace {
namespace {

/// A shorter render could not earn back the pilot's time.
constexpr int least_spp = 32;
constexpr double least_paths = 1 << 20;

/// Where indirect light has less relative variance than this, guiding costs more than it gains.
constexpr double least_guided_variance = 0.3;

}  // namespace

SamplingPlan plan_sampling(DeviceScene& scene, const TraceSettings& settings, int views, int spp) {
  Pilot pilot(scene, settings, views);
  const bool is_long = spp >= least_spp && static_cast<double>(pilot.all_pixels()) * spp >= least_paths;
  if (settings.max_bounces == 0 || !(is_long || has_point_caustics(scene.view()))) return {};
  SamplingPlan plan;
  PilotSummary summary = pilot.trace(std::clamp<std::size_t>(pilot.all_pixels() / 16, 2048, 1 << 15));
  if (getenv("T_LOG"))
    printf("first: paths %zu var %.3f ind %.3f light %.3f bounces %.2f features %x\n", summary.paths, summary.variance,
           summary.indirect_variance, summary.indirect_light, summary.bounces, scene.view().features);
  if (is_long && summary.indirect_variance > (getenv("T_GATE") ? atof(getenv("T_GATE")) : least_guided_variance))
    plan.guide = train_guide(pilot, summary);
  plan.caustics = train_caustics(pilot, summary);
  plan.rays = pilot.rays();
  return plan;
}

}  // namespace cutrace
