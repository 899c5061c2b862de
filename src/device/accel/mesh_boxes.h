// `Accel::octant` and `Accel::none` test every object in turn. The first boxes large meshes and splits larger ones.
#pragma once

#include "device/accel/ray_query.h"

namespace cutrace::device {

struct Box {
  vec3 low;
  vec3 high;
};

/// Bit i of `octant` picks the upper half of the mesh's box along axis i.
CUTRACE_FN Box octant_box(const MeshBox& mesh, int octant) {
  const vec3 middle = (mesh.min + mesh.max) * 0.5F;
  const auto pick = [&](const vec3& lower, const vec3& upper) {
    return vec3((octant & 1) != 0 ? upper.x : lower.x, (octant & 2) != 0 ? upper.y : lower.y,
                (octant & 4) != 0 ? upper.z : lower.z);
  };
  return {pick(mesh.min, middle), pick(middle, mesh.max)};
}

template <Features F>
CUTRACE_FN void intersect_mesh(const SceneView& scene, const MeshBox& mesh, const Ray& ray, uint32_t instance,
                               RayQuery<F>& query) {
  if (mesh.boxed != 0 && !intersect_box(mesh.min, mesh.max, ray, query.t_max())) return;
  const ShearedRay sheared = make_sheared_ray(ray);
  const bool split = mesh.octants[8] != 0;
  const int nearest = (ray.direction.x < 0 ? 1 : 0) | (ray.direction.y < 0 ? 2 : 0) | (ray.direction.z < 0 ? 4 : 0);
  for (int step = 0; step < (split ? 8 : 1); ++step) {
    const Reconverge<F> after_octant;
    const int octant = step ^ nearest;
    const Box box = octant_box(mesh, octant);
    const bool missed = split && !intersect_box(box.low, box.high, ray, query.t_max());
    const uint32_t end = missed ? 0 : split ? mesh.octants[octant + 1] : mesh.first + mesh.count;
    for (uint32_t i = split ? mesh.octants[octant] : mesh.first; i < end; ++i) {
      const Reconverge<F> after_triangle;
      const uint32_t primitive = split ? scene.accel.octant_entries[i] : i;
      const Triangle triangle = load_triangle(scene, primitive);
      const vec3 a = permute_axes(triangle.a.position, sheared.z_axis);
      const vec3 b = permute_axes(triangle.b.position, sheared.z_axis);
      const vec3 c = permute_axes(triangle.c.position, sheared.z_axis);
      query.commit_hit(
          scene, intersect_triangle(sheared, {a.x, b.x, c.x}, {a.y, b.y, c.y}, {a.z, b.z, c.z}, primitive, instance));
    }
  }
}

template <Features F>
CUTRACE_FN void intersect_mesh_boxes(const SceneView& scene, RayQuery<F>& query) {
  query.intersect_shapes(scene, scene.quads.size, scene.spheres.size - 1);
  const uint32_t world_meshes = scene.accel.world_meshes;
  for (uint32_t i = 0; i < world_meshes + scene.instances.size && !query.settled(); ++i) {
    const Reconverge<F> after_object;
    const uint32_t instance = i < world_meshes ? none : i - world_meshes;
    const uint32_t root = instance == none ? i : query.intersect_leaf(scene, PrimitiveKind::instance, instance);
    if (root != none) {
      const Ray ray = instance == none ? query.ray : query.instance_ray(scene, instance);
      intersect_mesh(scene, scene.accel.meshes[root], ray, instance, query);
    }
  }
}

}  // namespace cutrace::device
