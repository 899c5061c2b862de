// The stages that start paths, scatter them, and add the light of their shadow rays.
#pragma once

#include "host/backend/cpu/batch.h"

namespace cutrace::cpu {

/// Lanes from `count` on are padding, and start as ended paths.
template <Features F, bool Plain>
CUTRACE_STAGE void start_paths(CUTRACE_STAGE_INPUTS, int view, uint32_t count) {
  for_lanes_interleaved(range, [&](Lane lane) {
    const Start start = batch.starts[lane];
    const Sampler sampler = make_sampler(start.key, start.sample);
    const Ray ray = sample_camera<F, Plain>(scene, settings, view, start.corner, sampler);
    const auto sample = static_cast<uint32_t>(lane);
    batch.paths.set(lane, {ray, sampler, vec3(sample < count ? 1.0F : 0.0F)}, sample);
  });
}

constexpr bool reads_much_of_material(BsdfType type) {
  return type == BsdfType::principled || type == BsdfType::brushed;
}

/// Scalar loops have read the textures, and made the extended BSDFs. The others are made on the spot.
template <BsdfType Type, bool Layered>
CUTRACE_FN auto shading_at(const SceneView& scene, const Batch& batch, Lane lane) {
  const vec3 wo = -batch.grouped.states[lane].ray.direction;
  Material material = reads_much_of_material(Type) ? batch.materials[lane] : batch.material(scene, lane);
  material.traits = batch.grouped.materials[lane].traits;  // This spares most BSDFs their only gather.
  if constexpr (Type == BsdfType::principled) {
    return make_principled_shading<Layered>(scene, material, batch.principled_maps[lane], batch.surfaces[lane], wo);
  } else if constexpr (Type == BsdfType::extended) {
    return batch.extended[lane];
  } else {
    return make_shading<Type>(material, batch.surfaces[lane], wo);
  }
}

/// `Lit` says whether lights were sampled for these paths, and `Layered` is as in SceneView. Guided paths have their
/// cells in the batch.
template <BsdfType Type, bool Lit, bool Layered, bool Guided = false>
CUTRACE_STAGE void scatter_paths(CUTRACE_STAGE_INPUTS) {
  if (reads_much_of_material(Type))
    batch.materials.gather(range, [&](Lane lane) { return &batch.material(scene, lane); });
  for_lanes(range, [&](Lane lane) {
    const PathState path = batch.grouped.states[lane];
    const Surface surface = batch.surfaces[lane];
    const DirectLight direct = Lit ? batch.direct[lane] : DirectLight{};
    const BounceSamples samples = make_bounce_samples(path);
    const auto shading = shading_at<Type, Layered>(scene, batch, lane);
    ShadingResult shaded;
    if constexpr (Guided) {
      shaded = shade_guided(shading, path, direct, samples, batch.guide_cells[lane], surface.origin);
    } else {
      shaded = shade(shading, path, direct, samples);
    }
    if constexpr (Lit) {
      const ShadowRay shadow = make_shadow_ray(scene, settings, path, surface, direct, shaded);
      batch.shadows.set(lane, shadow);
      batch.shadow_hits.set(lane, no_hit(shadow.t_max));
    }
    batch.paths.set(lane, continue_path(scene, settings, path, surface, direct, shaded, samples),
                    batch.grouped.samples[lane]);
  });
}

/// Adds `light_of(lane)` to each path's sample. Only the adding is scalar, and it skips the lanes with no light.
template <class LightOf>
CUTRACE_FN void add_lights(Batch& batch, Range range, const LightOf& light_of) {
  for_lanes(range, [&](Lane lane) {
    CUTRACE_INLINED batch.light.set(lane, light_of(lane));
    batch.keys.set(lane, max_component(batch.light[lane]) > 0 ? 1 : 0);
  });
  batch.chosen.select(batch.keys, range, 1);
  for (const uint32_t lane : batch.chosen) batch.add_light(lane, batch.light[lane]);
}

inline CUTRACE_STAGE void add_direct_light(CUTRACE_STAGE_INPUTS) {
  add_lights(batch, range,
             [&](Lane lane) { return batch.shadows[lane].light * shadow_transmittance(batch.shadow_hits[lane]); });
}

}  // namespace cutrace::cpu
