// Puts the instances where they are in one frame.
#pragma once

#include "host/bake/plan.h"
#include "host/bake/shutter.h"

namespace cutrace {

struct PosedInstances {
  /// One for each of the plan's, and then those that carry lamps. A root is `sphere_root`, the number of a form, or
  /// `none` where there is nothing to see.
  std::vector<device::Instance> records;
  std::vector<device::Affine> poses;
  std::vector<std::uint32_t> lamp_carriers;  ///< For each of the plan's lamps; `none` unless it moves.

  [[nodiscard]] std::span<const device::Affine> poses_of(const device::Instance& instance) const {
    if (instance.pose_count == 0) return {&instance.to_world, 1};
    return std::span(poses).subspan(instance.first_pose, instance.pose_count);
  }

  /// Holds the box of the instance's own space for as long as the shutter is open.
  [[nodiscard]] Aabb sweep(const device::Instance& instance, const Aabb& box) const;
};

/// `blas_boxes` has one for each of the plan's forms.
PosedInstances pose_instances(const Scene& scene, const Plan& plan, std::span<const Aabb> blas_boxes,
                              const std::vector<glm::dmat4>& matrices, const Shutter& shutter);

inline const Aabb unit_sphere_box{Float4{-1, -1, -1, 0}, Float4{1, 1, 1, 0}};

}  // namespace cutrace
