// The stages of integrator.h, composed into the steps that one CUDA thread takes for one path.
#pragma once

#include "device/caustics/caustic_mis.h"
#include "device/guide/path_log.h"
#include "device/path/matte_path.h"
#include "device/volume/passage.h"

namespace cutrace::device {

/// Adds to `sum` the shadowless lights that a path's ray passes on its way to `t_max`. With volumes, `fly` does that.
template <Features F>
CUTRACE_FN void add_crossed_lights(const SceneView& scene, const Lighting& lighting, const TraceSettings& settings,
                                   const PathState& path, float t_max, vec4& sum) {
  constexpr bool needed = (F & (feature::shadowless_lights | feature::volumes)) == feature::shadowless_lights;
  const uint32_t count = needed && path.bounces > 0 ? lighting.shadowless.size : 0;
  for (uint32_t i = 0; i != count; ++i) {
    const Light& light = lighting.lights[lighting.shadowless[i]];
    sum += vec4(crossing_contribution<F>(scene, lighting, settings, path, light, t_max), 0);
  }
}

/// Where a path scatters: on a surface, or in a medium.
struct PathVertex {
  const Material& material;
  uint32_t traits;  ///< Those of the material, or in a medium only its type.
  Surface surface;
};

template <Features F>
CUTRACE_FN PathVertex find_vertex(const SceneView& scene, const Ray& ray, const Hit& hit, const VolumeState& volume) {
  constexpr bool volumes = (F & feature::volumes) != 0;
  if (volumes && !hit.found()) {
    return {scene.materials[volume.interior.medium_index(scene)], static_cast<uint32_t>(BsdfType::medium),
            make_medium_point(ray, hit.distance)};
  }
  const Material& material = scene.materials[material_of<F>(scene, hit)];
  Surface surface = find_surface<F>({scene, ray, hit}, material);
  if (volumes && (material.traits & trait::boundary) != 0) surface.eta_scale = volume.crossing.eta_scale;
  return {material, material.traits, surface};
}

template <Features F>
CUTRACE_FN ShadingResult shade_vertex(const SceneView& scene, BsdfType type, const PathVertex& vertex, const Hit& hit,
                                      const PathState& path, const DirectLight& direct, const BounceSamples& samples,
                                      bool may_guide = true) {
  const bool guided = (F & feature::learned) != 0 && may_guide && scene.guide.cells.size > 0 && is_guided(scene, type);
  const uint32_t cell = guided ? find_guide_cell(scene.guide, vertex.surface) : 0;
  const auto visit = [&]<class Bsdf>(const Shading<Bsdf>& shading) CUTRACE_INLINE {
    if constexpr (Guided<Bsdf> && (F & feature::learned) != 0) {
      if (guided) return shade_guided(shading, path, direct, samples, scene.guide.cells[cell], vertex.surface.origin);
    }
    return shade(shading, path, direct, samples);
  };
  return with_shading(type, TextureContext<F>{scene, vertex.material, path.ray, hit}, vertex.surface, visit);
}

/// What a path keeps beside its PathState, for the features that few scenes have.
struct PathExtras {
  float camera_density = 0;  ///< As in caustic_mis.h.
  VolumeState volume;
  VolumeShadow shadow;
  PathLog* log = nullptr;      ///< Only a kernel with `feature::volumes` keeps one.
  MattePath* matte = nullptr;  ///< The same holds for this.
  bool caught = false;         ///< Whether the last bounce was the path's first at a shadow catcher.
};

/// Shades a path's hit. Adds what it finds to `sum`, moves the path on or ends it, and returns its shadow ray.
template <Features F>
CUTRACE_FN ShadowRay shade_hit(const SceneView& scene, const TraceSettings& settings, int view, const Hit& hit,
                               PathState& path, PathExtras& extras, vec4& sum) {
  const Lighting& lighting = lighting_of<F>(scene, view);
  add_crossed_lights<F>(scene, lighting, settings, path, hit.distance, sum);
  const PathVertex vertex = find_vertex<F>(scene, path.ray, hit, extras.volume);
  const auto& [material, traits, surface] = vertex;
  if (pass_culled_face<F>(path, material, surface)) return {};
  sum.w += coverage(settings, path, no_hit(0));
  if ((traits & trait::emits) != 0)
    sum += vec4(emitter_contribution<F>(scene, lighting, settings, path, hit, material, surface), 0);
  const BsdfType type = bsdf_type_for(settings, path, traits);
  if (type == BsdfType::absorber) {
    path.throughput = vec3(0);
    return {};
  }
  // Only `shade` runs inside the branches of the materials, so that the lanes of a warp do the rest together.
  const Receiver receiver{surface.origin, receiver_normal(type, material, surface, -path.ray.direction)};
  const DirectLight direct = samples_lights<F>(scene, lighting, type)
                                 ? sample_direct_light<F>(scene, lighting, path, receiver)
                                 : DirectLight{};
  const BounceSamples samples = make_bounce_samples(path);
  const ShadingResult shaded = shade_vertex<F>(scene, type, vertex, hit, path, direct, samples);
  const ShadowRay shadow = make_shadow_ray(scene, settings, path, surface, direct, shaded);
  const PathState arrived = path;
  path = continue_path(scene, settings, path, surface, direct, shaded, samples);
  if ((F & feature::learned) != 0 && scene.caustics.light_paths > 0) {
    float& density = extras.camera_density;
    if (arrived.bounces == 0) {
      density = first_camera_density<F>(scene, settings, view, traits, surface, arrived.ray, path);
    } else if (density > 0) {
      density = follow_caustic(scene, lighting, traits, hit, surface, arrived.ray, density, path);
    }
  }
  if constexpr ((F & feature::volumes) != 0) {
    if (extras.log != nullptr && is_guided(scene, type)) extras.log->add_vertex(surface, arrived, path);
    extras.caught = extras.matte != nullptr &&
                    extras.matte->bounce(traits & matte_traits(scene, settings), surface, arrived, path, sum);
    extras.shadow = make_volume_shadow(scene, settings, traits, surface, arrived, extras.volume, shadow);
    leave_surface(scene, traits, surface, arrived, hit.distance, path, extras.volume);
  }
  return shadow;
}

/// Adds to `sum` what a path finds whose ray has left the scene.
template <Features F>
CUTRACE_FN void shade_miss(const SceneView& scene, const TraceSettings& settings, int view, const PathState& path,
                           vec4& sum) {
  const Lighting& lighting = lighting_of<F>(scene, view);
  add_crossed_lights<F>(scene, lighting, settings, path, far_away, sum);
  sum.w += coverage(settings, path, no_hit(far_away));
  if (!sees_sky(lighting, settings, path)) return;
  sum += vec4(sky_contribution<true>(lighting, settings, path, eval_sky(lighting.sky, path.ray.direction)) +
                  sun_contribution(lighting, settings, path),
              0);
}

}  // namespace cutrace::device
