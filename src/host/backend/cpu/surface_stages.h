// The stages that do for a batch what `find_surface` does for one path, and those that read the material there.
#pragma once

#include "host/backend/cpu/grouping.h"

namespace cutrace::cpu {

/// The counterpart of HitGeometry for a vector loop: it has no branches, and reads what has been gathered.
template <HitShape Shape>
struct GatheredGeometry {
  const SceneView& scene;
  const Batch& batch;
  Lane lane;
  Ray ray = batch.grouped.states[lane].ray;
  Hit hit = batch.grouped.hits[lane];

  static constexpr PrimitiveKind kind() {
    if (Shape == HitShape::triangle || Shape == HitShape::instanced_triangle) return PrimitiveKind::triangle;
    return Shape == HitShape::quad ? PrimitiveKind::quad : PrimitiveKind::sphere;
  }
  static constexpr bool instanced() { return Shape >= HitShape::instanced_sphere; }
  [[nodiscard]] CUTRACE_FN vec4 plane() const { return batch.planes[lane]; }
  [[nodiscard]] CUTRACE_FN Sphere sphere() const { return batch.spheres[lane]; }
  [[nodiscard]] CUTRACE_FN Triangle triangle() const { return batch.triangles[lane]; }
  [[nodiscard]] CUTRACE_FN InstanceTransform transform() const { return batch.transforms[lane]; }
};

inline CUTRACE_STAGE void gather_triangles(CUTRACE_STAGE_INPUTS) {
  static_assert(offsetof(Vertex, position) == 0 && offsetof(Vertex, normal) == offsetof(Corner, normal));
  const auto indices = [&](Lane lane) -> auto& { return vertex_indices(scene, batch.grouped.hits[lane].primitive); };
  for_each_lane(range, [&](Lane lane) { __builtin_prefetch(&indices(lane)); });
  for_each_lane(range, [&](Lane lane) {
    for (int corner = 0; corner < 3; ++corner) __builtin_prefetch(&scene.vertices[indices(lane)[corner]]);
  });
  batch.triangles.part(&Triangle::a).gather(range, [&](Lane lane) { return &scene.vertices[indices(lane).x]; });
  batch.triangles.part(&Triangle::b).gather(range, [&](Lane lane) { return &scene.vertices[indices(lane).y]; });
  batch.triangles.part(&Triangle::c).gather(range, [&](Lane lane) { return &scene.vertices[indices(lane).z]; });
}

template <HitShape Shape>
CUTRACE_STAGE void find_surfaces(CUTRACE_STAGE_INPUTS) {
  using Geometry = GatheredGeometry<Shape>;
  constexpr bool triangles = Geometry::kind() == PrimitiveKind::triangle;
  const Soa<Hit>& hits = batch.grouped.hits;
  if (triangles) gather_triangles(scene, settings, batch, range);
  if (Geometry::kind() == PrimitiveKind::quad)
    batch.planes.gather(range, [&](Lane lane) { return &scene.quads[hits[lane].primitive].height; });
  if (Geometry::kind() == PrimitiveKind::sphere)
    batch.spheres.gather(range, [&](Lane lane) { return &sphere_of(scene, hits[lane].primitive); });
  batch.colors.gather(range, [&](Lane lane) { return &batch.material(scene, lane).color; });
  for_each_lane(range, [&](Lane lane) {
    if (Geometry::instanced())
      batch.transforms.set(lane,
                           eval_transform<feature::all>(scene, hits[lane].instance, batch.grouped.rays()[lane].time));
  });
  for_lanes(range, [&](Lane lane) {
    const Geometry at{scene, batch, lane};
    batch.surfaces.set(lane, make_surface(at, vec3(batch.colors[lane])));
  });
  if (!triangles || !has<feature::all>(scene, feature::principled)) return;
  for_lanes(range, [&](Lane lane) {
    const float offset = eval_terminator_offset(Geometry{scene, batch, lane}, batch.surfaces[lane].normal);
    batch.surfaces.part(&Surface::terminator_offset).set(lane, offset);
  });
}

/// Whether the camera would pass through any of the surfaces.
inline CUTRACE_STAGE bool any_culled(CUTRACE_STAGE_INPUTS) {
  for_lanes(range, [&](Lane lane) {
    batch.keys.set(lane, is_culled(batch.grouped.materials[lane].traits, batch.surfaces[lane]) ? 1 : 0);
  });
  batch.chosen.select(batch.keys, range, 1);
  return batch.chosen.count > 0;
}

/// Calls `visit` with the lane and a TextureContext for each path whose material has any of the traits.
template <Features F, class Visit>
CUTRACE_FN void for_traits(const SceneView& scene, Batch& batch, Range range, uint32_t traits, const Visit& visit) {
  batch.chosen.select(batch.grouped.materials.part(&HitMaterial::traits), range, traits);
  for (const uint32_t lane : batch.chosen) {
    const Ray ray = batch.grouped.rays()[lane];
    const Hit hit = batch.grouped.hits[lane];
    CUTRACE_INLINED visit(lane, TextureContext<F>{scene, batch.material(scene, lane), ray, hit});
  }
}

/// Does what `TextureContext::color` does, but prefetches all texels before it reads the first.
template <Features F>
CUTRACE_STAGE void texture_surfaces(CUTRACE_STAGE_INPUTS) {
  Soa<vec3>& colors = batch.surfaces.part(&Surface::color);
  for_traits<F>(scene, batch, range, trait::vertex_colors,
                [&](uint32_t lane, const auto& context) { colors.set(lane, context.untextured_color()); });
  for_traits<F>(scene, batch, range, trait::textured, [&](uint32_t lane, const auto& context) {
    const TextureLookup& lookup = batch.color_lookups[lane] = context.lookup(Slot::color);
    prefetch(lookup.texels, texel_indices(lookup.footprint));
  });
  for (const uint32_t lane : batch.chosen)
    colors.set(lane, colors[lane] * vec3(batch.color_lookups[lane].read(scene, true)));
}

inline CUTRACE_STAGE void read_principled_maps(CUTRACE_STAGE_INPUTS) {
  for_lanes(range, [&](Lane lane) { batch.principled_maps.set(lane, {batch.surfaces[lane].shading_normal}); });
  for_traits<feature::all>(scene, batch, range, trait::mapped, [&](uint32_t lane, const auto& context) {
    batch.principled_maps.set(lane, eval_principled_maps(context, batch.surfaces[lane]));
  });
}

inline CUTRACE_STAGE void make_extended_bsdfs(CUTRACE_STAGE_INPUTS) {
  for (int lane = range.begin; lane < range.end; ++lane) {
    const Ray ray = batch.grouped.rays()[lane];
    const Hit hit = batch.grouped.hits[lane];
    const TextureContext<feature::all> context{scene, batch.material(scene, lane), ray, hit};
    batch.extended.set(lane, make_extended_shading(context, batch.surfaces[lane]));
  }
}

inline CUTRACE_STAGE void add_emitters(CUTRACE_STAGE_INPUTS) {
  batch.chosen.select(batch.grouped.materials.part(&HitMaterial::traits), range, trait::emits);
  for (const uint32_t lane : batch.chosen) {
    const PathState path = batch.grouped.states[lane];
    if (!path.alive()) continue;
    batch.add_light(lane,
                    emitter_contribution<feature::all>(scene, scene.lighting, settings, path, batch.grouped.hits[lane],
                                                       batch.material(scene, lane), batch.surfaces[lane]));
  }
}

}  // namespace cutrace::cpu
