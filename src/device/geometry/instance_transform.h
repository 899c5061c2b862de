#pragma once

#include "device/geometry/ray.h"
#include "device/scene_access.h"

namespace cutrace::device {

/// An instance's transform at one moment.
struct InstanceTransform {
  Affine to_world;
  glm::mat3 inverse;

  [[nodiscard]] CUTRACE_FN vec3 point_to_world(const vec3& p) const {
    return to_world.linear * p + to_world.translation;
  }
  [[nodiscard]] CUTRACE_FN vec3 point_to_local(const vec3& p) const { return inverse * (p - to_world.translation); }
  /// The result is not of unit length. It stays on its side of the surface even if the transform mirrors.
  [[nodiscard]] CUTRACE_FN vec3 normal_to_world(const vec3& n) const { return n * inverse; }
  /// The direction is not normalised, so distances along the ray are the same in both spaces.
  [[nodiscard]] CUTRACE_FN Ray ray_to_local(const Ray& ray) const {
    return {point_to_local(ray.origin), inverse * ray.direction, ray.time};
  }
};

template <Features F>
CUTRACE_FN InstanceTransform eval_transform(const SceneView& scene, uint32_t index, float time) {
  const Instance& instance = scene.instances[index];
  if (!has<F>(scene, feature::motion) || instance.pose_count == 0) return {instance.to_world, instance.inverse};
  const GridPosition at = grid_position(instance.pose_count, time);
  const Affine& a = scene.poses[instance.first_pose + at.index];
  const Affine& b = scene.poses[instance.first_pose + at.index + 1];
  const glm::mat3 linear = lerp(a.linear, b.linear, at.fraction);
  return {{linear, lerp(a.translation, b.translation, at.fraction)}, glm::inverse(linear)};
}

/// The root of an instanced mesh, in the shape that it has at that time.
template <Features F>
CUTRACE_FN uint32_t eval_root(const SceneView& scene, uint32_t index, float time) {
  const Instance& instance = scene.instances[index];
  if ((F & feature::motion) == 0 || instance.step_count == 0) return instance.root;
  const Span<uint32_t> roots =
      in_buffer<uint32_t>(scene, instance.step_roots * sizeof(BufferLine), instance.step_count);
  return roots[grid_position(instance.step_count + 1, time).index];
}

}  // namespace cutrace::device
