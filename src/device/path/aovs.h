#pragma once

#include "device/material/shading.h"
#include "device/path/camera.h"
#include "device/path/culling.h"

namespace cutrace::device {

/// The ray through the centres of the pixel and of the lens, at the moment when the shutter opens.
CUTRACE_FN Ray center_ray(const SceneView& scene, const FilmLayout& layout, const Pixel& pixel) {
  return camera_ray(first_camera(scene, pixel.view), layout, vec2(pixel.x, pixel.y) + 0.5F, vec2(0), 0);
}

CUTRACE_FN uint32_t object_id(const SceneView& scene, const Hit& hit) {
  if (hit.instance != none) return scene.instances[hit.instance].id;
  const auto started = [&](uint32_t part) { return scene.parts[part].first <= hit.primitive; };
  return scene.parts[partition_point(1, scene.parts.size, started) - 1].id;
}

/// A pixel's depth, id and position, from its centre ray, which may have moved on from `start` past culled faces. The
/// other AOVs are then summed by `add_to_aovs`.
CUTRACE_FN Aovs start_aovs(const SceneView& scene, const Pixel& pixel, const vec3& start, const Ray& ray,
                           const Hit& hit) {
  Aovs aovs{};
  if (!hit.found()) return aovs;
  const vec3 axis = camera_axis(first_camera(scene, pixel.view));
  aovs.depth = hit.distance * dot(ray.direction, axis) + dot(ray.origin - start, axis);
  aovs.id = object_id(scene, hit);
  aovs.position = scene.origin + (ray.origin + ray.direction * hit.distance);
  return aovs;
}

CUTRACE_FN void add_to_aovs(const SceneView& scene, const TraceSettings& settings, const Ray& ray, const Hit& hit,
                            float weight, Aovs& aovs) {
  if (!hit.found()) return;
  constexpr Features all = feature::all;
  const Material& material = scene.materials[material_of<all>(scene, hit)];
  const Surface surface = make_surface(eval_surface_point(HitGeometry<all>{scene, ray, hit}), ray.direction, vec3(0));
  const TextureContext<all> context{scene, material, ray, hit};
  const vec3 normal = context.has_texture(Slot::normal)
                          ? mapped_normal(context, Slot::normal, tangent_frame(context, surface), surface)
                          : surface.shading_normal;
  aovs.albedo += context.color() * weight;
  aovs.normal += normal * weight;
  if (!settings.material_aovs) return;
  aovs.emission += eval_emission<all>(scene, material, ray, hit, surface.front != 0) * weight;
  aovs.metallic += material.metallic * context.scalar(Slot::metallic) * weight;
  aovs.roughness += material.roughness * context.scalar(Slot::roughness) * weight;
}

}  // namespace cutrace::device
