#include "host/bake/baked_scene.h"

#include <xxhash.h>

namespace cutrace {

SceneView BakedScene::view(const std::byte* base) const {
  SceneView scene = header().offsets;
  const auto bind = [base]<class... T>(device::Span<T>&... spans) {
    ((spans.data = reinterpret_cast<const T*>(base + spans.offset)), ...);
  };
  device::Sky& sky = scene.lighting.sky;
  bind(scene.buffer, scene.quads, scene.spheres, scene.triangles, scene.vertices, scene.second_uvs,
       scene.primitive_materials, scene.parts, scene.instances, scene.poses, scene.accel.meshes,
       scene.accel.octant_entries, scene.materials, scene.textures, scene.tables, scene.lighting.lights,
       scene.lighting.nodes, sky.texels, sky.marginal_cdf, sky.conditional_cdf, sky.marginal_guide,
       sky.conditional_guide, scene.cameras);
  scene.buffer.size = static_cast<std::uint32_t>(bytes().size() / sizeof(device::BufferLine));
  return scene;
}

std::uint64_t BakedScene::fingerprint() const {
  const SceneView scene = view();
  std::uint64_t hash = header().fixed_hash;
  const auto add = [&hash](const auto&... values) {
    ((hash = XXH3_64bits_withSeed(&values, sizeof values, hash)), ...);
  };
  const auto add_all = [&hash]<class... T>(const device::Span<T>&... spans) {
    ((hash = XXH3_64bits_withSeed(spans.data, spans.size * sizeof(T), hash)), ...);
  };
  add_all(scene.materials, scene.poses, scene.lighting.lights, scene.cameras);
  for (const device::Instance& instance : std::span(scene.instances.data, scene.instances.size)) {
    add(instance.to_world, instance.material, instance.id, instance.pose_count);
  }
  const device::Sky& sky = scene.lighting.sky;
  add(sky.kind, sky.base, sky.scale, sky.frequency, sky.phase, sky.turn);
  return hash;
}

}  // namespace cutrace
