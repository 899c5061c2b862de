#include "host/bake/baked_scene.h"

namespace cutrace {

SceneView bind_offsets(SceneView scene, const std::byte* base) {
  const auto bind = [base]<class... T>(device::Span<T>&... spans) {
    ((spans.data = reinterpret_cast<const T*>(base + spans.offset)), ...);
  };
  device::Sky& sky = scene.lighting.sky;
  bind(scene.buffer, scene.quads, scene.spheres, scene.triangles, scene.vertices, scene.second_uvs,
       scene.primitive_materials, scene.surface_areas, scene.ranked_quads, scene.parts, scene.instances, scene.poses,
       scene.accel.meshes, scene.accel.octant_entries, scene.materials, scene.textures, scene.tables,
       scene.extended_values, scene.extended_tables.sheen_albedo, scene.extended_tables.glass_albedo,
       scene.lighting.lights, scene.lighting.nodes, sky.texels, sky.marginal_cdf, sky.conditional_cdf,
       sky.marginal_guide, sky.conditional_guide);
  return scene;
}

SceneView BakedScene::view() const { return bind_offsets(header().offsets, bytes_.data()); }

}  // namespace cutrace
