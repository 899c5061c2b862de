// The albedo and the normal that guide the denoiser. Unlike the AOVs, they are those of what mirrors and glass show.
#pragma once

#include "device/kernel/bounce.h"

namespace cutrace::device {

/// The traits of the materials that a guide's ray goes on from, if it picks their smooth lobe.
inline constexpr uint32_t followed_traits = trait::caster | trait::smooth_glass | trait::clear;

struct DenoiserGuide {
  vec3 albedo;
  vec3 normal;
};

/// Follows a camera ray from its first hit. A sky has no albedo, so its radiance stands in.
template <class Trace>
CUTRACE_RARE DenoiserGuide follow_smooth_bounces(const SceneView& scene, int view, PathState path, Hit hit,
                                                 Trace& trace) {
  constexpr Features all = feature::all;
  constexpr int most_bounces = 8;
  const VolumeState in_air;
  vec3 normal(0);
  for (; hit.found(); hit = trace(path_query<all>(path))) {
    const PathVertex vertex = find_vertex<all>(scene, path.ray, hit, in_air);
    const Surface& surface = vertex.surface;
    if (++path.bounces > most_bounces) return {path.throughput * surface.color, surface.shading_normal};
    if ((vertex.traits & trait::clear) != 0) {
      path.ray.origin = origin_behind(surface, path.ray.direction);
      continue;
    }
    normal = shading_normal_aov(TextureContext<all>{scene, vertex.material, path.ray, hit}, surface);
    if ((vertex.traits & followed_traits) == 0) return {path.throughput * surface.color, normal};
    const auto type = static_cast<BsdfType>(vertex.traits & trait::bsdf_type_mask);
    const ShadingResult shaded =
        shade_vertex<all>(scene, type, vertex, hit, path, {}, make_bounce_samples(path), false);
    const BsdfSample& next = shaded.next;
    if (next.pdf > 0 || !(max_component(next.weight) > 0)) return {path.throughput * surface.color, normal};
    // A refraction's weight also scales radiance by the indices, which is no part of an albedo.
    const bool through = dot(next.wi, surface.normal) < 0;
    path.throughput *= through ? surface.color : glm::min(next.weight, vec3(1));
    path.ray = {surface.origin + spawn_ray(surface, shaded.underside, path.ray.direction, next.wi).shift, next.wi,
                path.ray.time};
  }
  const vec3 sky = eval_sky(lighting_of<all>(scene, view).sky, path.ray.direction).radiance;
  return {path.throughput * glm::min(sky, vec3(1)), normal};
}

/// Adds one sample's camera ray to a pixel's AOVs, and to its guides if they are wanted.
template <class Trace>
CUTRACE_FN void add_to_aovs_and_guides(const SceneView& scene, const TraceSettings& settings, int view,
                                       const PathState& path, const Hit& hit, float weight, Aovs& aovs, Trace& trace) {
  const Aovs own = sample_aovs(scene, settings, path.ray, hit);
  add_averaged_aovs(own, weight, aovs);
  if (!settings.denoiser_guides) return;
  const bool follows = hit.found()
                           ? (scene.materials[material_of<feature::all>(scene, hit)].traits & followed_traits) != 0
                           : !settings.transparent;
  const DenoiserGuide guide =
      follows ? follow_smooth_bounces(scene, view, path, hit, trace) : DenoiserGuide{own.albedo, own.normal};
  aovs.guide_albedo += guide.albedo * weight;
  aovs.guide_normal += guide.normal * weight;
}

}  // namespace cutrace::device
