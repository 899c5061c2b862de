// The stages that start and scatter paths.
#pragma once

#include "host/backend/cpu/batch.h"

namespace cutrace::cpu {

template <Features F, bool Plain>
CUTRACE_STAGE void start_paths(CUTRACE_STAGE_INPUTS, int view, int count) {
  for_lanes(range, [&](std::ptrdiff_t lane) {
    const Start start = batch.starts[lane];
    const Sampler sampler = make_sampler(start.key, start.sample);
    PathState path = make_path(sample_camera<F, Plain>(scene, settings, view, start.corner, sampler), sampler);
    path.throughput = vec3(static_cast<int>(lane) < count ? 1.0F : 0.0F);
    batch.paths.set(lane, path, static_cast<uint32_t>(lane));
  });
}

inline CUTRACE_STAGE void make_principled_lobes(CUTRACE_STAGE_INPUTS) {
  for (int lane = range.begin; lane < range.end; ++lane) {
    const Ray ray = batch.grouped.traced.rays[lane];
    const Hit hit = batch.grouped.traced.hits[lane];
    const TextureContext<feature::all> context{scene, scene.materials[batch.grouped.materials[lane].material], ray,
                                               hit};
    batch.principled.set(lane, make_principled_shading(context, batch.surfaces[lane]));
  }
}

template <BsdfType L>
CUTRACE_FN auto shading_at(const SceneView& scene, const Batch& batch, std::ptrdiff_t lane) {
  if constexpr (L == BsdfType::principled) {
    return batch.principled[lane];
  } else {
    return make_shading<L>(scene.materials[batch.grouped.materials[lane].material], batch.surfaces[lane],
                           -batch.grouped.traced.rays[lane].direction);
  }
}

template <BsdfType L>
CUTRACE_STAGE void scatter_paths(CUTRACE_STAGE_INPUTS, int bounces) {
  for_lanes(range, [&](std::ptrdiff_t lane) {
    const PathState path = batch.grouped[lane];
    const Surface surface = batch.surfaces[lane];
    const LightSample light = L < BsdfType::mirror ? batch.light_samples[lane] : no_light();
    const BounceSamples samples = make_bounce_samples(path.sampler, bounces);
    const ShadingResult shaded =
        shade(shading_at<L>(scene, batch, lane), -path.ray.direction, light.direction, samples);
    if constexpr (L < BsdfType::mirror) {
      const ShadowRay shadow = make_shadow_ray(settings, path, surface, shaded, light, bounces);
      batch.shadows.rays.set(lane, shadow.ray);
      batch.shadows.hits.set(lane, no_hit(shadow.t_max));
      batch.light.set(lane, shadow.light);
    }
    const PreviousVertex previous{batch.receiver_normals[lane], shaded.next.pdf, batch.picks[lane].choice.sky_pmf};
    batch.paths.set(lane, scatter(scene, settings, path, surface, shaded, previous, samples, bounces),
                    batch.grouped.cargo[lane].sample);
  });
}

inline CUTRACE_STAGE void add_unoccluded(Batch& __restrict batch, Range range) {
  batch.chosen.select(batch.shadows.hits.column(offsetof(Hit, primitive)), range,
                      [](const Words16& words) { return words == none; });
  for (const uint32_t lane : batch.chosen) add_light(batch, lane, batch.light[lane]);
}

}  // namespace cutrace::cpu
