// The stages of the path tracer, as functions of one path. They make every decision about it; the devices differ only
// in the loops that call them, which are in device/pool/ for a GPU and in host/backend/cpu/ for the CPU.
#pragma once

#include "device/accel/ray_query.h"
#include "device/light/lights.h"
#include "device/material/shading.h"
#include "device/path/camera.h"
#include "device/path/culling.h"

namespace cutrace::device {

/// The vertex at which a path's ray was sampled. Multiple importance sampling (MIS) needs it when the ray finds light.
struct PreviousVertex {
  vec3 receiver_normal;
  float pdf;      ///< Of the BSDF sample; zero if no light sample could have had its direction.
  float sky_pmf;  ///< The probability that light sampling picks the sky there.
};

/// All that a path keeps between bounces. Both devices store it whole, the CPU as columns of 4-byte words.
struct PathState {
  Ray ray;
  Sampler sampler;
  vec3 throughput{1};  ///< Zero once the path has ended.
  PreviousVertex previous{vec3(0), 0, 0};
  int bounces = 0;

  [[nodiscard]] CUTRACE_FN bool alive() const { return max_component(throughput) > 0; }
  [[nodiscard]] CUTRACE_FN vec2 get_2d(Dimension dimension) const { return sampler.get_2d(dimension, bounces); }
  [[nodiscard]] CUTRACE_FN Receiver previous_receiver() const { return {ray.origin, previous.receiver_normal}; }
};

/// The query for a path's own ray, which has found `closest` so far.
template <Features F>
CUTRACE_FN RayQuery<F> path_query(const PathState& path, const Hit& closest = no_hit(far_away)) {
  return {path.ray, closest, path.bounces == 0 ? AlphaMode::stratified : AlphaMode::stochastic, path.sampler};
}

template <Features F>
CUTRACE_FN RayQuery<F> shadow_query(const Ray& ray, float t_max) {
  return {ray, no_hit(t_max), AlphaMode::stochastic, {}, true};
}

/// Whether a ray ends where it scatters in a medium, before any surface.
CUTRACE_FN bool ends_in_medium(const Hit& hit) { return !hit.found() && hit.distance > 0 && hit.distance < far_away; }

/// What a camera ray adds to its pixel's alpha. One that leaves the scene adds what media have taken from it. Later
/// rays add nothing.
CUTRACE_FN float coverage(const TraceSettings& settings, const PathState& path, const Hit& hit) {
  const float own = hit.distance < far_away || !settings.transparent ? 1 : 1 - mean(path.throughput);
  return path.bounces == 0 ? own : 0;
}

/// If the path's camera ray has hit a culled face, this moves it behind the face and returns true. That is no bounce:
/// the ray is traced again as a camera ray, and this hit adds no light and no coverage.
template <Features F>
CUTRACE_FN bool pass_culled_face(PathState& path, const Material& material, const Surface& surface) {
  if ((F & feature::principled) == 0 || path.bounces > 0 || !is_culled(material.traits, surface)) return false;
  path.ray.origin = origin_behind(surface, path.ray.direction);
  return true;
}

/// Whether a ray that hits nothing can gain light from the sky or a sun.
CUTRACE_FN bool sees_sky(const Lighting& lighting, const TraceSettings& settings, const PathState& path) {
  const bool black = max_component(absolute(lighting.sky.base) + absolute(lighting.sky.scale)) == 0;
  return (!black || lighting.sun_count > 0) && (path.bounces > 0 || !settings.transparent);
}

/// How the path scatters at a material with these traits. It ends at an absorber, and after its last bounce all are.
CUTRACE_FN BsdfType bsdf_type_for(const TraceSettings& settings, const PathState& path, uint32_t traits) {
  return path.bounces < settings.max_bounces ? static_cast<BsdfType>(traits & trait::bsdf_type_mask)
                                             : BsdfType::absorber;
}

template <Features F>
CUTRACE_FN bool samples_lights(const SceneView& scene, const Lighting& lighting, BsdfType type) {
  const bool hidden = (F & feature::volumes) != 0 && type == BsdfType::medium && !scene.volumes.lit;
  return type < first_specular && lighting.lights.size > 0 && !hidden;
}

/// The weight of a light sample, by Veach's power heuristic. A BSDF sample of the same direction gets the rest.
CUTRACE_FN float mis_weight(const TraceSettings& settings, float light_pdf, float bsdf_pdf) {
  if (settings.strategy != Strategy::both) return static_cast<float>(settings.strategy == Strategy::lights);
  return 1 / (1 + square(bsdf_pdf / light_pdf));
}

/// Applies the user's clamp to light that has scattered `bounces` times, and drops light that is not finite.
CUTRACE_FN vec3 clamp_contribution(const TraceSettings& settings, const vec3& light, int bounces) {
  const float sum = light.x + light.y + light.z;
  const float scale = settings.clamp > 0 && bounces > 0 ? min(settings.clamp / max_component(light), 1) : 1;
  return select(sum < far_away, light * scale, vec3(0));
}

/// What the sample gains from radiance that its ray has found, and that light sampling finds with `light_pdf`.
CUTRACE_FN vec3 contribution(const TraceSettings& settings, const PathState& path, const vec3& radiance,
                             float light_pdf) {
  const float bsdf_pdf = path.previous.pdf;
  const float weight = bsdf_pdf > 0 && light_pdf > 0 ? 1 - mis_weight(settings, light_pdf, bsdf_pdf) : 1;
  return clamp_contribution(settings, path.throughput * radiance * weight, path.bounces);
}

/// `Portals` may be false if the scene has none, or for a camera ray.
template <bool Portals>
CUTRACE_FN vec3 sky_contribution(const Lighting& lighting, const TraceSettings& settings, const PathState& path,
                                 const SkyEval& sky) {
  float pdf = sky.pdf * path.previous.sky_pmf;
  if (Portals && path.previous.pdf > 0 && sky.pdf <= lighting.sky.min_pdf)
    pdf = portal_pdf(lighting, path.previous_receiver(), path.ray.direction);
  return contribution(settings, path, sky.radiance, pdf);
}

CUTRACE_FN vec3 sun_contribution(const Lighting& lighting, const TraceSettings& settings, const PathState& path) {
  vec3 sum(0);
  for (uint32_t i = 0; i < lighting.sun_count; ++i) {
    const Light& sun = lighting.lights[lighting.first_sun + i];
    if (!sees_sun(sun, path.ray.direction)) continue;
    const float pdf = cone_pdf(as_sun(sun).one_minus_cos) * light_pmf(lighting, sun, path.previous_receiver());
    sum += contribution(settings, path, sun_radiance(sun), pdf);
  }
  return sum;
}

template <Features F>
CUTRACE_FN vec3 emitter_contribution(const SceneView& scene, const Lighting& lighting, const TraceSettings& settings,
                                     const PathState& path, const Hit& hit, const Material& material,
                                     const Surface& surface) {
  const vec3 radiance = eval_emission<F>(scene, material, path.ray, hit, surface.front != 0);
  const uint32_t index = path.previous.pdf > 0 && max_component(radiance) > 0 ? find_light(lighting, hit) : none;
  float pdf = 0;
  if (index != none) {
    const Light& light = lighting.lights[index];
    pdf = surface_light_pdf<F>(scene, light, path.ray, hit.distance) *
          light_pmf(lighting, light, path.previous_receiver());
  }
  return contribution(settings, path, radiance, pdf);
}

/// Where the path's ray passes through a shadowless light before its hit, which is `t_max` away. Otherwise the distance
/// is 0, as it is for a camera ray: that meets the light's surface, if it has one to be seen.
template <Features F, uint32_t Shapes = light_kind::sphere | light_kind::flat>
CUTRACE_FN AreaSample cross_light(const SceneView& scene, const Light& light, const PathState& path, float t_max) {
  const bool instanced = (F & feature::special_lights) != 0 && (light.kind & light_kind::instanced) != 0;
  const Ray ray = instanced ? eval_transform<F>(scene, light.instance, path.ray.time).ray_to_local(path.ray) : path.ray;
  const bool sphere = Shapes == light_kind::sphere || (Shapes & light.kind & light_kind::sphere) != 0;
  AreaSample point = sphere ? intersect_sphere_light(light, ray) : intersect_flat_light(light, ray);
  // A light that lies on a surface shines from it, as it does for shadow rays.
  const bool crossed = path.bounces > 0 && point.distance > 0 && point.distance <= t_max + tie_tolerance(scene, t_max);
  point.distance = crossed ? point.distance : 0;
  return point;
}

/// What the sample gains from that.
template <Features F>
CUTRACE_FN vec3 crossing_contribution(const SceneView& scene, const Lighting& lighting, const TraceSettings& settings,
                                      const PathState& path, const Light& light, float t_max) {
  const AreaSample point = cross_light<F>(scene, light, path, t_max);
  if (point.distance == 0) return vec3(0);
  const bool special = (F & feature::special_lights) != 0 && (light.kind & special_light_kinds) != 0;
  const vec3 radiance = special ? special_radiance<F>(scene, light, path.ray, point) : plain_radiance(light, point);
  return contribution(settings, path, radiance,
                      surface_light_pdf<F>(scene, light, path.ray, point.distance) *
                          light_pmf(lighting, light, path.previous_receiver()));
}

/// Next-event estimation at one vertex: the light that was picked for it, and a sample of that light.
struct DirectLight {
  vec3 receiver_normal{0};
  LightTreeSample pick{};
  float v = 0;           ///< With `pick.u`, the random numbers for the point on the light.
  LightSample sample{};  ///< As if this light were always picked.

