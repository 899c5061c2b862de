// The stages that do for a batch what device/volume/passage.h does for one path. The first flight of each ray is in
// vector loops. Only the rays that meet a boundary go on one at a time.
#pragma once

#include "host/backend/cpu/batch.h"
#include "host/backend/cpu/ray_trace.h"

namespace cutrace::cpu {

/// Gives each path its medium, and ends its ray where it scatters. The medium's index is its material until it hits.
template <bool Lamps>
CUTRACE_STAGE void start_flights(CUTRACE_STAGE_INPUTS) {
  Paths& paths = batch.paths;
  for_each_lane(range, [&](Lane lane) {
    const uint32_t index = batch.volumes[paths.samples[lane]].interior.medium_index(scene);
    paths.materials.part(&HitMaterial::index).set(lane, index);
    batch.media.set(lane, scene.volumes.media[index]);
  });
  if (!scene.volumes.scatter) return;
  for_lanes(range, [&](Lane lane) {
    const PathState path = paths.states[lane];
    paths.hits.part(&Hit::distance)
        .set(lane, Flight<Lamps>(scene, settings, batch.media[lane], path).sample(), path.alive());
  });
}

/// Weighs the traced paths for their flights, and marks those that `finish_flights` must look at.
template <bool Lamps>
CUTRACE_STAGE void weigh_flights(CUTRACE_STAGE_INPUTS) {
  Paths& paths = batch.paths;
  for_lanes(range, [&](Lane lane) {
    const PathState path = paths.states[lane];
    const Hit hit = paths.hits[lane];
    const vec3 weight =
        Flight<Lamps>(scene, settings, batch.media[lane], path).weight(hit.distance, ends_in_medium(hit));
    paths.states.part(&PathState::throughput).set(lane, path.throughput * weight);
    const uint32_t traits = hit.found() ? scene.materials[material_of<feature::instances>(scene, hit)].traits : 0;
    batch.keys.set(lane, traits & passed_traits(path));
  });
  for_each_lane(range, [&](Lane lane) {
    const bool skipped = batch.volumes[paths.samples[lane]].skipped > 0 && paths.hits[lane].distance > 0;
    batch.keys.set(lane, 1, skipped);
  });
}

inline void finish_flights(CUTRACE_STAGE_INPUTS, RayTrace& trace) {
  Paths& paths = batch.paths;
  batch.chosen.select(batch.keys, range, ~0U);
  for (const uint32_t lane : batch.chosen) {
    PathState path = paths.states[lane];
    VolumeState& volume = batch.volumes[paths.samples[lane]];
    vec3 gain(0);
    paths.hits.set(lane, pass_surfaces(scene, scene.lighting, settings, path, volume, paths.hits[lane], &gain, trace));
    paths.states.set(lane, path);
    paths.materials.part(&HitMaterial::index).set(lane, volume.interior.medium_index(scene));
    batch.sums[paths.samples[lane]] += vec4(gain, 0);
  }
}

inline CUTRACE_STAGE void find_medium_points(CUTRACE_STAGE_INPUTS) {
  for_lanes(range, [&](Lane lane) {
    batch.surfaces.set(lane, make_medium_point(batch.grouped.rays()[lane], batch.grouped.hits[lane].distance));
  });
}

inline CUTRACE_STAGE void scale_indices(CUTRACE_STAGE_INPUTS) {
  batch.chosen.select(batch.grouped.materials.part(&HitMaterial::traits), range, trait::boundary);
  for (const uint32_t lane : batch.chosen)
    batch.surfaces.part(&Surface::eta_scale).set(lane, batch.volumes[batch.grouped.samples[lane]].crossing.eta_scale);
}

/// Adds the light of the traced shadow rays. One is traced again, surface by surface, if what it hit may let it pass.
inline void add_transmitted_light(CUTRACE_STAGE_INPUTS, RayTrace& trace) {
  for_lanes(range, [&](Lane lane) {
    const Hit hit = batch.shadow_hits[lane];
    const uint32_t traits = hit.found() ? scene.materials[material_of<feature::instances>(scene, hit)].traits : 0;
    const bool may_arrive = !hit.found() || (traits & (trait::passable | trait::cut_out)) != 0;
    batch.keys.set(lane, may_arrive && batch.shadows[lane].t_max > 0 ? 1 : 0);
  });
  batch.chosen.select(batch.keys, range, 1);
  for (const uint32_t lane : batch.chosen) {
    const ShadowRay ray = batch.shadows[lane];
    VolumeShadow shadow =
        make_volume_shadow(scene, settings, batch.grouped.materials[lane].traits, batch.surfaces[lane],
                           batch.grouped.states[lane], batch.volumes[batch.grouped.samples[lane]], ray);
    batch.add_light(
        lane, ray.light * (batch.shadow_hits[lane].found() ? trace_transmittance(scene, shadow, trace)
                                                           : medium_transmittance(scene, shadow.interior, ray.t_max)));
  }
}

inline CUTRACE_STAGE void leave_surfaces(CUTRACE_STAGE_INPUTS) {
  batch.chosen.select(batch.grouped.materials.part(&HitMaterial::traits), range, trait::boundary);
  for (const uint32_t lane : batch.chosen) {
    PathState path = batch.paths.states[lane];
    if (!path.alive()) continue;
    leave_surface(scene, batch.grouped.materials[lane].traits, batch.surfaces[lane], batch.grouped.states[lane],
                  batch.grouped.hits[lane].distance, path, batch.volumes[batch.grouped.samples[lane]]);
    batch.paths.states.set(lane, path);
  }
}

}  // namespace cutrace::cpu
