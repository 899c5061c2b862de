// The body of a CUDA thread: one block of samples of one pixel. Tests run it on the host too.
#pragma once

#include "device/accel/intersect.h"
#include "device/path/aovs.h"
#include "device/path/integrator.h"

namespace cutrace::device {

/// A thread sums its samples in floats from one multiple of this to the next.
inline constexpr uint32_t thread_samples = 64;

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

/// The sets of features that the kernel is compiled for, the leanest first.
inline constexpr std::array<Features, 4> kernel_variants{0, feature::bvh, feature::bvh | feature::instances,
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

/// Calls `visit` with the Shading of a material that is no absorber.
template <Features F, class Visit>
CUTRACE_FN auto with_shading(const TextureContext<F>& context, const Surface& surface, const Visit& visit) {
  const BsdfType type = bsdf_type_of(context.material.traits);
  const vec3 wo = -context.ray.direction;
  if constexpr ((F & feature::principled) != 0) {
    if (type == BsdfType::principled) return visit(make_principled_shading(context, surface));
  }
  if (type == BsdfType::diffuse) return visit(make_shading<BsdfType::diffuse>(context.material, surface, wo));
  if (type == BsdfType::metal) return visit(make_shading<BsdfType::metal>(context.material, surface, wo));
  if (type == BsdfType::brushed) return visit(make_shading<BsdfType::brushed>(context.material, surface, wo));
  if (type == BsdfType::mirror) return visit(make_shading<BsdfType::mirror>(context.material, surface, wo));
  if (type == BsdfType::glass) return visit(make_shading<BsdfType::glass>(context.material, surface, wo));
  return visit(make_shading<BsdfType::rough_glass>(context.material, surface, wo));
}

/// Scatters the path at a surface, and returns the shadow ray that is to be traced.
template <Features F>
CUTRACE_FN ShadowRay bounce(const SceneView& scene, const TraceSettings& settings, const Hit& hit,
                            const Material& material, const Surface& surface, int bounces, PathState& path) {
  // The light is sampled outside the branches of the materials, so that the lanes of a warp do it together.
  const Lighting& lighting = scene.lighting;
  const Receiver receiver{surface.origin,
                          receiver_normal(bsdf_type_of(material.traits), material, surface, -path.ray.direction)};
  LightSample light = no_light();
  float sky_pmf = 0;
  if (lighting.lights.size > 0 && bsdf_type_of(material.traits) < BsdfType::mirror) {
    const LightNode& root = lighting.nodes[0];
    const LightPick pick = root.count == 1   ? pick_at_root<1>(root, receiver, path.sampler, bounces)
                           : root.count == 2 ? pick_at_root<2>(root, receiver, path.sampler, bounces)
                                             : pick_at_root<bvh_width>(root, receiver, path.sampler, bounces);
    light = sample_pick<F>(scene, pick_below_root(lighting, pick, receiver, path.sampler, bounces), surface.origin,
                           path.ray.time);
    sky_pmf = pick.choice.sky_pmf;
  }
  const BounceSamples samples = make_bounce_samples(path.sampler, bounces);
  const ShadingResult shaded =
      with_shading(TextureContext<F>{scene, material, path.ray, hit}, surface,
                   [&](const auto& shading) { return shade(shading, -path.ray.direction, light.direction, samples); });
  const ShadowRay shadow = make_shadow_ray(settings, path, surface, shaded, light, bounces);
  path = scatter(scene, settings, path, surface, shaded, {receiver.normal, shaded.next.pdf, sky_pmf}, samples, bounces);
  return shadow;
}

/// The sums of radiance and coverage. A lane starts its next sample as soon as a path ends.
template <Features F>
CUTRACE_FN vec4 trace_pixel(const Launch& launch, uint32_t thread, const SharedStack& stack, uint32_t& rays) {
  const SceneView& scene = launch.scene;
  const TraceSettings& settings = launch.settings;
  const Pixel pixel = launch.pixel(thread);
  if (!pixel.inside) return vec4(0);
  const SampleRange samples = launch.samples.block(thread / tile_pixels / launch.tile_count, thread_samples);
  uint32_t next = samples.first;
  vec3 sum(0);
  float coverage = 0;
  int bounces = 0;
  PathState path{};
  path.sampler.key = pixel_key(scene, settings, pixel);
  while (path.alive() || next < samples.first + samples.count) {
    if (!path.alive()) {
      const Sampler sampler = make_sampler(path.sampler.key, next++);
      path = make_path(sample_camera<F>(scene, settings, pixel.view, vec2(pixel.x, pixel.y), sampler), sampler);
      bounces = 0;
    }
    const Hit hit = intersect_closest<F>(scene, path.ray, stack);
    ++rays;
    const bool seen = bounces > 0 || hit.found() || !settings.transparent;
    if (bounces == 0 && seen) ++coverage;
    ShadowRay shadow{};
    bool goes_on = false;
    if (hit.found()) {
      const Material& material = scene.materials[material_of<F>(scene, hit)];
      const Surface surface = find_surface<F>(scene, material, path.ray, hit);
      if ((material.traits & trait::emits) != 0)
        sum += emitter_contribution<F>(scene, settings, path, hit, material, surface.front != 0, bounces);
      goes_on = bounces < settings.max_bounces && bsdf_type_of(material.traits) != BsdfType::absorber;
      if (goes_on) shadow = bounce<F>(scene, settings, hit, material, surface, bounces++, path);
    } else if (seen) {
      sum += sky_contribution<true>(scene.lighting, settings, path, eval_sky(scene.lighting.sky, path.ray.direction),
                                    bounces);
      sum += sun_contribution(scene.lighting, settings, path, bounces);
    }
    if (!goes_on) path.throughput = vec3(0);
    if (shadow.t_max > 0) {
      ++rays;
      if (!occluded<F>(scene, shadow.ray, shadow.t_max, stack)) sum += shadow.light;
    }
  }
  return {sum, coverage};
}

/// From all of the launch's samples.
CUTRACE_FN Aovs trace_pixel_aovs(const Launch& launch, uint32_t thread, const SharedStack& stack, uint32_t& rays) {
  constexpr Features all = feature::all;
  const SceneView& scene = launch.scene;
  const Pixel pixel = launch.pixel(thread);
  if (!pixel.inside) return {};
  const Ray center = center_ray(scene, launch.settings.layout, pixel);
  Aovs aovs = start_aovs(scene, pixel, center, intersect_closest<all>(scene, center, stack, AlphaMode::opaque));
  const uint32_t key = pixel_key(scene, launch.settings, pixel);
  for (uint32_t i = 0; i < launch.samples.count; ++i) {
    const Ray ray = sample_camera<all>(scene, launch.settings, pixel.view, vec2(pixel.x, pixel.y),
                                       make_sampler(key, launch.samples.first + i));
    add_to_aovs(scene, ray, intersect_closest<all>(scene, ray, stack), 1 / static_cast<float>(launch.samples.count),
                aovs);
  }
  rays += launch.samples.count + 1;
  return aovs;
}

}  // namespace cutrace::device
