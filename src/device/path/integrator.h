// The stages of a path. Each device has its own loop around them: see pixel.h, and host/backend/cpu/.
#pragma once

#include "device/light/lights.h"
#include "device/material/shading.h"
#include "device/path/camera.h"

namespace cutrace::device {

/// How the path's ray was chosen, which the light that it finds must be weighed by.
struct PreviousVertex {
  vec3 receiver_normal;
  float pdf;      ///< Zero if no light sample could have had this direction.
  float sky_pmf;  ///< Of choosing the sky there.
};

struct PathState {
  Ray ray;
  vec3 throughput;  ///< Zero once the path has ended.
  Sampler sampler;
  PreviousVertex previous;

  [[nodiscard]] CUTRACE_FN bool alive() const { return max_component(throughput) > 0; }
};

CUTRACE_FN PathState make_path(const Ray& ray, const Sampler& sampler) {
  return {ray, vec3(1), sampler, {vec3(0), 0, 0}};
}

/// The share of a direction that goes to light sampling, by Veach's power heuristic. The rest is the material's.
CUTRACE_FN float mis_weight(const TraceSettings& settings, float light_pdf, float bsdf_pdf) {
  if (settings.strategy != Strategy::both) return static_cast<float>(settings.strategy == Strategy::lights);
  return 1 / (1 + square(bsdf_pdf / light_pdf));
}

CUTRACE_FN float bsdf_mis_weight(const TraceSettings& settings, const PreviousVertex& previous, float light_pdf) {
  return previous.pdf > 0 && light_pdf > 0 ? 1 - mis_weight(settings, light_pdf, previous.pdf) : 1;
}

/// What light adds to the sample after `bounces` scatterings. What is not finite adds nothing.
CUTRACE_FN vec3 clamp_contribution(const TraceSettings& settings, const vec3& light, int bounces) {
  const float sum = light.x + light.y + light.z;
  const float scale = settings.clamp > 0 && bounces > 0 ? min(settings.clamp / max_component(light), 1) : 1;
  return select(sum < far_away, light * scale, vec3(0));
}

template <bool Portals>
CUTRACE_FN vec3 sky_contribution(const Lighting& lighting, const TraceSettings& settings, const PathState& path,
                                 const SkyEval& sky, int bounces) {
  float pdf = sky.pdf * path.previous.sky_pmf;
  if (Portals && path.previous.pdf > 0 && sky.pdf <= lighting.sky.min_pdf) {
    pdf = portal_pdf(lighting, {path.ray.origin, path.previous.receiver_normal}, path.ray.direction);
  }
  return clamp_contribution(settings, path.throughput * sky.radiance * bsdf_mis_weight(settings, path.previous, pdf),
                            bounces);
}

CUTRACE_FN vec3 sun_contribution(const Lighting& lighting, const TraceSettings& settings, const PathState& path,
                                 int bounces) {
  vec3 sum(0);
  for (uint32_t i = 0; i < lighting.sun_count; ++i) {
    const Light& sun = lighting.lights[lighting.first_sun + i];
    if (!sees_sun(sun, path.ray.direction)) continue;
    const float pdf = cone_pdf(as_sun(sun).one_minus_cos) *
                      light_pmf(lighting, sun, {path.ray.origin, path.previous.receiver_normal});
    sum += clamp_contribution(
        settings, path.throughput * sun_radiance(sun) * bsdf_mis_weight(settings, path.previous, pdf), bounces);
  }
  return sum;
}

template <Features F>
CUTRACE_FN vec3 emitter_contribution(const SceneView& scene, const TraceSettings& settings, const PathState& path,
                                     const Hit& hit, const Material& material, bool front, int bounces) {
  const vec3 radiance = eval_emission<F>(scene, material, path.ray, hit, front);
  float pdf = 0;
  const uint32_t index = path.previous.pdf > 0 && max_component(radiance) > 0 ? find_light(scene.lighting, hit) : none;
  if (index != none) {
    const Light& light = scene.lighting.lights[index];
    pdf = surface_light_pdf<F>(scene, light, path.ray, hit.distance) *
          light_pmf(scene.lighting, light, {path.ray.origin, path.previous.receiver_normal});
  }
  return clamp_contribution(settings, path.throughput * radiance * bsdf_mis_weight(settings, path.previous, pdf),
                            bounces);
}

/// A light, and the numbers for a point on it.
struct LightPick {
  LightTreeSample choice;
  float v;
};

/// One pair of numbers picks a light at the root and a point on it, so that the two are stratified together.
template <int Width>
CUTRACE_FN LightPick pick_at_root(const LightNode& root, const Receiver& receiver, const Sampler& sampler,
                                  int bounces) {
  const vec2 u = sampler.get_2d(Dimension::light, bounces);
  return {sample_child<Width, Lanes::paths>(root, receiver, u.x), u.y};
}

CUTRACE_FN LightSample with_pmf(const LightSample& sample, float pmf) {
  return {sample.direction, sample.t_max, select(pmf > 0, sample.weight * (1 / pmf), vec3(0)), sample.pdf * pmf};
}

/// The way down a tree uses up a number's bits, so the point on the light gets a new one.
CUTRACE_FN LightPick with_new_number(LightPick pick, const Sampler& sampler, int bounces) {
  pick.choice.u = sampler.get_2d(Dimension::light_point, bounces).x;
  return pick;
}

CUTRACE_FN LightPick pick_below_root(const Lighting& lighting, LightPick pick, const Receiver& receiver,
                                     const Sampler& sampler, int bounces) {
  if (pick.choice.at_light()) return pick;
  while (!pick.choice.at_light()) pick.choice = descend_light_tree(lighting, pick.choice, receiver);
  return with_new_number(pick, sampler, bounces);
}

template <Features F>
CUTRACE_FN LightSample sample_pick(const SceneView& scene, const LightPick& pick, const vec3& origin, float time) {
  const LightTreeSample& choice = pick.choice;
  return with_pmf(sample_light<F>(scene, scene.lighting.lights[choice.child], origin, time, {choice.u, pick.v}),
                  choice.pmf);
}

/// What a surface does with one light sample and with one sample of its own, in the world.
struct ShadingResult {
  BsdfEval to_light;
  BsdfSample next;
  vec3 transmittance;
  uint32_t underside;
};

/// The random numbers of one scattering.
struct BounceSamples {
  vec2 direction;
  float lobe;
  float roulette;
};

CUTRACE_FN BounceSamples make_bounce_samples(const Sampler& sampler, int bounces) {
  const vec2 choices = sampler.get_2d(Dimension::choices, bounces);
  return {sampler.get_2d(Dimension::scatter, bounces), choices.x, choices.y};
}

template <class Bsdf>
CUTRACE_FN ShadingResult shade(const Shading<Bsdf>& shading, const vec3& viewer, const vec3& light_direction,
                               const BounceSamples& samples) {
  vec3 wo = shading.frame.to_local(viewer);
  wo.z = max(wo.z, 1e-6F);
  const BsdfSample next = shading.bsdf.sample(wo, samples.direction, samples.lobe);
  return {shading.bsdf.eval(wo, shading.frame.to_local(light_direction)),
          {normalize(shading.frame.to_world(next.wi)), next.weight, next.pdf},
          shading.transmittance,
          shading.underside};
}

struct SpawnedRay {
  vec3 shift;  ///< From the surface's origin.
  float kept;  ///< 0 or 1.
};

CUTRACE_FN SpawnedRay spawn_ray(const Surface& surface, uint32_t underside, const vec3& direction) {
  const float cosine = dot(surface.normal, direction);
  float height = 0;
  if (underside == static_cast<uint32_t>(Underside::traced))
    height = surface.terminator_offset * saturate(2 - 8 * cosine);
  if (underside == static_cast<uint32_t>(Underside::entered) && cosine < 0) height = -2 * surface.ray_offset;
  return {surface.normal * height,
          static_cast<float>(cosine > 0 || underside != static_cast<uint32_t>(Underside::lost))};
}

/// Light that counts if nothing is in the ray's way.
struct ShadowRay {
  Ray ray;
  float t_max;  ///< Not positive if there is nothing to ask.
  vec3 light;
};

CUTRACE_FN ShadowRay make_shadow_ray(const TraceSettings& settings, const PathState& path, const Surface& surface,
                                     const ShadingResult& shaded, const LightSample& sample, int bounces) {
  const SpawnedRay spawned = spawn_ray(surface, shaded.underside, sample.direction);
  const float weight = sample.pdf > 0 ? mis_weight(settings, sample.pdf, shaded.to_light.pdf) : 1;
  const vec3 light = clamp_contribution(
      settings,
      path.throughput * shaded.transmittance * shaded.to_light.value * sample.weight * (weight * spawned.kept),
      bounces + 1);
  // From a shifted origin the ray still ends at the same point.
  const float t_max = max(sample.t_max, tiny);
  const vec3 direction = sample.direction - spawned.shift * (1 / max(t_max, max_component(absolute(spawned.shift))));
  return {{surface.origin + spawned.shift, direction, path.ray.time}, max_component(light) > 0 ? t_max : 0, light};
}

/// Roulette grows stricter with each bounce. Ending paths sooner costs more in noise than it saves in time.
CUTRACE_FN float survival_probability(const vec3& throughput, int bounces) {
  return std::sqrt(min(max_component(throughput) / min(0.12F * static_cast<float>(bounces), 0.8F), 1));
}

CUTRACE_FN PathState scatter(const SceneView& scene, const TraceSettings& settings, const PathState& path,
                             const Surface& surface, const ShadingResult& shaded, const PreviousVertex& previous,
                             const BounceSamples& samples, int bounces) {
  const BsdfSample& next = shaded.next;
  const SpawnedRay spawned = spawn_ray(surface, shaded.underside, next.wi);
  const vec3 throughput = path.throughput * shaded.transmittance * next.weight;
  const float survival = survival_probability(throughput, bounces);
  const bool worthwhile = scene.emissive || bounces + 1 < settings.max_bounces;
  const bool goes_on = worthwhile && max_component(throughput) > 0 && spawned.kept > 0 &&
                       throughput.x + throughput.y + throughput.z < far_away && samples.roulette < survival;
  return {{surface.origin + spawned.shift, next.wi, path.ray.time},
          select(goes_on, throughput * (1 / survival), vec3(0)),
          path.sampler,
          previous};
}

}  // namespace cutrace::device
