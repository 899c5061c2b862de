// The stages that do what `find_surface` does for one path, and see what glows.
#pragma once

#include "host/backend/cpu/grouping.h"

namespace cutrace::cpu {

template <Form F>
CUTRACE_FN Contact contact_at(const SceneView& scene, const Batch& batch, std::ptrdiff_t lane) {
  const Ray ray = batch.grouped.traced.rays[lane];
  const Hit hit = batch.grouped.traced.hits[lane];
  if constexpr (F == Form::quad) return quad_contact(scene.quads[hit.primitive].height, ray, hit.distance);
  if constexpr (F == Form::sphere) return sphere_contact(sphere_of(scene, hit.primitive), ray, hit.distance);
  if constexpr (F == Form::triangle) return triangle_contact(batch.facets[lane], hit);
  if constexpr (F == Form::placed_triangle)
    return contact_to_world(triangle_contact(batch.facets[lane], hit), batch.placements[lane]);
  if constexpr (F == Form::placed_sphere) return find_contact<feature::all>(scene, ray, hit);
}

template <Form F>
CUTRACE_STAGE void find_surfaces(CUTRACE_STAGE_INPUTS) {
  const RayBatch& traced = batch.grouped.traced;
  constexpr bool placed = F == Form::placed_triangle;
  constexpr bool triangles = F == Form::triangle || placed;
  if constexpr (triangles) {
    for_each_lane(range, [&](std::ptrdiff_t lane) {
      __builtin_prefetch(&scene.vertices[triangle_of(scene, traced.hits[lane].primitive).y]);
    });
    for_each_lane(range, [&](std::ptrdiff_t lane) {
      batch.facets.set(lane, facet_of(scene, traced.hits[lane].primitive));
      if (placed)
        batch.placements.set(lane, placement_at<feature::all>(scene, scene.instances[traced.hits[lane].instance],
                                                              traced.rays[lane].time));
    });
  }
  const auto find = [&](std::ptrdiff_t lane) {
    const vec3 color = scene.materials[batch.grouped.struck[lane].material].color;
    batch.surfaces.set(lane, face_viewer(contact_at<F>(scene, batch, lane), traced.rays[lane].direction, color));
  };
  if constexpr (F == Form::placed_sphere) {
    for_each_lane(range, find);
  } else {
    for_lanes(range, find);
  }
  if (!triangles || !has<feature::all>(scene, feature::principled)) return;
  for_lanes(range, [&](std::ptrdiff_t lane) {
    vec3 side = batch.surfaces[lane].normal;
    if (placed) side = side * batch.placements[lane].to_world.linear;
    batch.surfaces.part<float>(offsetof(Surface, lift))
        .set(lane, bulge_height(batch.facets[lane], traced.hits[lane], side));
  });
}

template <Features F>
CUTRACE_STAGE void paint_surfaces(CUTRACE_STAGE_INPUTS) {
  const auto with_paint = [&](uint32_t trait, const auto& use) {
    batch.chosen.select_any(batch.grouped.struck.column(offsetof(Struck, traits)), range, trait);
    for (const uint32_t lane : batch.chosen) {
      const Ray ray = batch.grouped.traced.rays[lane];
      const Hit hit = batch.grouped.traced.hits[lane];
      CUTRACE_INLINED use(lane, Paint<F>{scene, scene.materials[batch.grouped.struck[lane].material], ray, hit});
    }
  };
  Columns<vec3>& colors = batch.surfaces.part<vec3>(offsetof(Surface, color));
  with_paint(trait::vertex_colors, [&](uint32_t lane, const Paint<F>& paint) {
    colors.set(lane, colors[lane] * vec3(paint.vertex_color()));
  });
  // All texels are on their way before the first is needed.
  with_paint(trait::painted, [&](uint32_t lane, const Paint<F>& paint) {
    const Footprint& at = batch.footprints[lane] = paint.locate(Slot::color);
    __builtin_prefetch(at.above + at.across.first, 0, 2);
    __builtin_prefetch(at.below + at.across.first, 0, 2);
  });
  for (const uint32_t lane : batch.chosen)
    colors.set(lane, colors[lane] * vec3(filter(scene, batch.footprints[lane], true)));
}

inline CUTRACE_STAGE void see_emitters(CUTRACE_STAGE_INPUTS, int bounces) {
  batch.chosen.select_any(batch.grouped.struck.column(offsetof(Struck, traits)), range, trait::emits);
  for (const uint32_t lane : batch.chosen) {
    const Path path = batch.grouped[lane];
    if (!path.alive()) continue;
    add_light(batch, lane,
              from_surface<feature::all>(scene, settings, path, batch.grouped.traced.hits[lane],
                                         scene.materials[batch.grouped.struck[lane].material],
                                         batch.surfaces[lane].front != 0, bounces));
  }
}

}  // namespace cutrace::cpu
