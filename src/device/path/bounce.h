// The stages of integrator.h, composed into the steps that one CUDA thread takes for one path.
#pragma once

#include "device/accel/ray_query.h"
#include "device/path/integrator.h"

namespace cutrace::device {

/// The query for a path's own ray, which has found `closest` so far.
template <Features F>
CUTRACE_FN RayQuery<F> path_query(const PathState& path, const Hit& closest = no_hit(far_away)) {
  return {path.ray, closest, path.bounces == 0 ? AlphaMode::stratified : AlphaMode::stochastic, path.sampler};
}

template <Features F>
CUTRACE_FN RayQuery<F> shadow_query(const Ray& ray, float t_max) {
  return {ray, no_hit(t_max), AlphaMode::stochastic, {}, true};
}

/// Adds to `sum` the shadowless lights that a path's ray passes on its way to `t_max`.
template <Features F>
CUTRACE_FN void add_crossed_lights(const SceneView& scene, const Lighting& lighting, const TraceSettings& settings,
                                   const PathState& path, float t_max, vec4& sum) {
  const uint32_t count = (F & feature::shadowless_lights) != 0 && path.bounces > 0 ? lighting.shadowless.size : 0;
  for (uint32_t i = 0; i != count; ++i) {
    const Light& light = lighting.lights[lighting.shadowless[i]];
    sum += vec4(crossing_contribution<F>(scene, lighting, settings, path, light, t_max), 0);
  }
}

/// Shades a path's hit. Adds what it finds to `sum`, moves the path on or ends it, and returns its shadow ray.
template <Features F>
CUTRACE_FN ShadowRay shade_hit(const SceneView& scene, const TraceSettings& settings, int view, const Hit& hit,
                               PathState& path, vec4& sum) {
  const Lighting& lighting = lighting_of<F>(scene, view);
  add_crossed_lights<F>(scene, lighting, settings, path, hit.distance, sum);
  const Material& material = scene.materials[material_of<F>(scene, hit)];
  const Surface surface = find_surface<F>({scene, path.ray, hit}, material);
  if (pass_culled_face<F>(path, material, surface)) return {};
  sum.w += coverage(settings, path, hit);
  if ((material.traits & trait::emits) != 0)
    sum += vec4(emitter_contribution<F>(scene, lighting, settings, path, hit, material, surface), 0);
  const BsdfType type = bsdf_type_for(settings, path, material.traits);
  if (type == BsdfType::absorber) {
    path.throughput = vec3(0);
    return {};
  }
  // Only `shade` runs inside the branches of the materials, so that the lanes of a warp do the rest together.
  const Receiver receiver{surface.origin, receiver_normal(type, material, surface, -path.ray.direction)};
  const DirectLight direct =
      samples_lights(lighting, type) ? sample_direct_light<F>(scene, lighting, path, receiver) : DirectLight{};
  const BounceSamples samples = make_bounce_samples(path);
  const ShadingResult shaded = with_shading(type, TextureContext<F>{scene, material, path.ray, hit}, surface,
                                            [&](const auto& shading) { return shade(shading, path, direct, samples); });
  const ShadowRay shadow = make_shadow_ray(scene, settings, path, surface, direct, shaded);
  path = continue_path(scene, settings, path, surface, direct, shaded, samples);
  return shadow;
}

/// Adds to `sum` what a path finds whose ray has left the scene.
template <Features F>
CUTRACE_FN void shade_miss(const SceneView& scene, const TraceSettings& settings, int view, const PathState& path,
                           vec4& sum) {
  const Lighting& lighting = lighting_of<F>(scene, view);
  add_crossed_lights<F>(scene, lighting, settings, path, far_away, sum);
  sum.w += coverage(settings, path, no_hit(0));
  if (!sees_sky(lighting, settings, path)) return;
  sum += vec4(sky_contribution<true>(lighting, settings, path, eval_sky(lighting.sky, path.ray.direction)) +
                  sun_contribution(lighting, settings, path),
              0);
}

}  // namespace cutrace::device
