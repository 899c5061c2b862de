// The stages for guiding, for the MIS weights against light paths, and for a pilot's notes.
#pragma once

#include "host/backend/cpu/batch.h"

namespace cutrace::cpu {

inline CUTRACE_STAGE void fetch_guide_cells(CUTRACE_STAGE_INPUTS) {
  for_lanes(range, [&](Lane lane) { batch.keys.set(lane, find_guide_cell(scene.guide, batch.surfaces[lane])); });
  batch.guide_cells.gather(range, [&](Lane lane) { return &scene.guide.cells[batch.keys[lane]]; });
}

/// Calls `visit` with the lane and the sample of each grouped path, and leaves out the padding.
template <class Visit>
CUTRACE_FN void for_grouped_paths(const Batch& batch, Range range, const Visit& visit) {
  for_each_lane(range, [&](Lane lane) {
    if (batch.grouped.states[lane].alive()) CUTRACE_INLINED visit(lane, batch.grouped.samples[lane]);
  });
}

template <Features F>
CUTRACE_STAGE void start_caustics(CUTRACE_STAGE_INPUTS, int view) {
  for_lanes(range, [&](Lane lane) {
    const float density =
        first_camera_density<F>(scene, settings, view, batch.grouped.materials[lane].traits, batch.surfaces[lane],
                                batch.grouped.rays()[lane], batch.paths.states[lane]);
    batch.keys.set(lane, as_bits(density));
  });
  for_grouped_paths(batch, range, [&](Lane lane, uint32_t sample) {
    batch.camera_densities[sample] = {as_float(batch.keys[lane]), 1};
  });
}

inline CUTRACE_STAGE void follow_caustics(CUTRACE_STAGE_INPUTS) {
  batch.chosen.select(batch.grouped.materials.part(&HitMaterial::traits), range, trait::caster);
  for (const uint32_t lane : batch.chosen) {
    CameraDensity& density = batch.camera_densities[batch.grouped.samples[lane]];
    PathState path = batch.paths.states[lane];
    if (!path.alive() || density.bounces != path.bounces - 1 || density.value == 0) continue;
    density = {follow_caustic(scene, scene.lighting, batch.grouped.materials[lane].traits, batch.grouped.hits[lane],
                              batch.surfaces[lane], batch.grouped.rays()[lane], density.value, path),
               path.bounces};
    batch.paths.states.part(&PathState::previous).set(lane, path.previous);
  }
}

/// The rays have been traced, but have gained nothing yet from what they hit.
inline CUTRACE_STAGE void log_rays(CUTRACE_STAGE_INPUTS) {
  for_each_lane(range, [&](Lane lane) {
    const uint32_t sample = batch.paths.samples[lane];
    const float distance = batch.paths.hits[lane].distance;
    if (distance > 0) batch.logs[sample].add_ray(batch.paths.states[lane], distance, batch.sums[sample]);
  });
}

inline CUTRACE_STAGE void log_vertices(CUTRACE_STAGE_INPUTS) {
  for_grouped_paths(batch, range, [&](Lane lane, uint32_t sample) {
    batch.logs[sample].add_vertex(batch.surfaces[lane], batch.grouped.states[lane], batch.paths.states[lane]);
  });
}

}  // namespace cutrace::cpu
