#include "host/bake/baked_scene.h"

namespace cutrace {
namespace {

template <class... T>
void bind_spans(const std::byte* base, device::Span<T>&... spans) {
  ((spans.data = reinterpret_cast<const T*>(base + spans.offset)), ...);
}

}  // namespace

device::Sky bind_offsets(device::Sky sky, const std::byte* base) {
  bind_spans(base, sky.texels, sky.marginal_cdf, sky.conditional_cdf, sky.marginal_guide, sky.conditional_guide);
  return sky;
}

SceneView bind_offsets(SceneView scene, const std::byte* base) {
  bind_spans(base, scene.buffer, scene.quads, scene.spheres, scene.triangles, scene.vertices, scene.second_uvs,
             scene.primitive_materials, scene.surface_areas, scene.ranked_quads, scene.parts, scene.instances,
             scene.poses, scene.accel.meshes, scene.accel.octant_entries, scene.materials, scene.textures, scene.tables,
             scene.extended_values, scene.extended_tables.sheen_albedo, scene.extended_tables.glass_albedo,
             scene.lighting.lights, scene.lighting.nodes, scene.lighting.shadowless, scene.volumes.primitive_sizes,
             scene.volumes.instance_sizes, scene.volumes.media, scene.caustics.casters, scene.caustics.primitive_cdfs);
  scene.lighting.sky = bind_offsets(scene.lighting.sky, base);
  return scene;
}

SceneView BakedScene::view() const { return bind_offsets(header().offsets, bytes_.data()); }

}  // namespace cutrace
