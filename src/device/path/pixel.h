// The body of a CUDA thread: one block of samples of one pixel. Tests run it on the host too.
#pragma once

#include "device/accel/intersect.h"
#include "device/path/aovs.h"
#include "device/path/integrator.h"

namespace cutrace::device {

/// Thread t has pixel t % 64 of tile t / 64 % tile_count, in block t / 64 / tile_count of the samples.
struct Launch {
  SceneView scene;
  TraceSettings settings;
  const uint32_t* tiles;
  uint32_t tile_count;
  SampleRange samples;

  [[nodiscard]] CUTRACE_FN Pixel pixel(uint32_t thread) const {
    return pixel_of(settings.layout, tiles[thread / tile_pixels % tile_count], static_cast<int>(thread % tile_pixels));
  }
};

/// The sets of features that the kernel is compiled for, the leanest first. The fourth is for imported models.
inline constexpr std::array<Features, 5> kernel_variants{0, feature::bvh, feature::bvh | feature::instances,
                                                         feature::all & ~(feature::motion | feature::mesh_boxes),
                                                         feature::all};

/// Calls `visit` with the first variant that has all of the scene's features, as a std::integral_constant.
template <std::size_t Index = 0, class Visit>
auto with_kernel_variant(const SceneView& scene, const Visit& visit) {
  constexpr Features variant = kernel_variants[Index];
  if constexpr (variant != feature::all) {
    if ((scene.features & ~variant) != 0) return with_kernel_variant<Index + 1>(scene, visit);
  }
  return visit(std::integral_constant<Features, variant>{});
}

/// Shades a path's hit or miss. Adds the light that it finds to `sum`, moves the path on or ends it, and returns the
/// shadow ray that is left to trace.
template <Features F>
CUTRACE_FN ShadowRay bounce(const SceneView& scene, const TraceSettings& settings, const Hit& hit, PathState& path,
                            vec3& sum) {
  const Lighting& lighting = scene.lighting;
  if (hit.found()) {
    const Material& material = scene.materials[material_of<F>(scene, hit)];
    const Surface surface = find_surface<F>({scene, path.ray, hit}, material);
    if ((material.traits & trait::emits) != 0)
      sum += emitter_contribution<F>(scene, settings, path, hit, material, surface);
    if (const BsdfType type = bsdf_type_for(settings, path, material.traits); type != BsdfType::absorber) {
      // Only `shade` runs inside the branches of the materials, so that the lanes of a warp do the rest together.
      const Receiver receiver{surface.origin, receiver_normal(type, material, surface, -path.ray.direction)};
      const DirectLight direct =
          samples_lights(scene, type) ? sample_direct_light<F>(scene, path, receiver) : DirectLight{};
      const BounceSamples samples = make_bounce_samples(path);
      const ShadingResult shaded =
          with_shading(type, TextureContext<F>{scene, material, path.ray, hit}, surface,
                       [&](const auto& shading) { return shade(shading, path, direct, samples); });
      const ShadowRay shadow = make_shadow_ray(scene, settings, path, surface, direct, shaded);
      path = continue_path(scene, settings, path, surface, direct, shaded, samples);
      return shadow;
    }
  } else if (sees_sky(lighting, settings, path)) {
    sum += sky_contribution<true>(lighting, settings, path, eval_sky(lighting.sky, path.ray.direction));
    sum += sun_contribution(lighting, settings, path);
  }
  path.throughput = vec3(0);
  return {};
}

/// Returns the sums of radiance and coverage over the thread's samples. A lane starts its next sample as soon as a
/// path ends, without waiting for the rest of its warp.
template <Features F>
CUTRACE_FN vec4 trace_pixel(const Launch& launch, uint32_t thread, const SharedStack& stack, uint32_t& rays) {
  const SceneView& scene = launch.scene;
  const TraceSettings& settings = launch.settings;
  const Pixel pixel = launch.pixel(thread);
  if (!pixel.inside) return vec4(0);
  const SampleRange samples = launch.samples.block(thread / tile_pixels / launch.tile_count, sample_block);
  uint32_t next = samples.first;
  vec3 sum(0);
  float alpha = 0;
  PathState path{{}, {pixel_key(scene, settings, pixel), 0}, vec3(0)};
  while (path.alive() || next < samples.first + samples.count) {
    if (!path.alive()) {
      const Sampler sampler = make_sampler(path.sampler.key, next++);
      path = {sample_camera<F>(scene, settings, pixel.view, vec2(pixel.x, pixel.y), sampler), sampler};
    }
    const Hit hit = intersect_closest<F>(
        scene, path.ray, stack, path.bounces == 0 ? AlphaMode::stratified : AlphaMode::stochastic, path.sampler);
    ++rays;
    alpha += coverage(settings, path, hit);
    const ShadowRay shadow = bounce<F>(scene, settings, hit, path, sum);
    if (shadow.t_max > 0) {
      ++rays;
      sum += shadow.light * intersect_shadow<F>(scene, shadow.ray, shadow.t_max, stack);
    }
  }
  return {sum, alpha};
}

/// Returns a pixel's AOVs, averaged over all of the launch's samples.
CUTRACE_FN Aovs trace_pixel_aovs(const Launch& launch, uint32_t thread, const SharedStack& stack, uint32_t& rays) {
  constexpr Features all = feature::all;
  const SceneView& scene = launch.scene;
  const Pixel pixel = launch.pixel(thread);
  if (!pixel.inside) return {};
  const Ray center = center_ray(scene, launch.settings.layout, pixel);
  Aovs aovs = start_aovs(scene, pixel, center, intersect_closest<all>(scene, center, stack, AlphaMode::threshold));
  const uint32_t key = pixel_key(scene, launch.settings, pixel);
  for (uint32_t i = 0; i < launch.samples.count; ++i) {
    const Sampler sampler = make_sampler(key, launch.samples.first + i);
    const Ray ray = sample_camera<all>(scene, launch.settings, pixel.view, vec2(pixel.x, pixel.y), sampler);
    add_to_aovs(scene, ray, intersect_closest<all>(scene, ray, stack, AlphaMode::stratified, sampler),
                1 / static_cast<float>(launch.samples.count), aovs);
  }
  rays += launch.samples.count + 1;
  return aovs;
}

}  // namespace cutrace::device
