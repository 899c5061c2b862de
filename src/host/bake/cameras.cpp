#include "host/bake/cameras.h"

#include <cstring>

#include "device/arithmetic.h"
#include "host/bake/shutter.h"
#include "host/scene/pose.h"
#include "host/system/fail.h"

namespace cutrace {
namespace {

device::Camera camera_record(const View& view, double aspect, const glm::dvec3& origin) {
  const glm::dmat3 axes(rigid_camera(view.to_world));
  const glm::dvec3 right = axes[0];
  const glm::dvec3 up = axes[1];
  const glm::dvec3 forward = -axes[2];
  const double half_height = view.height ? *view.height / 2 : std::tan(glm::radians(view.fov) / 2);
  const glm::dvec3 shift = 2 * half_height * (right * (view.shift.x * aspect / view.pixel_aspect) + up * view.shift.y);
  return {glm::dvec3(view.to_world[3]) - origin + (view.height ? shift : glm::dvec3(0)),
          static_cast<float>(half_height),
          right / view.pixel_aspect,
          static_cast<float>(view.aperture / 2),
          up,
          static_cast<float>(view.focus_distance),
          view.height ? forward : forward + shift,
          view.height.has_value() ? 1U : 0U,
          view.stream};
}

/// Returns why no camera can have this view, or null.
const char* view_fault(const View& view) {
  constexpr double huge = 1e30;
  const glm::dmat4& matrix = view.to_world;
  if (!(glm::length(matrix[0] + matrix[1] + matrix[2]) < huge && glm::length(matrix[3]) < huge))
    return "its matrix is not finite";
  if (glm::distance(glm::transpose(matrix)[3], glm::dvec4(0, 0, 0, 1)) > 1e-4)
    return "the last row of its matrix must be 0, 0, 0, 1: is it transposed?";
  if (!(glm::determinant(glm::dmat3(matrix)) > 0)) return "its matrix mirrors or flattens the camera";
  if (view.height ? !(*view.height > 0 && *view.height < huge) : !(view.fov > 0 && view.fov < 180))
    return "its fov must be between 0 and 180, and its height positive";
  if (!(view.aperture >= 0 && view.aperture < huge && view.focus_distance > 0 && view.focus_distance < huge))
    return "its aperture must not be negative, and its focus distance must be positive";
  if (!(glm::length(view.shift) <= 1e4 && view.pixel_aspect >= 1e-4 && view.pixel_aspect <= 1e4))
    return "its shift must be at most 10,000, and its pixel aspect from 0.0001 to 10,000";
  return nullptr;
}

/// Whether the blend of two poses is off by more than about a fifth of a pixel in a picture a thousand high.
bool camera_deviates(const device::Camera& a, const device::Camera& b, double fraction, const device::Camera& truth) {
  const auto off = [&](auto member) {
    return glm::length(device::lerp(a.*member, b.*member, static_cast<float>(fraction)) - truth.*member);
  };
  const float depth = truth.focus_distance;
  const float half_height = truth.half_height * (truth.orthographic != 0 ? 1 : depth);
  const float error = (off(&device::Camera::position) + off(&device::Camera::forward) * depth) / half_height +
                      off(&device::Camera::up) + off(&device::Camera::half_height) / truth.half_height;
  return error > 4e-4F;
}

}  // namespace

bool BakedCameras::see_the_same_as(const BakedCameras& other) const {
  const auto same = [](const device::Camera& a, const device::Camera& b) {
    return std::memcmp(&a, &b, offsetof(device::Camera, stream)) == 0;
  };
  return poses == other.poses && std::ranges::equal(records, other.records, same);
}

glm::dmat4 rigid_camera(const glm::dmat4& to_world) {
  const glm::dvec3 back = glm::normalize(glm::dvec3(to_world[2]));
  const glm::dvec3 right = glm::normalize(glm::cross(glm::dvec3(to_world[1]), back));
  return glm::dmat4x3(right, glm::cross(back, right), back, to_world[3]);
}

View view_at(const Scene& scene, const Camera& camera, double time) {
  const glm::dmat4 carrier = world_matrix(scene, camera.parent, time);
  const glm::dvec3 sight = glm::dmat3(carrier) * (camera.look_at.at(time) - camera.position.at(time));
  const glm::dvec3 up = glm::dmat3(carrier) * camera.up.at(time);
  const glm::dvec3 side = glm::cross(sight, up);
  if (!(glm::length(side) > 0))
    fail("at {} s the camera has no view: it looks at its own position, or along `up`", time);
  View view{.to_world = rigid_camera(glm::dmat3(side, up, -sight)),
            .fov = camera.fov.at(time),
            .aperture = camera.aperture.at(time),
            .focus_distance = camera.focus_distance ? camera.focus_distance->at(time) : glm::length(sight),
            .shift = camera.shift.at(time)};
  view.to_world[3] = carrier * glm::dvec4(camera.position.at(time), 1);
  if (camera.height) view.height = camera.height->at(time);
  return view;
}

BakedCameras bake_views(std::span<const View> views, double aspect, const glm::dvec3& origin) {
  BakedCameras cameras;
  for (const View& view : views) {
    if (const char* fault = view_fault(view)) fail("view {}: {}", cameras.records.size(), fault);
    cameras.records.push_back(camera_record(view, aspect, origin));
  }
  return cameras;
}

BakedCameras bake_scene_camera(const Scene& scene, double time, const glm::dvec3& origin) {
  const auto pose_at = [&](double instant) {
    return camera_record(view_at(scene, scene.camera, instant), 1.0 * scene.film.width / scene.film.height, origin);
  };
  std::vector poses = sample_poses(shutter_at(scene.animation, time), pose_at, camera_deviates);
  if (poses.size() == 2 && std::memcmp(&poses.front(), &poses.back(), sizeof(device::Camera)) == 0) poses.pop_back();
  for (device::Camera& pose : poses) pose.stream = frame_at(scene.animation, time);
  return {poses, static_cast<std::uint32_t>(poses.size())};
}

}  // namespace cutrace
