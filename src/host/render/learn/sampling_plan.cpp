#include "host/render/learn/sampling_plan.h"

#include <algorithm>
#include <cstdio>

#include "host/render/learn/caustic_training.h"
#include "host/render/learn/guide_training.h"
#include "host/render/learn/splitting.h"

namespace cutrace {
namespace {

/// A smaller render could not earn back the pilot's time.
constexpr int least_spp = 64;
constexpr std::size_t least_pixels = 4096;

/// Where indirect light has less relative variance than this, guiding costs more than it gains.
constexpr double least_guided_variance = 0.3;

}  // namespace

SamplingPlan plan_sampling(DeviceScene& scene, const TraceSettings& settings, const PlanRequest& request) {
  Pilot pilot(scene, settings, request.views);
  const bool is_long = request.spp >= least_spp && pilot.all_pixels() >= least_pixels;
  if (settings.max_bounces == 0 || !(is_long || has_point_caustics(scene.view()))) return {};
  SamplingPlan plan;
  const bool may_split = is_long && request.may_split && request.views == 1;
  PilotSummary summary = pilot.trace(std::clamp<std::size_t>(
      pilot.all_pixels() * (may_split ? (getenv("T_TILE") ? atof(getenv("T_TILE")) : 1) : 1. / 16), 1024, 1 << 18));
  if (getenv("T_LOG"))
    printf("first: paths %zu var %.3f ind %.3f bounces %.2f features %x\n", summary.paths, summary.variance,
           summary.indirect_variance, summary.bounces, scene.view().features);
  plan.caustics = train_caustics(pilot, summary);
  if (is_long && summary.indirect_variance + plan.caustics.light_paths >
                     (getenv("T_GATE") ? atof(getenv("T_GATE")) : least_guided_variance)) {
    if (getenv("T_MIS"))
      scene.set_caustics(plan.caustics);
    else
      scene.set_caustics({});
    plan.guide = train_guide(pilot, summary);
    plan.caustics = train_caustics(pilot, summary);
  }
  scene.set_caustics(plan.caustics);
  if (may_split && plan.caustics.light_paths > 0)
    summary = pilot.trace(std::min<std::size_t>(2 * pilot.pixels(), 1 << 18));
  if (may_split) plan.tile_rates = choose_tile_rates(pilot.layout(), summary.picture);
  plan.rays = pilot.rays();
  return plan;
}

}  // namespace cutrace
