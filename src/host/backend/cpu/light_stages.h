// The stages that pick a light for each path, and sample it.
#pragma once

#include "host/backend/cpu/batch.h"

namespace cutrace::cpu {

template <BsdfType L>
CUTRACE_STAGE void find_receiver_normals(CUTRACE_STAGE_INPUTS) {
  for_lanes(range, [&](std::ptrdiff_t lane) {
    batch.receiver_normals.set(lane, receiver_normal(L, scene.materials[batch.grouped.materials[lane].material],
                                                     batch.surfaces[lane], -batch.grouped.traced.rays[lane].direction));
  });
}

CUTRACE_FN Receiver receiver_at(const Batch& batch, std::ptrdiff_t lane) {
  return {batch.surfaces[lane].origin, batch.receiver_normals[lane]};
}

template <int Width>
CUTRACE_STAGE void pick_lights(CUTRACE_STAGE_INPUTS, int bounces) {
  const LightNode root = scene.lighting.nodes[0];
  for_lanes(range, [&](std::ptrdiff_t lane) {
    batch.picks.set(lane,
                    pick_at_root<Width>(root, receiver_at(batch, lane), batch.grouped.cargo[lane].sampler, bounces));
  });
}

/// A level at a time, so that one path's steps do not wait for each other.
inline CUTRACE_STAGE void descend_to_lights(CUTRACE_STAGE_INPUTS, int bounces) {
  Soa<uint32_t>& below_root = batch.groups;
  for_lanes(range, [&](std::ptrdiff_t lane) { below_root.set(lane, batch.picks[lane].choice.child); });
  do {
    batch.chosen.select_any(batch.picks.column(offsetof(LightPick, choice.child)), range, LightNode::inner_bit);
    for (const uint32_t lane : batch.chosen) {
      batch.picks.part<LightTreeSample>(0).set(
          lane, descend_light_tree(scene.lighting, batch.picks[lane].choice, receiver_at(batch, lane)));
    }
  } while (batch.chosen.count > 0);
  for_lanes(range, [&](std::ptrdiff_t lane) {
    batch.picks.set(lane, with_new_number(batch.picks[lane], batch.grouped.cargo[lane].sampler, bounces),
                    below_root[lane] >= LightNode::inner_bit);
  });
}

inline CUTRACE_STAGE void fetch_lights(CUTRACE_STAGE_INPUTS) {
  for_each_lane(range, [&](std::ptrdiff_t lane) {
    batch.picked_lights.set(lane, scene.lighting.lights[batch.picks[lane].choice.child]);
  });
}

/// Samples the picked lights that have the shape. With `Lone`, the scene has only one, and none was fetched.
template <uint32_t Shape, bool Lone>
CUTRACE_STAGE void sample_plain_lights(CUTRACE_STAGE_INPUTS) {
  const Light first = scene.lighting.lights[0];
  for_lanes(range, [&](std::ptrdiff_t lane) {
    const LightPick pick = batch.picks[lane];
    const Light light = Lone ? first : batch.picked_lights[lane];
    const LightSample sample = sample_plain_light<Shape>(light, batch.surfaces[lane].origin, {pick.choice.u, pick.v});
    batch.light_samples.set(lane, with_pmf(sample, pick.choice.pmf), Lone || (light.kind & Shape) != 0);
  });
}

inline CUTRACE_STAGE void sample_special_lights(CUTRACE_STAGE_INPUTS) {
  batch.chosen.select_any(batch.picked_lights.column(offsetof(Light, kind)), range, special_light_kinds);
  for (const uint32_t lane : batch.chosen) {
    batch.light_samples.set(lane, sample_pick<feature::all>(scene, batch.picks[lane], batch.surfaces[lane].origin,
                                                            batch.grouped.traced.rays[lane].time));
  }
}

}  // namespace cutrace::cpu
