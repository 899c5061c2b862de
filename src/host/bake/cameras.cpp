#include "host/bake/cameras.h"

#include "device/arithmetic.h"
#include "host/scene/pose.h"

namespace cutrace {
namespace {

device::Camera camera_record(const Scene& scene, const Plan& plan, const View& view, double time) {
  const Camera& camera = view.camera;
  const glm::dmat4 carrier = world_matrix(scene, camera.parent, time);
  const glm::dvec3 sight = glm::dmat3(carrier) * (camera.look_at.at(time) - camera.position.at(time));
  const glm::dvec3 side = glm::cross(sight, glm::dmat3(carrier) * camera.up.at(time));
  if (!(glm::length(side) > 0))
    fail("at {} s the camera has no view: it looks at its own position, or along `up`", time);
  const glm::dvec3 forward = glm::normalize(sight);
  const glm::dvec3 right = glm::normalize(side);
  return {
      glm::dvec3(carrier * glm::dvec4(camera.position.at(time), 1)) - plan.origin,
      static_cast<float>(camera.height ? camera.height->at(time) / 2 : std::tan(glm::radians(camera.fov.at(time)) / 2)),
      right,
      static_cast<float>(camera.aperture.at(time) / 2),
      glm::cross(right, forward),
      static_cast<float>(camera.focus_distance ? camera.focus_distance->at(time) : glm::length(sight)),
      forward,
      camera.height.has_value() ? 1U : 0U,
      view.stream};
}

/// By about a fifth of a pixel in a picture a thousand high.
bool camera_strays(const device::Camera& a, const device::Camera& b, double share, const device::Camera& truth) {
  const auto off = [&](auto member) {
    return glm::length(device::lerp(a.*member, b.*member, static_cast<float>(share)) - truth.*member);
  };
  const float depth = truth.focus_distance;
  const float half_height = truth.half_height * (truth.orthographic != 0 ? 1 : depth);
  const float error = (off(&device::Camera::position) + off(&device::Camera::forward) * depth) / half_height +
                      off(&device::Camera::up) + off(&device::Camera::half_height) / truth.half_height;
  return error > 4e-4F;
}

}  // namespace

void bake_cameras(const Scene& scene, const Plan& plan, std::span<const View> views, const Shutter& shutter,
                  SceneBuffer& buffer, SceneView& view) {
  view.camera_poses = 1;
  for (const View& one : views) {
    const auto poses =
        sample_poses(shutter, [&](double time) { return camera_record(scene, plan, one, time); }, camera_strays);
    const bool moves = poses.size() > 2 || std::memcmp(&poses.front(), &poses.back(), sizeof(device::Camera)) !=
                                               0;  // NOLINT(*-memory-comparison)
    if (moves) view.camera_poses = std::max(view.camera_poses, static_cast<std::uint32_t>(poses.size()));
  }
  if (view.camera_poses > 1) view.features |= device::feature::motion;
  std::vector<device::Camera> cameras;
  for (const View& one : views) {
    for (std::uint32_t i = 0; i < view.camera_poses; ++i) {
      cameras.push_back(
          camera_record(scene, plan, one, shutter.open + shutter.length * i / std::max(view.camera_poses - 1, 1U)));
    }
  }
  view.cameras = buffer.append(cameras);
}

}  // namespace cutrace
