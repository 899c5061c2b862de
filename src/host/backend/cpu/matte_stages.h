// The stages that do for a batch what device/kernel/matte.h does for one path.
#pragma once

#include "device/kernel/matte.h"
#include "host/backend/cpu/batch.h"
#include "host/backend/cpu/ray_trace.h"

namespace cutrace::cpu {

/// Ends the traced paths that see the background through glass.
inline CUTRACE_STAGE void end_at_background(CUTRACE_STAGE_INPUTS) {
  Paths& paths = batch.paths;
  for_lanes(range, [&](Lane lane) { batch.keys.set(lane, paths.hits[lane].distance >= far_away ? 1 : 0); });
  batch.chosen.select(batch.keys, range, 1);
  for (const uint32_t lane : batch.chosen) {
    if (batch.mattes[paths.samples[lane]].leave_scene(paths.states[lane])) paths.hits.set(lane, no_hit(0));
  }
}

/// The paths have bounced, and the light of their shadow rays has yet to be added. Those rays are traced only for the
/// lanes before `lit_end`.
inline CUTRACE_STAGE void follow_mattes(CUTRACE_STAGE_INPUTS, int view, int lit_end, RayTrace& trace) {
  const uint32_t wanted = matte_traits(scene, settings);
  const Soa<uint32_t>& traits = batch.grouped.materials.part(&HitMaterial::traits);
  batch.chosen.select(traits, range, wanted);
  for (const uint32_t lane : batch.chosen) {
    const PathState arrived = batch.grouped.states[lane];
    if (!arrived.alive()) continue;
    const uint32_t sample = batch.grouped.samples[lane];
    MattePath& matte = batch.mattes[sample];
    PathState path = batch.paths.states[lane];
    if (!matte.bounce(traits[lane] & wanted, batch.surfaces[lane], arrived, path, batch.sums[sample])) continue;
    const ShadowRay shadow = static_cast<int>(lane) < lit_end ? batch.shadows[lane] : ShadowRay{};
    matte.unshadowed =
        find_unshadowed_light(scene, settings, view, path, shadow, batch.shadow_hits[lane].found(), trace);
    if (!path.alive()) batch.paths.set(lane, path, sample);
  }
}

}  // namespace cutrace::cpu
