// The stages that do what `find_surface` does for one path, and see what glows.
#pragma once

#include "host/backend/cpu/grouping.h"

namespace cutrace::cpu {

template <HitShape F>
CUTRACE_FN SurfacePoint surface_point_at(const SceneView& scene, const Batch& batch, std::ptrdiff_t lane) {
  const Ray ray = batch.grouped.traced.rays[lane];
  const Hit hit = batch.grouped.traced.hits[lane];
  if constexpr (F == HitShape::quad) return eval_quad_point(scene.quads[hit.primitive].height, ray, hit.distance);
  if constexpr (F == HitShape::sphere) return eval_sphere_point(sphere_of(scene, hit.primitive), ray, hit.distance);
  if constexpr (F == HitShape::triangle) return eval_triangle_point(batch.triangles[lane], hit);
  if constexpr (F == HitShape::instanced_triangle)
    return surface_point_to_world(eval_triangle_point(batch.triangles[lane], hit), batch.transforms[lane]);
  if constexpr (F == HitShape::instanced_sphere) return eval_surface_point<feature::all>(scene, ray, hit);
}

template <HitShape F>
CUTRACE_STAGE void find_surfaces(CUTRACE_STAGE_INPUTS) {
  const RayBatch& traced = batch.grouped.traced;
  constexpr bool instanced = F == HitShape::instanced_triangle;
  constexpr bool triangles = F == HitShape::triangle || instanced;
  if constexpr (triangles) {
    for_each_lane(range, [&](std::ptrdiff_t lane) {
      __builtin_prefetch(&scene.vertices[vertex_indices(scene, traced.hits[lane].primitive).y]);
    });
    for_each_lane(range, [&](std::ptrdiff_t lane) {
      batch.triangles.set(lane, load_triangle(scene, traced.hits[lane].primitive));
      if (instanced)
        batch.transforms.set(lane, eval_transform<feature::all>(scene, scene.instances[traced.hits[lane].instance],
                                                                traced.rays[lane].time));
    });
  }
  const auto find = [&](std::ptrdiff_t lane) {
    const vec3 color = scene.materials[batch.grouped.materials[lane].material].color;
    batch.surfaces.set(lane, make_surface(surface_point_at<F>(scene, batch, lane), traced.rays[lane].direction, color));
  };
  if constexpr (F == HitShape::instanced_sphere) {
    for_each_lane(range, find);
  } else {
    for_lanes(range, find);
  }
  if (!triangles || !has<feature::all>(scene, feature::principled)) return;
  for_lanes(range, [&](std::ptrdiff_t lane) {
    vec3 side = batch.surfaces[lane].normal;
    if (instanced) side = side * batch.transforms[lane].to_world.linear;
    batch.surfaces.part<float>(offsetof(Surface, terminator_offset))
        .set(lane, eval_terminator_offset(batch.triangles[lane], traced.hits[lane], side));
  });
}

template <Features F>
CUTRACE_STAGE void texture_surfaces(CUTRACE_STAGE_INPUTS) {
  const auto for_trait = [&](uint32_t trait, const auto& use) {
    batch.chosen.select_any(batch.grouped.materials.column(offsetof(HitMaterial, traits)), range, trait);
    for (const uint32_t lane : batch.chosen) {
      const Ray ray = batch.grouped.traced.rays[lane];
      const Hit hit = batch.grouped.traced.hits[lane];
      CUTRACE_INLINED use(lane,
                          TextureContext<F>{scene, scene.materials[batch.grouped.materials[lane].material], ray, hit});
    }
  };
  Soa<vec3>& colors = batch.surfaces.part<vec3>(offsetof(Surface, color));
  for_trait(trait::vertex_colors, [&](uint32_t lane, const TextureContext<F>& context) {
    colors.set(lane, colors[lane] * vec3(context.vertex_color()));
  });
  // All texels are on their way before the first is needed.
  for_trait(trait::textured, [&](uint32_t lane, const TextureContext<F>& context) {
    const Footprint& at = batch.footprints[lane] = context.footprint(Slot::color);
    __builtin_prefetch(at.above + at.across.first, 0, 2);
    __builtin_prefetch(at.below + at.across.first, 0, 2);
  });
  for (const uint32_t lane : batch.chosen)
    colors.set(lane, colors[lane] * vec3(filter(scene, batch.footprints[lane], true)));
}

inline CUTRACE_STAGE void add_emitters(CUTRACE_STAGE_INPUTS, int bounces) {
  batch.chosen.select_any(batch.grouped.materials.column(offsetof(HitMaterial, traits)), range, trait::emits);
  for (const uint32_t lane : batch.chosen) {
    const PathState path = batch.grouped[lane];
    if (!path.alive()) continue;
    add_light(batch, lane,
              emitter_contribution<feature::all>(scene, settings, path, batch.grouped.traced.hits[lane],
                                                 scene.materials[batch.grouped.materials[lane].material],
                                                 batch.surfaces[lane].front != 0, bounces));
  }
}

}  // namespace cutrace::cpu
