// Kernel bodies in which a CUDA thread does all the work for its pixel.
#pragma once

#include <utility>

#include "device/accel/intersect.h"
#include "device/kernel/denoiser_guides.h"
#include "device/kernel/matte.h"
#include "device/path/launch.h"

namespace cutrace::device {

/// The simple loop, which a build can choose in place of the pool. A lane starts its next sample as soon as a path
/// ends, but waits for the warp's longest ray twice in each bounce. Returns the number of rays.
template <Features F>
CUTRACE_FN uint32_t trace_task(const Launch& launch, uint32_t task, const SharedStack& stack, vec4* results) {
  const SceneView& scene = launch.scene;
  const TraceSettings& settings = launch.settings;
  const uint32_t index = task % launch.pixel_count();
  const Pixel pixel = launch.pixel(index);
  const SampleRange samples = launch.task_samples(task);
  uint32_t rays = 0;
  vec4 sum(0);
  PathExtras extras;
  PathState path{{}, {pixel_key(scene, settings, pixel), 0}, vec3(0)};
  for (uint32_t sample = samples.first; sample < samples.first + samples.count;) {
    if (pixel.inside) {
      if (!path.alive()) {
        const Sampler sampler = make_sampler(path.sampler.key, sample);
        path = {sample_camera<F>(scene, settings, pixel.view, vec2(pixel.x, pixel.y), sampler), sampler};
      }
      ShadowRay shadow{};
      if (const Hit hit = intersect(scene, path_query<F>(path), stack); hit.found()) {
        shadow = shade_hit<F>(scene, settings, pixel.view, hit, path, extras, sum);
      } else {
        shade_miss<F>(scene, settings, pixel.view, path, sum);
        path.throughput = vec3(0);
      }
      rays += shadow.t_max > 0 ? 2 : 1;
      if (shadow.t_max > 0) {
        const Hit blocker = intersect(scene, shadow_query<F>(shadow.ray, shadow.t_max), stack);
        sum += vec4(shadow.light * shadow_transmittance(blocker), 0);
      }
    }
    if (!path.alive()) {
      aligned(results[launch.result_index(index, sample++)]) = sum;
      sum = vec4(0);
    }
  }
  return rays;
}

/// The same loop with every feature, for volumes, for a matte and for a pilot. A ray may then take several
/// traversals, for which the pool has no room.
CUTRACE_FN uint32_t trace_general_task(const Launch& launch, uint32_t task, const SharedStack& stack, vec4* results) {
  constexpr Features all = feature::all;
  const SceneView& scene = launch.scene;
  const TraceSettings& settings = launch.settings;
  const uint32_t index = task % launch.pixel_count();
  const Pixel pixel = launch.pixel(index);
  const Lighting& lighting = lighting_of<all>(scene, pixel.view);
  const SampleRange samples = launch.task_samples(task);
  ThreadTrace trace{scene, stack};
  const InteriorList around = pixel.inside ? camera_interior(scene, settings.layout, pixel, trace) : InteriorList{};
  vec4 sum(0);
  PathLog log;
  MattePath matte;
  MatteBlock block;
  PathExtras extras{.log = launch.training != nullptr ? &log : nullptr,
                    .matte = matte_traits(scene, settings) != 0 ? &matte : nullptr};
  PathState path{{}, {pixel_key(scene, settings, pixel), 0}, vec3(0)};
  for (uint32_t sample = samples.first; sample < samples.first + samples.count;) {
    if (!path.alive()) {
      const Sampler sampler = make_sampler(path.sampler.key, sample);
      path = {sample_camera<all>(scene, settings, pixel.view, vec2(pixel.x, pixel.y), sampler), sampler};
      extras.volume = {around};
      log.clear();
      matte = MattePath();
    }
    Hit hit = no_hit(far_away);
    if (pixel.inside) {
      vec3 gain(0);
      hit = fly(scene, lighting, settings, path, extras.volume, 0, &gain, trace);
      hit = pass_surfaces(scene, lighting, settings, path, extras.volume, hit, &gain, trace);
      if (extras.log != nullptr) log.add_ray(path, hit.distance, sum);
      sum += vec4(gain, 0);
      if (hit.distance >= far_away && !matte.leave_scene(path)) shade_miss<all>(scene, settings, pixel.view, path, sum);
    }
    if (hit.distance < far_away) {
      const ShadowRay shadow = shade_hit<all>(scene, settings, pixel.view, hit, path, extras, sum);
      const vec3 arrives = shadow.t_max > 0 ? trace_transmittance(scene, extras.shadow, trace) : vec3(0);
      if (shadow.t_max > 0) sum += vec4(shadow.light * arrives, 0);
      if (std::exchange(extras.caught, false))
        matte.unshadowed = unshadowed_light_sample(scene, shadow, max_component(arrives) == 0, trace);
      if (matte.leaves_catcher(path))
        matte.unshadowed += unshadowed_bsdf_sample(scene, settings, pixel.view, path, trace);
    } else {
      path.throughput = vec3(0);
    }
    if (!path.alive()) {
      if (extras.log != nullptr)
        launch.training[index * sample_block + sample % sample_block] = log.summarise(sum, path.sampler);
      sum = block.add(matte, sum);
      if (sample + 1 == samples.first + samples.count) sum += block.background(settings);
      aligned(results[launch.result_index(index, sample++)]) = sum;
      sum = vec4(0);
    }
  }
  return trace.rays;
}

/// Traces a camera ray to the first face that is not culled, and leaves its origin behind those that are.
CUTRACE_FN Hit intersect_visible(const SceneView& scene, Ray& ray, const SharedStack& stack, AlphaMode alpha_mode,
                                 const Sampler& sampler = {}) {
  for (;;) {
    const Hit hit = intersect_closest<feature::all>(scene, ray, stack, alpha_mode, sampler);
    if (!pass_culled_face(scene, ray, hit)) return hit;
  }
}

/// Returns a pixel's AOVs, averaged over all of the launch's samples.
CUTRACE_FN Aovs trace_pixel_aovs(const Launch& launch, uint32_t thread, const SharedStack& stack, uint32_t& rays) {
  constexpr Features all = feature::all;
  const SceneView& scene = launch.scene;
  const Pixel pixel = launch.pixel(thread);
  if (!pixel.inside) return {};
  Ray center = center_ray(scene, launch.settings.layout, pixel);
  const vec3 start = center.origin;
  const Hit center_hit = intersect_visible(scene, center, stack, AlphaMode::threshold);
  Aovs aovs = start_aovs(scene, pixel, start, center, center_hit);
  const uint32_t key = pixel_key(scene, launch.settings, pixel);
  ThreadTrace trace{scene, stack};
  for (uint32_t i = 0; i < launch.samples.count; ++i) {
    const Sampler sampler = make_sampler(key, launch.samples.first + i);
    Ray ray = sample_camera<all>(scene, launch.settings, pixel.view, vec2(pixel.x, pixel.y), sampler);
    const Hit hit = intersect_visible(scene, ray, stack, AlphaMode::stratified, sampler);
    add_to_aovs_and_guides(scene, launch.settings, pixel.view, PathState{ray, sampler}, hit,
                           1 / static_cast<float>(launch.samples.count), aovs, trace);
  }
  rays += launch.samples.count + 1 + trace.rays;
  return aovs;
}

}  // namespace cutrace::device
