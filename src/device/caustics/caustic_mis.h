// Which paths both the camera and a light path can find, and with what densities.
//
// Such a path goes from the camera to a receiver that is not smooth, and from there by way of smooth casters to a
// light. Smooth bounces keep the density of rays for each unit of projected area and solid angle, so the two ways need
// only be compared at the last caster. There a light path is a light sample, and the camera's path is a BSDF sample.
#pragma once

#include "device/path/integrator.h"

namespace cutrace::device {

/// The density for each unit of area with which a sample's light paths start at the hit, or 0 if none do. It serves
/// only for MIS, and so need not know how an instance stretches its mesh.
CUTRACE_FN float caster_density(const Caustics& caustics, const Hit& hit) {
  const auto key = [](uint32_t instance, uint32_t primitive) { return std::uint64_t{instance} << 32 | primitive; };
  const uint32_t end = partition_point(0, caustics.casters.size, [&](uint32_t i) {
    return key(caustics.casters[i].instance, caustics.casters[i].first_primitive) <= key(hit.instance, hit.primitive);
  });
  if (end == 0) return 0;
  const Caster& caster = caustics.casters[end - 1];
  if (caster.instance != hit.instance || hit.primitive - caster.first_primitive >= caster.count) return 0;
  return caustics.light_paths * (caustics.caster_cdf[end] - caustics.caster_cdf[end - 1]) / caster.area;
}

/// Whether a smooth bounce between two directions, which point away from the surface, is the same both ways. It is not
/// where either would bend the shading normal.
CUTRACE_FN bool is_reversible(const Surface& surface, const vec3& first, const vec3& second) {
  const auto keeps_normal = [&](const vec3& direction) {
    const float side = std::copysign(1.0F, dot(direction, surface.normal));
    const vec3 shading = surface.shading_normal * side;
    return ensure_valid_reflection(shading, surface.normal * side, direction) == shading;
  };
  return keeps_normal(first) && keeps_normal(second);
}

/// The cosine of a direction with the surface. A point in a medium has none, and gives 1.
CUTRACE_FN float receiver_cosine(const Surface& surface, const vec3& direction) {
  return dot(surface.normal, surface.normal) > 0 ? dot(surface.normal, direction) : 1;
}

/// The factor from the BSDF's value or pdf at a receiver to the pixel's importance, or to the density of its rays. It
/// is 0 if light paths cannot find that bounce. `seen` is the direction of the camera's ray.
CUTRACE_FN float receiver_factor(const Camera& camera, const TraceSettings& settings, uint32_t traits,
                                 const Surface& surface, const vec3& seen, const vec3& wi) {
  const float facing = receiver_cosine(surface, -seen);
  const float lit = receiver_cosine(surface, wi);
  const float footprint = pixel_footprint(camera, settings.layout, surface.origin, seen);
  const uint32_t unseen = trait::camera_only | trait::hidden | (settings.transparent ? trait::catcher : 0);
  const bool found = facing > 0 && lit > 0 && footprint > 0 && (traits & unseen) == 0;
  return found ? facing / max(lit * footprint, tiny) : 0;
}

/// The pdf of a BSDF sample at the last caster that would find the light as often as the camera's paths do.
CUTRACE_FN float equivalent_pdf(float camera_density, float caster_cosine, float caster_density) {
  return min(max(camera_density * std::fabs(caster_cosine) / caster_density, tiny), far_away);
}

/// The density of the camera's rays after their first bounce, or 0. `arrived` is the path before that bounce.
template <Features F>
CUTRACE_FN float first_camera_density(const SceneView& scene, const TraceSettings& settings, int view, uint32_t traits,
                                      const Surface& surface, const Ray& arrived, const PathState& path) {
  return path.previous.pdf * receiver_factor(eval_camera<F>(scene, view, arrived.time), settings, traits, surface,
                                             arrived.direction, path.ray.direction);
}

/// Follows a later bounce of a path that has a `camera_density`. If light paths can still find the path, this gives it
/// the previous vertex that weighs it against them. Returns the density that it goes on with.
CUTRACE_FN float follow_caustic(const SceneView& scene, const Lighting& lighting, uint32_t traits, const Hit& hit,
                                const Surface& surface, const Ray& arrived, float camera_density, PathState& path) {
  if ((traits & trait::caster) == 0 || path.previous.pdf > 0) return 0;
  const float density = caster_density(scene.caustics, hit);
  if (!(density > 0) || !is_reversible(surface, -arrived.direction, path.ray.direction)) return 0;
  const float sky_pmf = lighting.sky.sampled ? sample_child<bvh_width, Lanes::children>(lighting.nodes[lighting.root],
                                                                                        {path.ray.origin, vec3(0)}, 0)
                                                   .sky_pmf
                                             : 0;
  path.previous = {vec3(0), equivalent_pdf(camera_density, dot(surface.normal, path.ray.direction), density), sky_pmf};
  return camera_density;
}

}  // namespace cutrace::device
