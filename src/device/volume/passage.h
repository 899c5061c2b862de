// The stages that only a scene with `feature::volumes` has. They take a path's ray, or a shadow ray, through media and
// through the surfaces that do not turn it.
#pragma once

#include "device/path/aovs.h"
#include "device/volume/flight.h"
#include "device/volume/interior.h"

namespace cutrace::device {

/// A ray that has passed this many surfaces is given up.
inline constexpr int max_passes = 1024;

/// What a path keeps beside its PathState.
struct VolumeState {
  InteriorList interior;
  Crossing crossing;  ///< That of the ray's hit, if its material is a `trait::boundary`.
  float skipped = 0;  ///< How far the ray's origin has moved on from the vertex at which it was sampled.
};

/// The volumes around the camera, for all the rays of a pixel.
template <class Trace>
CUTRACE_FN InteriorList camera_interior(const SceneView& scene, const FilmLayout& layout, const Pixel& pixel,
                                        Trace& trace) {
  return find_interior(scene, center_ray(scene, layout, pixel).origin, 0, trace);
}

/// The path with its ray starting at the vertex again, as MIS needs it.
CUTRACE_FN PathState from_vertex(PathState path, const VolumeState& volume) {
  path.ray.origin -= path.ray.direction * volume.skipped;
  return path;
}

/// As `crossing_contribution`, for a path whose throughput does not have the weight of its present flight yet.
CUTRACE_FN vec3 crossing_in_medium(const SceneView& scene, const Lighting& lighting, const TraceSettings& settings,
                                   const PathState& path, const VolumeState& volume, const Light& light, float t_max) {
  const float distance = cross_light<feature::all>(scene, light, path, t_max).distance;
  if (distance == 0) return vec3(0);
  PathState arrived = from_vertex(path, volume);
  arrived.throughput *= Flight(scene, settings, volume.interior.medium(scene), path).weight(distance, false);
  return crossing_contribution<feature::all>(scene, lighting, settings, arrived, light, far_away);
}

/// Traces the path's ray as far as it flies in its medium, and weighs the path for that. If there is a `gain`, it gets
/// the shadowless lights on the way.
template <class Trace>
CUTRACE_RARE Hit fly(const SceneView& scene, const Lighting& lighting, const TraceSettings& settings, PathState& path,
                     const VolumeState& volume, int segment, vec3* gain, Trace& trace) {
  const Flight flight(scene, settings, volume.interior.medium(scene), path);
  const Hit hit = trace(path_query<feature::all>(path, no_hit(flight.sample(segment))));
  for (uint32_t i = 0; gain != nullptr && i < lighting.shadowless.size; ++i) {
    const Light& light = lighting.lights[lighting.shadowless[i]];
    *gain += crossing_in_medium(scene, lighting, settings, path, volume, light, hit.distance);
  }
  path.throughput *= flight.weight(hit.distance, ends_in_medium(hit));
  return hit;
}

/// The traits of the materials that `pass_surfaces` must look at.
CUTRACE_FN uint32_t passed_traits(const PathState& path) {
  return trait::boundary | (path.bounces == 0 ? trait::backface_culling : 0);
}

/// Goes on from the path's first hit until it meets something that scatters it, or leaves the scene. Returns that hit,
/// and leaves the ray as if it had flown straight there from its vertex.
template <class Trace>
CUTRACE_FN Hit pass_surfaces(const SceneView& scene, const Lighting& lighting, const TraceSettings& settings,
                             PathState& path, VolumeState& volume, Hit hit, vec3* gain, Trace& trace) {
  for (int passes = 1; hit.found(); ++passes) {
    const uint32_t index = material_of<feature::all>(scene, hit);
    const uint32_t traits = scene.materials[index].traits;
    if ((traits & passed_traits(path)) == 0) break;
    const Surface surface = make_surface(HitGeometry<feature::all>{scene, path.ray, hit}, vec3(0));
    volume.crossing = {volume.interior};
    if ((traits & trait::boundary) != 0) {
      volume.crossing = cross_boundary(scene, path.ray, hit, surface, volume.interior, trace);
      // A shape that is not closed is no volume, so all that it can do is to dim the rays that meet its back.
      if (surface.front == 0 && volume_size(scene, hit) == 0)
        path.throughput *= exponential(scene.volumes.media[material_in(scene, index)].extinction * -hit.distance);
    }
    if (volume.crossing.visible && !(path.bounces == 0 && is_culled(traits, surface))) break;
    volume.interior = volume.crossing.behind;
    volume.skipped += hit.distance;
    path.ray.origin = origin_past(scene, surface, path.ray.direction);
    if (passes == max_passes) path.throughput = vec3(0);
    hit = path.alive() ? fly(scene, lighting, settings, path, volume, passes, gain, trace) : no_hit(far_away);
  }
  path = from_vertex(path, volume);
  hit.distance += volume.skipped;
  volume.skipped = 0;
  return hit;
}

/// Whether a ray that has been spawned at a surface with these traits has gone through a boundary.
CUTRACE_FN bool starts_behind(uint32_t traits, const Surface& surface, const Ray& ray) {
  return (traits & trait::boundary) != 0 && dot(ray.origin - surface.origin, surface.normal) < 0;
}

/// Takes a path that has bounced at a surface into the volumes on its side. `arrived` is the path before the bounce.
/// One that has gone straight through a pane keeps its previous vertex, since that vertex's light samples do so too.
CUTRACE_FN void leave_surface(const SceneView& scene, uint32_t traits, const Surface& surface, const PathState& arrived,
                              float distance, PathState& path, VolumeState& volume) {
  if (!starts_behind(traits, surface, path.ray)) return;
  volume.interior = volume.crossing.behind;
  path.ray.origin = origin_past(scene, surface, arrived.ray.direction);
  if ((traits & trait::pane) == 0 || path.previous.pdf > 0) return;
  path.ray.direction = arrived.ray.direction;
  path.previous = arrived.previous;
  volume.skipped = distance;
}

/// A shadow ray, with what decides its transmittance.
struct VolumeShadow {
  RayQuery<feature::all> query;  ///< With the camera's alpha mode, it is a ray toward the camera.
  InteriorList interior;
  int max_panes;  ///< Each pane counts as a bounce.
};

CUTRACE_FN VolumeShadow make_volume_shadow(const SceneView& scene, const TraceSettings& settings, uint32_t traits,
                                           const Surface& surface, const PathState& arrived, const VolumeState& volume,
                                           const ShadowRay& shadow) {
  VolumeShadow made{{shadow.ray, no_hit(shadow.t_max), AlphaMode::stochastic},
                    volume.interior,
                    settings.max_bounces - arrived.bounces - 1};
  if (starts_behind(traits, surface, shadow.ray)) {
    made.interior = volume.crossing.behind;
    made.query.ray.origin = origin_past(scene, surface, arrived.ray.direction);
    made.query.closest.distance -= 2 * surface.setback;
  }
  return made;
}

/// What is left of a shadow ray's light if it meets no surface.
CUTRACE_FN vec3 medium_transmittance(const SceneView& scene, const InteriorList& interior, float distance) {
  return interior.keys[0] != none ? exponential(interior.medium(scene).extinction * -distance) : vec3(1);
}

/// The fraction of its light that the shadow ray delivers. This uses up the ray, and its `max_panes`.
template <class Trace>
CUTRACE_RARE vec3 trace_transmittance(const SceneView& scene, VolumeShadow& shadow, Trace& trace) {
  const bool to_camera = shadow.query.alpha_mode != AlphaMode::stochastic;
  Ray& ray = shadow.query.ray;
  vec3 left(1);
  for (int passes = 0; passes < max_passes; ++passes) {
    const Hit hit = trace(shadow.query);
    left *= medium_transmittance(scene, shadow.interior, hit.distance);
    if (!hit.found()) return left;
    const Material& material = scene.materials[material_of<feature::all>(scene, hit)];
    if ((material.traits & (trait::passable | (to_camera ? trait::backface_culling : 0))) == 0) break;
    const Surface surface = find_surface<feature::all>({scene, ray, hit}, material);
    Crossing crossing{shadow.interior};
    if ((material.traits & trait::boundary) != 0)
      crossing = cross_boundary(scene, ray, hit, surface, shadow.interior, trace);
    const bool culled = to_camera && (material.traits & trait::backface_culling) != 0 && surface.front != 0;
    if (crossing.visible && !culled) {
      if ((material.traits & trait::pane) == 0 || shadow.max_panes-- <= 0) break;
      left *= pane_transmittance<feature::all>({scene, material, ray, hit}, surface);
    }
    shadow.interior = crossing.behind;
    ray.origin = origin_past(scene, surface, ray.direction);
    // The ray has moved a little aside, and must still end short of its light.
    shadow.query.closest.distance -= hit.distance + 4 * (surface.setback + surface.ray_offset);
    if (shadow.query.closest.distance <= 0) return left;
  }
  return vec3(0);
}

}  // namespace cutrace::device
