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
/// other AOVs are then summed by `add_averaged_aovs`.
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

CUTRACE_FN vec3 shading_normal_aov(const TextureContext<feature::all>& context, const Surface& surface) {
  return context.has_texture(Slot::normal)
             ? mapped_normal(context, Slot::normal, tangent_frame(context, surface), surface)
             : surface.shading_normal;
}

/// One sample of the AOVs that are averaged over the pixel.
CUTRACE_FN Aovs sample_aovs(const SceneView& scene, const TraceSettings& settings, const Ray& ray, const Hit& hit) {
  Aovs aovs{};
  if (!hit.found()) return aovs;
  constexpr Features all = feature::all;
  const Material& material = scene.materials[material_of<all>(scene, hit)];
  const Surface surface = make_surface(eval_surface_point(HitGeometry<all>{scene, ray, hit}), ray.direction, vec3(0));
  const TextureContext<all> context{scene, material, ray, hit};
  aovs.albedo = context.color();
  aovs.normal = shading_normal_aov(context, surface);
  if (!settings.material_aovs) return aovs;
  aovs.emission = eval_emission<all>(scene, material, ray, hit, surface.front != 0);
  aovs.metallic = material.metallic * context.scalar(Slot::metallic);
  aovs.roughness = material.roughness * context.scalar(Slot::roughness);
  return aovs;
}

CUTRACE_FN void add_averaged_aovs(const Aovs& sample, float weight, Aovs& aovs) {
  aovs.albedo += sample.albedo * weight;
  aovs.normal += sample.normal * weight;
  aovs.emission += sample.emission * weight;
  aovs.metallic += sample.metallic * weight;
  aovs.roughness += sample.roughness * weight;
}

}  // namespace cutrace::device
