// The stages that start and scatter paths.
#pragma once

#include "host/backend/cpu/batch.h"

namespace cutrace::cpu {

template <Features F, bool Plain>
CUTRACE_STAGE void start_paths(CUTRACE_STAGE_INPUTS, int view, int count) {
  for_lanes(range, [&](std::ptrdiff_t lane) {
    const Start start = batch.starts[lane];
    const Sampler sampler = make_sampler(start.key, start.sample);
    Path path = start_path(sample_camera<F, Plain>(scene, settings, view, start.corner, sampler), sampler);
    path.throughput = vec3(static_cast<int>(lane) < count ? 1.0F : 0.0F);
    batch.paths.set(lane, path, static_cast<uint32_t>(lane));
  });
}

inline CUTRACE_STAGE void make_principled_lobes(CUTRACE_STAGE_INPUTS) {
  for (int lane = range.begin; lane < range.end; ++lane) {
    const Ray ray = batch.grouped.traced.rays[lane];
    const Hit hit = batch.grouped.traced.hits[lane];
    const Paint<feature::all> paint{scene, scene.materials[batch.grouped.struck[lane].material], ray, hit};
    batch.principled.set(lane, make_principled_shading(paint, batch.surfaces[lane]));
  }
}

template <Lobe L>
CUTRACE_FN auto shading_at(const SceneView& scene, const Batch& batch, std::ptrdiff_t lane) {
  if constexpr (L == Lobe::principled) {
    return batch.principled[lane];
  } else {
    return make_shading<L>(scene.materials[batch.grouped.struck[lane].material], batch.surfaces[lane],
                           -batch.grouped.traced.rays[lane].direction);
  }
}

template <Lobe L>
CUTRACE_STAGE void scatter_paths(CUTRACE_STAGE_INPUTS, int bounces) {
  for_lanes(range, [&](std::ptrdiff_t lane) {
    const Path path = batch.grouped[lane];
    const Surface surface = batch.surfaces[lane];
    const LightSample light = L < Lobe::mirror ? batch.light_samples[lane] : no_light();
    const Dice dice = roll_dice(path.sampler, bounces);
    const Interaction interaction =
        interact(shading_at<L>(scene, batch, lane), -path.ray.direction, light.direction, dice);
    if constexpr (L < Lobe::mirror) {
      const Shadow shadow = cast_shadow(settings, path, surface, interaction, light, bounces);
      batch.shadows.rays.set(lane, shadow.ray);
      batch.shadows.hits.set(lane, no_hit(shadow.reach));
      batch.light.set(lane, shadow.light);
    }
    const Origin origin{batch.receptions[lane], interaction.next.pdf, batch.picks[lane].choice.first_chance};
    batch.paths.set(lane, scatter(scene, settings, path, surface, interaction, origin, dice, bounces),
                    batch.grouped.cargo[lane].sample);
  });
}

inline CUTRACE_STAGE void add_unshadowed(Batch& __restrict batch, Range range) {
  batch.chosen.select(batch.shadows.hits.column(offsetof(Hit, primitive)), range,
                      [](const Words16& words) { return words == none; });
  for (const uint32_t lane : batch.chosen) add_light(batch, lane, batch.light[lane]);
}

}  // namespace cutrace::cpu