  [[nodiscard]] CUTRACE_FN vec2 uv() const { return {pick.u, v}; }
};

/// One pair of numbers picks a child of the light tree's root and a point on it, so the two are stratified together.
template <int Width>
CUTRACE_FN DirectLight pick_at_root(const LightNode& root, const PathState& path, const Receiver& receiver) {
  const vec2 u = path.get_2d(Dimension::light);
  return {receiver.normal, sample_child<Width, Lanes::paths>(root, receiver, u.x), u.y};
}

/// A new number for a pick that had to descend below the root, since each level uses up some of the old one's bits.
CUTRACE_FN float number_after_descent(const PathState& path) { return path.get_2d(Dimension::light_point).x; }

template <Features F>
CUTRACE_FN DirectLight sample_direct_light(const SceneView& scene, const Lighting& lighting, const PathState& path,
                                           const Receiver& receiver) {
  const LightNode& root = lighting.nodes[lighting.root];
  DirectLight direct =
      with_width(root, [&](auto width) { return pick_at_root<decltype(width)::value>(root, path, receiver); });
  if (!direct.pick.at_light()) {
    while (!direct.pick.at_light()) direct.pick = descend_light_tree(lighting, direct.pick, receiver);
    direct.pick.u = number_after_descent(path);
  }
  direct.sample = sample_light<F>(scene, lighting.sky, lighting.lights[direct.pick.child], receiver.position,
                                  path.ray.time, direct.uv());
  return direct;
}

/// The random numbers of one bounce, apart from those of light sampling.
struct BounceSamples {
  vec2 direction;
  float lobe;
  float roulette;
};

CUTRACE_FN BounceSamples make_bounce_samples(const PathState& path) {
  const vec2 choices = path.get_2d(Dimension::choices);
  return {path.get_2d(Dimension::scatter), choices.x, choices.y};
}

/// All that a bounce needs from a BSDF, in world space: its value toward the light sample, and a sample of its own.
struct ShadingResult {
  BsdfEval to_light;
  BsdfSample next;
  Underside underside;
  vec3 channel_weight{1};  ///< It is 1 unless the path keeps only one colour channel here.
  float survival = 0;      ///< If positive, a guide's probability that the path goes on.
};

/// The direction toward the viewer, in the BSDF's frame.
CUTRACE_FN vec3 local_viewer(const Frame& frame, const PathState& path) {
  const vec3 wo = frame.to_local(-path.ray.direction);
  return {wo.x, wo.y, max(wo.z, 1e-6F)};
}

template <class Bsdf>
CUTRACE_FN ShadingResult shade(const Shading<Bsdf>& shading, const PathState& path, const DirectLight& direct,
                               const BounceSamples& samples) {
  const vec3 wo = local_viewer(shading.frame, path);
  BsdfSample next = shading.bsdf.sample(wo, samples.direction, samples.lobe);
  next.wi = normalize(shading.frame.to_world(next.wi));
  const BsdfEval to_light = shading.bsdf.eval(wo, shading.frame.to_local(direct.sample.direction));
  return {to_light, next, shading.underside};
}

/// Glass that disperses light bends each wavelength in its own way, so the path goes on with only one. Gives the BSDF
/// that wavelength, and returns the weight of its channel.
CUTRACE_FN vec3 choose_wavelength(Extended& bsdf, const PathState& path) {
  if (!(bsdf.dispersion > 0)) return vec3(1);
  const WavelengthSample sample = sample_wavelength(path.throughput, path.sampler.get_2d(Dimension::wavelength));
  bsdf.set_wavelength(sample.wavelength);
  return sample.weight;
}

CUTRACE_FN ShadingResult shade(Shading<Extended> shading, const PathState& path, const DirectLight& direct,
                               const BounceSamples& samples) {
  const vec3 channel_weight = choose_wavelength(shading.bsdf, path);
  ShadingResult shaded = shade<Extended>(shading, path, direct, samples);
  shaded.channel_weight = channel_weight;
  return shaded;
}

/// Where a ray in a given direction leaves a surface.
struct SpawnedRay {
  vec3 shift;  ///< From Surface::origin to the ray's origin.
  float kept;  ///< 0 if the direction is lost under the surface, or else 1.
};

CUTRACE_FN SpawnedRay spawn_ray(const Surface& surface, Underside underside, const vec3& arrival,
                                const vec3& direction) {
  const float cosine = dot(surface.normal, direction);
  float height = 0;
  if (underside == Underside::traced) height = surface.terminator_offset * saturate(2 - 8 * cosine);
  const bool enters = underside == Underside::entered && cosine < 0;
  if (enters) height = -2 * surface.ray_offset;
  const vec3 shift = surface.normal * height;
  return {select(enters, shift + arrival * surface.setback, shift),
          static_cast<float>(cosine > 0 || underside != Underside::lost)};
}

/// The sample gains `light` times the transmittance along the ray.
struct ShadowRay {
  Ray ray;
  float t_max;  ///< Zero if the ray carries no light, and need not be traced.
  vec3 light;
};

CUTRACE_FN ShadowRay make_shadow_ray(const SceneView& scene, const TraceSettings& settings, const PathState& path,
                                     const Surface& surface, const DirectLight& direct, const ShadingResult& shaded) {
  const LightSample& sample = direct.sample;
  const SpawnedRay spawned = spawn_ray(surface, shaded.underside, path.ray.direction, sample.direction);
  const float pmf = direct.pick.pmf;
  const float weight = sample.pdf > 0 ? mis_weight(settings, sample.pdf * pmf, shaded.to_light.pdf) : 1;
  const vec3 value = path.throughput * shaded.channel_weight * shaded.to_light.value * sample.weight;
  const vec3 light =
      clamp_contribution(settings, value * (pmf > 0 ? weight * spawned.kept / pmf : 0), path.bounces + 1);
  // The ray ends before the surfaces that tie with the light.
  const float t_max = max(sample.t_max - tie_tolerance(scene, sample.t_max), tiny);
  // The direction is corrected so that the ray still ends at the same point when its origin is shifted.
  const vec3 direction = sample.direction - spawned.shift * (1 / max(t_max, max_component(absolute(spawned.shift))));
  return {{surface.origin + spawned.shift, direction, path.ray.time}, max_component(light) > 0 ? t_max : 0, light};
}

/// The path after a bounce, or an ended one. Russian roulette starts mild and grows stricter with each bounce, because
/// ending paths sooner costs more in noise than it saves in time. A guide knows better, where there is one.
CUTRACE_FN PathState continue_path(const SceneView& scene, const TraceSettings& settings, PathState path,
                                   const Surface& surface, const DirectLight& direct, const ShadingResult& shaded,
                                   const BounceSamples& samples) {
  const BsdfSample& next = shaded.next;
  const SpawnedRay spawned = spawn_ray(surface, shaded.underside, path.ray.direction, next.wi);
  const vec3 throughput = path.throughput * shaded.channel_weight * next.weight;
  const float threshold = min(0.12F * static_cast<float>(path.bounces), 0.8F) * scene.guide.roulette_scale;
  const float survival =
      shaded.survival > 0 ? shaded.survival : std::sqrt(min(max_component(throughput) / threshold, 1));
  const bool can_gain_light = scene.emissive || path.bounces + 1 < settings.max_bounces;
  const bool goes_on = can_gain_light && max_component(throughput) > 0 && spawned.kept > 0 &&
                       throughput.x + throughput.y + throughput.z < far_away && samples.roulette < survival;
  path.ray = {surface.origin + spawned.shift, next.wi, path.ray.time};
  path.throughput = select(goes_on, throughput * (1 / survival), vec3(0));
  path.previous = {direct.receiver_normal, next.pdf, direct.pick.sky_pmf};
  ++path.bounces;
  return path;
}

}  // namespace cutrace::device
