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
inline CUTRACE_STAGE void follow_mattes(CUTRACE_STAGE_INPUTS, int lit_end, RayTrace& trace) {
  const uint32_t wanted = matte_traits(scene, settings);
  const Soa<uint32_t>& traits = batch.grouped.materials.part(&HitMaterial::traits);
  batch.chosen.select(traits, range, wanted);
  for (const uint32_t lane : batch.chosen) {
    const PathState arrived = batch.grouped.states[lane];
    if (!arrived.alive()) continue;
    const uint32_t sample = batch.grouped.samples[lane];
    MattePath& matte = batch.mattes[sample];
    const bool caught = matte.bounce(traits[lane] & wanted, batch.surfaces[lane], arrived, batch.paths.states[lane],
                                     batch.sums[sample]);
    if (caught && static_cast<int>(lane) < lit_end)
      matte.unshadowed = unshadowed_light_sample(scene, batch.shadows[lane], batch.shadow_hits[lane].found(), trace);
  }
}

/// The paths have been traced. Most rays from a catcher leave the scene, and so find by themselves what they would find
/// with no shadows. Only the others are traced again.
inline CUTRACE_STAGE void leave_catchers(CUTRACE_STAGE_INPUTS, int view, RayTrace& trace) {
  Paths& paths = batch.paths;
  for (int lane = range.begin; lane < range.end; ++lane) {
    const uint32_t sample = paths.samples[lane];
    MattePath& matte = batch.mattes[sample];
    if (!matte.leaves_catcher(paths.states[lane])) continue;
    matte.unblocked = paths.hits[lane].distance >= far_away && !has<feature::all>(scene, feature::volumes);
    if (matte.unblocked) {
      matte.unshadowed -= mean(vec3(batch.sums[sample]));
      continue;
    }
    PathState path = paths.states[lane];
    matte.unshadowed += unshadowed_bsdf_sample(scene, settings, view, path, trace);
    if (!path.alive()) paths.set(lane, path, sample);
  }
}

}  // namespace cutrace::cpu
