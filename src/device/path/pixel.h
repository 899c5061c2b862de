// The body of a CUDA thread: one block of samples of one pixel. Tests run it on the host too.
#pragma once

#include "device/accel/search.h"
#include "device/path/aovs.h"
#include "device/path/path.h"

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

/// Calls `use` with the first variant that has all of the scene's features, as a std::integral_constant.
template <std::size_t Index = 0, class Use>
auto with_kernel_variant(const SceneView& scene, const Use& use) {
  constexpr Features variant = kernel_variants[Index];
  if constexpr (variant != feature::all) {
    if ((scene.features & ~variant) != 0) return with_kernel_variant<Index + 1>(scene, use);
  }
  return use(std::integral_constant<Features, variant>{});
}

/// Calls `use` with the Shading of a material that is no absorber.
template <Features F, class Use>
CUTRACE_FN auto with_shading(const Paint<F>& paint, const Surface& surface, const Use& use) {
  const Lobe lobe = lobe_of(paint.material.traits);
  const vec3 out = -paint.ray.direction;
  if constexpr ((F & feature::principled) != 0) {
    if (lobe == Lobe::principled) return use(make_principled_shading(paint, surface));
  }
  if (lobe == Lobe::diffuse) return use(make_shading<Lobe::diffuse>(paint.material, surface, out));
  if (lobe == Lobe::metal) return use(make_shading<Lobe::metal>(paint.material, surface, out));
  if (lobe == Lobe::brushed) return use(make_shading<Lobe::brushed>(paint.material, surface, out));
  if (lobe == Lobe::mirror) return use(make_shading<Lobe::mirror>(paint.material, surface, out));
  if (lobe == Lobe::glass) return use(make_shading<Lobe::glass>(paint.material, surface, out));
  return use(make_shading<Lobe::rough_glass>(paint.material, surface, out));
}

/// Scatters the path at a surface, and returns the shadow ray that is to be traced.
template <Features F>
CUTRACE_FN Shadow bounce(const SceneView& scene, const TraceSettings& settings, const Hit& hit,
                         const Material& material, const Surface& surface, int bounces, Path& path) {
  // The light is sampled outside the branches of the materials, so that the lanes of a warp do it together.
  const Lighting& lighting = scene.lighting;
  const Receiver receiver{surface.origin, reception(lobe_of(material.traits), material, surface, -path.ray.direction)};
  LightSample light = no_light();
  float sky_chance = 0;
  if (lighting.lights.size > 0 && lobe_of(material.traits) < Lobe::mirror) {
    const LightNode& root = lighting.nodes[0];
    const LightPick pick = root.count == 1   ? pick_at_root<1>(root, receiver, path.sampler, bounces)
                           : root.count == 2 ? pick_at_root<2>(root, receiver, path.sampler, bounces)
                                             : pick_at_root<bvh_width>(root, receiver, path.sampler, bounces);
    light = sample_pick<F>(scene, pick_below_root(lighting, pick, receiver, path.sampler, bounces), surface.origin,
                           path.ray.time);
    sky_chance = pick.choice.first_chance;
  }
  const Dice dice = roll_dice(path.sampler, bounces);
  const Interaction interaction =
      with_shading(Paint<F>{scene, material, path.ray, hit}, surface,
                   [&](const auto& shading) { return interact(shading, -path.ray.direction, light.direction, dice); });
  const Shadow shadow = cast_shadow(settings, path, surface, interaction, light, bounces);
  path = scatter(scene, settings, path, surface, interaction, {receiver.normal, interaction.next.pdf, sky_chance}, dice,
                 bounces);
  return shadow;
}

/// The sums of radiance and coverage. A lane starts its next sample as soon as a path ends.
template <Features F>
CUTRACE_FN vec4 trace_pixel(const Launch& launch, uint32_t thread, const FastStack& stack, uint32_t& rays) {
  const SceneView& scene = launch.scene;
  const TraceSettings& settings = launch.settings;
  const Pixel pixel = launch.pixel(thread);
  if (!pixel.inside) return vec4(0);
  const SampleRange samples = launch.samples.block(thread / tile_pixels / launch.tile_count, thread_samples);
  uint32_t next = samples.first;
  vec3 sum(0);
  float coverage = 0;
  int bounces = 0;
  Path path{};
  path.sampler.key = pixel_key(scene, settings, pixel);
  while (path.alive() || next < samples.first + samples.count) {
    if (!path.alive()) {
      const Sampler sampler = make_sampler(path.sampler.key, next++);
      path = start_path(sample_camera<F>(scene, settings, pixel.view, vec2(pixel.x, pixel.y), sampler), sampler);
      bounces = 0;
    }
    const Hit hit = closest_hit<F>(scene, path.ray, stack);
    ++rays;
    const bool seen = bounces > 0 || hit.found() || !settings.transparent;
    if (bounces == 0 && seen) ++coverage;
    Shadow shadow{};
    bool goes_on = false;
    if (hit.found()) {
      const Material& material = scene.materials[material_of<F>(scene, hit)];
      const Surface surface = find_surface<F>(scene, material, path.ray, hit);
      if ((material.traits & trait::emits) != 0)
        sum += from_surface<F>(scene, settings, path, hit, material, surface.front != 0, bounces);
      goes_on = bounces < settings.max_bounces && lobe_of(material.traits) != Lobe::absorber;
      if (goes_on) shadow = bounce<F>(scene, settings, hit, material, surface, bounces++, path);
    } else if (seen) {
      sum += from_sky<true>(scene.lighting, settings, path, sky_light(scene.lighting.sky, path.ray.direction), bounces);
      sum += from_suns(scene.lighting, settings, path, bounces);
    }
    if (!goes_on) path.throughput = vec3(0);
    if (shadow.reach > 0) {
      ++rays;
      if (!occluded<F>(scene, shadow.ray, shadow.reach, stack)) sum += shadow.light;
    }
  }
  return {sum, coverage};
}

/// From all of the launch's samples.
CUTRACE_FN Aovs trace_pixel_aovs(const Launch& launch, uint32_t thread, const FastStack& stack, uint32_t& rays) {
  constexpr Features all = feature::all;
  const SceneView& scene = launch.scene;
  const Pixel pixel = launch.pixel(thread);
  if (!pixel.inside) return {};
  const Ray center = center_ray(scene, launch.settings.layout, pixel);
  Aovs aovs = start_aovs(scene, pixel, center, closest_hit<all>(scene, center, stack, Veils::solid));
  const uint32_t key = pixel_key(scene, launch.settings, pixel);
  for (uint32_t i = 0; i < launch.samples.count; ++i) {
    const Ray ray = sample_camera<all>(scene, launch.settings, pixel.view, vec2(pixel.x, pixel.y),
                                       make_sampler(key, launch.samples.first + i));
    add_to_aovs(scene, ray, closest_hit<all>(scene, ray, stack), 1 / static_cast<float>(launch.samples.count), aovs);
  }
  rays += launch.samples.count + 1;
  return aovs;
}

}  // namespace cutrace::device
