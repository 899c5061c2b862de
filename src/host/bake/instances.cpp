#include "host/bake/instances.h"

#include <tbb/parallel_for.h>

#include "device/geometry/surface_point.h"
#include "host/bake/geometry.h"
#include "host/scene/pose.h"

namespace cutrace {
namespace {

double matrix_size(const glm::dmat3& m) { return glm::length(m[0]) + glm::length(m[1]) + glm::length(m[2]); }

/// A transform that presses a shape flat has no inverse, so it is given a trace of thickness. That of a box or a mesh
/// is so slight that its two faces still tie with what lies in their plane.
glm::dmat3 with_thickness(const glm::dmat3& linear, const Shape& shape) {
  const bool has_faces = std::holds_alternative<Box>(shape) || std::holds_alternative<MeshInstance>(shape);
  const double thickness = has_faces ? 3e-8 : 1e-4;
  const glm::dmat3 across = cofactors(linear);
  const double area = matrix_size(across);
  const bool flat = area > 0 && std::abs(glm::determinant(linear)) < 1e-6 * area * matrix_size(linear);
  return flat ? linear + across * (thickness * matrix_size(linear) / area) : linear;
}

/// Whether any corner of the box is off by more than a 2,000th of the box's size, or of the step where it has none.
bool matrix_deviates(const glm::dmat4& a, const glm::dmat4& b, double fraction, const glm::dmat4& truth,
                     const Aabb& box) {
  const glm::dmat4 error = a + (b - a) * fraction - truth;
  const glm::dvec4 center(from_lanes(box.doubled_center()) * 0.5F, 1);
  const glm::dmat3 half(box.high[0] - center.x, 0, 0, 0, box.high[1] - center.y, 0, 0, 0, box.high[2] - center.z);
  const double size = matrix_size(glm::dmat3(truth) * half);
  const double allowed = size > 0 ? 5e-4 * size : 5e-3 * glm::length(b[3] - a[3]);
  return glm::length(error * center) + matrix_size(glm::dmat3(error) * half) > allowed + 1e-12 * glm::length(truth[3]);
}

}  // namespace

Aabb PosedInstances::sweep(const device::Instance& instance, const Aabb& box) const {
  const glm::vec3 center = from_lanes(box.doubled_center()) * 0.5F;
  const glm::vec3 half = from_lanes(box.high - box.low) * 0.5F;
  Aabb swept;
  for (const device::Affine& pose : poses_of(instance)) {
    const glm::mat3 sizes = device::absolute(pose.linear);
    const glm::vec3 middle = pose.linear * center + pose.translation;
    const glm::vec3 extent = sizes * half + 0x1p-20F * (sizes * (glm::abs(center) + half) + glm::abs(pose.translation));
    swept.add(middle - extent);
    swept.add(middle + extent);
  }
  return swept;
}

PosedInstances pose_instances(const Scene& scene, const Plan& plan, std::span<const Aabb> blas_boxes,
                              const std::vector<glm::dmat4>& matrices, const Shutter& shutter) {
  PosedInstances posed;
  const auto matrix_of = [&](int object) {
    return unit_shape_to_device(scene, plan, object, matrices[object], shutter.open);
  };
  const auto at_rest = [&](int object) {
    const glm::dmat4 matrix = matrix_of(object);
    const glm::dmat3 linear = with_thickness(glm::dmat3(matrix), scene.objects[object].shape);
    return device::Instance{
        glm::inverse(linear), {linear, matrix[3]}, device::none, device::none, object_id(scene, object), 0, 0, 0, 0};
  };
  const auto add_motion = [&](int object, const Aabb& box, device::Instance& instance) {
    if (!plan.moving[object] || shutter.length <= 0) return;
    const auto pose_at = [&](double time) {
      const glm::dmat4 matrix = unit_shape_to_device(scene, plan, object, world_matrix(scene, object, time), time);
      if (bulb_of(scene.objects[object].shape) == nullptr) return matrix;
      glm::dmat4 bulb = matrix_of(object);  // A bulb keeps the size that its radiance was made for.
      bulb[3] = matrix[3];
      return bulb;
    };
    const auto poses = sample_poses(
        shutter, pose_at, [&](const glm::dmat4& a, const glm::dmat4& b, double fraction, const glm::dmat4& truth) {
          return matrix_deviates(a, b, fraction, truth, box);
        });
    if (poses.size() == 2 && poses[0] == poses[1]) return;
    instance.first_pose = static_cast<std::uint32_t>(posed.poses.size());
    instance.pose_count = static_cast<std::uint32_t>(poses.size());
    for (const glm::dmat4& pose : poses)
      posed.poses.push_back({with_thickness(glm::dmat3(pose), scene.objects[object].shape), pose[3]});
  };

  posed.records.resize(plan.instances.size());
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, plan.instances.size(), 1024), [&](const auto& range) {
    for (std::size_t i = range.begin(); i < range.end(); ++i) posed.records[i] = at_rest(plan.instances[i].object);
  });
  for (std::size_t i = 0; i < plan.instances.size(); ++i) {
    const ObjectPrimitives& entry = plan.instances[i];
    device::Instance& instance = posed.records[i];
    add_motion(entry.object, entry.instanced_mesh < 0 ? unit_sphere_box : blas_boxes[entry.instanced_mesh], instance);
    instance.material = entry.material;
    if (plan.has_steps(entry)) instance.step_count = static_cast<std::uint32_t>(plan.deformation_steps);
    const bool seen = std::ranges::any_of(posed.poses_of(instance), [](const device::Affine& pose) {
      return glm::determinant(glm::dmat3(pose.linear)) != 0;
    });
    if (seen) instance.root = entry.instanced_mesh < 0 ? device::sphere_root : entry.instanced_mesh;
  }
  for (const int lamp : plan.lamps) {
    device::Instance carrier = at_rest(lamp);
    if (bulb_of(scene.objects[lamp].shape) != nullptr) add_motion(lamp, unit_sphere_box, carrier);
    posed.lamp_instances.push_back(carrier.pose_count > 0 ? static_cast<std::uint32_t>(posed.records.size())
                                                          : device::none);
    if (carrier.pose_count > 0) posed.records.push_back(carrier);
  }
  return posed;
}

}  // namespace cutrace
