// The stages that do for a batch what `sample_direct_light` does for one path, apart from the sky's.
#pragma once

#include "host/backend/cpu/batch.h"

namespace cutrace::cpu {

template <BsdfType Type>
CUTRACE_STAGE void find_receiver_normals(CUTRACE_STAGE_INPUTS) {
  for_lanes(range, [&](Lane lane) {
    const vec3 wo = -batch.grouped.rays()[lane].direction;
    batch.direct.part(&DirectLight::receiver_normal)
        .set(lane, receiver_normal(Type, batch.material(scene, lane), batch.surfaces[lane], wo));
  });
}

template <int Width>
CUTRACE_STAGE void pick_lights(CUTRACE_STAGE_INPUTS) {
  const LightNode root = scene.lighting.nodes[scene.lighting.root];
  for_lanes_interleaved(range, [&](Lane lane) {
    batch.direct.set(lane, pick_at_root<Width>(root, batch.grouped.states[lane], batch.receiver(lane)));
  });
}

/// Takes all picks down one level of the light tree at a time, so that the loads of different paths overlap.
inline CUTRACE_STAGE void descend_to_lights(CUTRACE_STAGE_INPUTS) {
  Soa<LightTreeSample>& picks = batch.direct.part(&DirectLight::pick);
  for_lanes(range, [&](Lane lane) { batch.keys.set(lane, picks[lane].at_light() ? 0 : 1); });
  do {
    batch.chosen.select(picks.part(&LightTreeSample::child), range, LightNode::inner_bit);
    for (const uint32_t lane : batch.chosen)
      picks.set(lane, descend_light_tree(scene.lighting, picks[lane], batch.receiver(lane)));
  } while (batch.chosen.count > 0);
  for_lanes(range, [&](Lane lane) {
    picks.part(&LightTreeSample::u).set(lane, number_after_descent(batch.grouped.states[lane]), batch.keys[lane] != 0);
  });
}

/// Copies each path's light into columns. With one light in the scene, only its kind is needed there.
inline CUTRACE_STAGE void fetch_lights(CUTRACE_STAGE_INPUTS, bool lone) {
  Soa<Light>& lights = batch.picked_lights;
  if (lone) return for_lanes(range, [&](Lane lane) { lights.part(&Light::kind).set(lane, scene.lighting.kinds); });
  lights.gather(range, [&](Lane lane) { return &scene.lighting.lights[batch.direct[lane].pick.child]; });
}

/// Samples those of the picked lights that have the shape. `Lone` says that the scene has only one light.
template <uint32_t Shape, bool Lone>
CUTRACE_STAGE void sample_plain_lights(CUTRACE_STAGE_INPUTS) {
  const Light first = scene.lighting.lights[0];
  for_lanes_interleaved(range, [&](Lane lane) {
    const Light light = Lone ? first : batch.picked_lights[lane];
    const LightSample sample = sample_plain_light<Shape>(light, batch.surfaces[lane].origin, batch.direct[lane].uv());
    batch.light_samples().set(lane, sample, Lone || (light.kind & Shape) != 0);
  });
}

inline CUTRACE_STAGE void sample_special_lights(CUTRACE_STAGE_INPUTS) {
  batch.chosen.select(batch.picked_lights.part(&Light::kind), range, special_light_kinds);
  for (const uint32_t lane : batch.chosen) {
    const LightSample sample =
        sample_special_light<feature::all>(scene, batch.picked_lights[lane], batch.surfaces[lane].origin,
                                           batch.grouped.rays()[lane].time, batch.direct[lane].uv());
    batch.light_samples().set(lane, sample);
  }
}

/// Adds what a traced path gains from one shadowless light. The paths are not grouped yet, since that drops some.
template <Features F>
CUTRACE_FN void add_crossing(const SceneView& scene, const TraceSettings& settings, Batch& batch, Lane lane,
                             const Light& light) {
  const Paths& paths = batch.paths;
  const PathState path = paths.states[lane];
  const uint32_t sample = paths.samples[lane];
  const float t_max = paths.hits[lane].distance;
  batch.sums[sample] +=
      vec4(has<feature::all>(scene, feature::volumes)
               ? crossing_in_medium(scene, scene.lighting, settings, path, batch.volumes[sample], light, t_max)
               : crossing_contribution<F>(scene, scene.lighting, settings, path, light, t_max),
           0);
}

/// A vector loop finds the rays that cross the light, which are seldom many.
template <uint32_t Shape>
CUTRACE_STAGE void add_crossed_light(CUTRACE_STAGE_INPUTS, const Light& source) {
  const Light light = source;  // NOLINT(performance-unnecessary-copy-initialization): no store can alias a copy
  for_lanes(range, [&](Lane lane) {
    const AreaSample point =
        cross_light<0, Shape>(scene, light, batch.paths.states[lane], batch.paths.hits[lane].distance);
    batch.keys.set(lane, point.distance > 0 && max_component(plain_radiance(light, point)) > 0 ? 1 : 0);
  });
  batch.chosen.select(batch.keys, range, 1);
  for (const uint32_t lane : batch.chosen) add_crossing<0>(scene, settings, batch, lane, light);
}

inline CUTRACE_STAGE void add_crossed_special_light(CUTRACE_STAGE_INPUTS, const Light& light) {
  for (int lane = range.begin; lane < range.end; ++lane) {
    if (batch.paths.states[lane].alive()) add_crossing<feature::all>(scene, settings, batch, lane, light);
  }
}

}  // namespace cutrace::cpu
