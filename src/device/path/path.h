// The stages of a path. Each device has its own loop around them: see pixel.h, and host/backend/cpu/.
#pragma once

#include "device/light/lights.h"
#include "device/material/shading.h"
#include "device/path/camera.h"

namespace cutrace::device {

/// How the path's ray was chosen, which the light that it finds must be weighed by.
struct Origin {
  vec3 reception;
  float pdf;         ///< Zero if no light sample could have had this direction.
  float sky_chance;  ///< Of choosing the sky there.
};

struct Path {
  Ray ray;
  vec3 throughput;  ///< Zero once the path has ended.
  Sampler sampler;
  Origin origin;

  [[nodiscard]] CUTRACE_FN bool alive() const { return largest(throughput) > 0; }
};

CUTRACE_FN Path start_path(const Ray& ray, const Sampler& sampler) { return {ray, vec3(1), sampler, {vec3(0), 0, 0}}; }

/// The share of a direction that goes to light sampling, by Veach's power heuristic. The rest is the material's.
CUTRACE_FN float light_share(const TraceSettings& settings, float light_pdf, float material_pdf) {
  if (settings.strategy != Strategy::both) return static_cast<float>(settings.strategy == Strategy::lights);
  return 1 / (1 + square(material_pdf / light_pdf));
}

CUTRACE_FN float material_share(const TraceSettings& settings, const Origin& origin, float light_pdf) {
  return origin.pdf > 0 && light_pdf > 0 ? 1 - light_share(settings, light_pdf, origin.pdf) : 1;
}

/// What light adds to the sample after `bounces` scatterings. What is not finite adds nothing.
CUTRACE_FN vec3 gathered(const TraceSettings& settings, const vec3& light, int bounces) {
  const float sum = light.x + light.y + light.z;
  const float scale = settings.clamp > 0 && bounces > 0 ? min(settings.clamp / largest(light), 1) : 1;
  return choose(sum < far_away, light * scale, vec3(0));
}

template <bool Portals>
CUTRACE_FN vec3 from_sky(const Lighting& lighting, const TraceSettings& settings, const Path& path, const SkyLight& sky,
                         int bounces) {
  float pdf = sky.pdf * path.origin.sky_chance;
  if (Portals && path.origin.pdf > 0 && sky.pdf <= lighting.sky.least_density) {
    pdf = portal_pdf(lighting, {path.ray.origin, path.origin.reception}, path.ray.direction);
  }
  return gathered(settings, path.throughput * sky.radiance * material_share(settings, path.origin, pdf), bounces);
}

CUTRACE_FN vec3 from_suns(const Lighting& lighting, const TraceSettings& settings, const Path& path, int bounces) {
  vec3 sum(0);
  for (uint32_t i = 0; i < lighting.sun_count; ++i) {
    const Light& sun = lighting.lights[lighting.first_sun + i];
    if (!sees_sun(sun, path.ray.direction)) continue;
    const float pdf = cone_pdf(sun.c.x) * chance_of(lighting, sun, {path.ray.origin, path.origin.reception});
    sum +=
        gathered(settings, path.throughput * sun_radiance(sun) * material_share(settings, path.origin, pdf), bounces);
  }
  return sum;
}

template <Features F>
CUTRACE_FN vec3 from_surface(const SceneView& scene, const TraceSettings& settings, const Path& path, const Hit& hit,
                             const Material& material, bool front, int bounces) {
  const vec3 radiance = emitted<F>(scene, material, path.ray, hit, front);
  float pdf = 0;
  const uint32_t index = path.origin.pdf > 0 && largest(radiance) > 0 ? find_light(scene.lighting, hit) : none;
  if (index != none) {
    const Light& light = scene.lighting.lights[index];
    pdf = surface_light_pdf<F>(scene, light, path.ray, hit.distance) *
          chance_of(scene.lighting, light, {path.ray.origin, path.origin.reception});
  }
  return gathered(settings, path.throughput * radiance * material_share(settings, path.origin, pdf), bounces);
}

/// A light, and the numbers for a point on it.
struct LightPick {
  LightChoice choice;
  float v;
};

/// One pair of numbers picks a light at the root and a point on it, so that the two are stratified together.
template <int Width>
CUTRACE_FN LightPick pick_at_root(const LightNode& root, const Receiver& receiver, const Sampler& sampler,
                                  int bounces) {
  const vec2 u = sampler.pair(Use::light, bounces);
  return {choose_child<Width, Lanes::paths>(root, receiver, u.x), u.y};
}

CUTRACE_FN LightSample with_chance(const LightSample& sample, float chance) {
  return {sample.direction, sample.reach, choose(chance > 0, sample.weight * (1 / chance), vec3(0)),
          sample.pdf * chance};
}

/// The way down a tree uses up a number's bits, so the point on the light gets a new one.
CUTRACE_FN LightPick with_new_number(LightPick pick, const Sampler& sampler, int bounces) {
  pick.choice.u = sampler.pair(Use::far_light, bounces).x;
  return pick;
}

CUTRACE_FN LightPick pick_below_root(const Lighting& lighting, LightPick pick, const Receiver& receiver,
                                     const Sampler& sampler, int bounces) {
  if (pick.choice.at_light()) return pick;
  while (!pick.choice.at_light()) pick.choice = step_down(lighting, pick.choice, receiver);
  return with_new_number(pick, sampler, bounces);
}

template <Features F>
CUTRACE_FN LightSample sample_pick(const SceneView& scene, const LightPick& pick, const vec3& origin, float time) {
  const LightChoice& choice = pick.choice;
  return with_chance(sample_light<F>(scene, scene.lighting.lights[choice.child], origin, time, {choice.u, pick.v}),
                     choice.chance);
}

/// What a surface does with one light sample and with one sample of its own, in the world.
struct Interaction {
  Response to_light;
  Scattering next;
  vec3 transmittance;
  uint32_t underside;
};

/// The random numbers of one scattering.
struct Dice {
  vec2 direction;
  float lobe;
  float roulette;
};

CUTRACE_FN Dice roll_dice(const Sampler& sampler, int bounces) {
  const vec2 choices = sampler.pair(Use::choices, bounces);
  return {sampler.pair(Use::scatter, bounces), choices.x, choices.y};
}

template <class Bsdf>
CUTRACE_FN Interaction interact(const Shading<Bsdf>& shading, const vec3& viewer, const vec3& light_direction,
                                const Dice& dice) {
  vec3 out = shading.frame.to_local(viewer);
  out.z = max(out.z, 1e-6F);
  const Scattering next = shading.bsdf.sample(out, dice.direction, dice.lobe);
  return {shading.bsdf.eval(out, shading.frame.to_local(light_direction)),
          {unit(shading.frame.to_world(next.in)), next.weight, next.pdf},
          shading.transmittance,
          shading.underside};
}

struct Departure {
  vec3 shift;  ///< From the surface's origin.
  float kept;  ///< 0 or 1.
};

CUTRACE_FN Departure depart(const Surface& surface, uint32_t underside, const vec3& direction) {
  const float cosine = dot(surface.normal, direction);
  float height = 0;
  if (underside == static_cast<uint32_t>(Underside::traced)) height = surface.lift * saturate(2 - 8 * cosine);
  if (underside == static_cast<uint32_t>(Underside::entered) && cosine < 0) height = -2 * surface.clearance;
  return {surface.normal * height,
          static_cast<float>(cosine > 0 || underside != static_cast<uint32_t>(Underside::lost))};
}

/// Light that counts if nothing is in the ray's way.
struct Shadow {
  Ray ray;
  float reach;  ///< Not positive if there is nothing to ask.
  vec3 light;
};

CUTRACE_FN Shadow cast_shadow(const TraceSettings& settings, const Path& path, const Surface& surface,
                              const Interaction& interaction, const LightSample& sample, int bounces) {
  const Departure departure = depart(surface, interaction.underside, sample.direction);
  const float share = sample.pdf > 0 ? light_share(settings, sample.pdf, interaction.to_light.pdf) : 1;
  const vec3 light = gathered(settings,
                              path.throughput * interaction.transmittance * interaction.to_light.value * sample.weight *
                                  (share * departure.kept),
                              bounces + 1);
  // From a shifted origin the ray still ends at the same point.
  const float reach = max(sample.reach, tiny);
  const vec3 direction = sample.direction - departure.shift * (1 / max(reach, largest(absolute(departure.shift))));
  return {{surface.origin + departure.shift, direction, path.ray.time}, largest(light) > 0 ? reach : 0, light};
}

/// Roulette grows stricter with each bounce. Ending paths sooner costs more in noise than it saves in time.
CUTRACE_FN float survival_chance(const vec3& throughput, int bounces) {
  return std::sqrt(min(largest(throughput) / min(0.12F * static_cast<float>(bounces), 0.8F), 1));
}

CUTRACE_FN Path scatter(const SceneView& scene, const TraceSettings& settings, const Path& path, const Surface& surface,
                        const Interaction& interaction, const Origin& origin, const Dice& dice, int bounces) {
  const Scattering& next = interaction.next;
  const Departure departure = depart(surface, interaction.underside, next.in);
  const vec3 throughput = path.throughput * interaction.transmittance * next.weight;
  const float survival = survival_chance(throughput, bounces);
  const bool worthwhile = scene.glows || bounces + 1 < settings.max_bounces;
  const bool goes_on = worthwhile && largest(throughput) > 0 && departure.kept > 0 &&
                       throughput.x + throughput.y + throughput.z < far_away && dice.roulette < survival;
  return {{surface.origin + departure.shift, next.in, path.ray.time},
          choose(goes_on, throughput * (1 / survival), vec3(0)),
          path.sampler,
          origin};
}

}  // namespace cutrace::device
