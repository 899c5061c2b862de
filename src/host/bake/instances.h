// Puts the instances where they are in one frame.
#pragma once

#include "host/bake/plan.h"
#include "host/bake/shutter.h"

namespace cutrace {

struct PosedInstances {
  /// The plan's instances come first, and then one for each moving lamp. A root is `sphere_root`, a mesh's number, or
  /// `none` where there is nothing to see.
  std::vector<device::Instance> records;
  std::vector<device::Affine> poses;
  std::vector<std::uint32_t> lamp_instances;  ///< The instance of each of the plan's lamps, or `none`.

  [[nodiscard]] std::span<const device::Affine> poses_of(const device::Instance& instance) const {
    if (instance.pose_count == 0) return {&instance.to_world, 1};
    return std::span(poses).subspan(instance.first_pose, instance.pose_count);
  }

  /// Returns world bounds for a box in the instance's own space, over the whole open shutter.
  [[nodiscard]] Aabb sweep(const device::Instance& instance, const Aabb& box) const;
};

/// `blas_boxes` has the bounds of each of the plan's instanced meshes.
PosedInstances pose_instances(const Scene& scene, const Plan& plan, std::span<const Aabb> blas_boxes,
                              const std::vector<glm::dmat4>& matrices, const Shutter& shutter);

inline const Aabb unit_sphere_box{Float4{-1, -1, -1, 0}, Float4{1, 1, 1, 0}};

}  // namespace cutrace
