#pragma once

#include <span>
#include <vector>

#include "cutrace/context.h"
#include "cutrace/records/geometry.h"

namespace cutrace {

struct BakedCameras {
  std::vector<device::Camera> records;  ///< For each view, its poses, evenly over the open shutter.
  std::uint32_t poses = 1;

  [[nodiscard]] std::size_t views() const { return records.size() / poses; }
  /// Whether the two differ only in their noise.
  [[nodiscard]] bool see_the_same_as(const BakedCameras& other) const;
};

/// Takes scale and shear out of a camera's matrix. Its position and its line of sight stay.
glm::dmat4 rigid_camera(const glm::dmat4& to_world);

/// One of a scene's cameras at a time. Throws Error if it has no view then.
View view_at(const Scene& scene, const Camera& camera, double time);

/// `aspect` is the film's width over its height, in pixels. `origin` is the point of the world that is the devices'
/// origin. Throws Error for a view that no camera can have.
BakedCameras bake_views(std::span<const View> views, double aspect, const glm::dvec3& origin);

/// The scene's camera from `time` until the shutter closes, with the noise of the nearest frame.
BakedCameras bake_scene_camera(const Scene& scene, double time, const glm::dvec3& origin);

}  // namespace cutrace
