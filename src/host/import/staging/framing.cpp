#include "host/import/staging/framing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/gtc/matrix_transform.hpp>

namespace cutrace {
namespace {

constexpr int framing_moments = 24;

/// Returns how far the surfaces extend toward the two edges on one axis of the picture, and toward the camera.
/// A point p is inside an edge if side p + slope p.z is no more than the same for the camera.
Bounds edge_extents(const Scene& scene, double time, const glm::dmat4& to_view, int axis, double slope) {
  glm::dmat4 edges(0);
  edges[axis] = {1, -1, 0, 0};
  edges[2] = {slope, slope, 1, 0};
  edges[3][3] = 1;
  return scene_bounds(scene, time, edges * to_view);
}

bool anything_moves(const Scene& scene) { return std::ranges::any_of(moving_objects(scene), std::identity()); }

}  // namespace

glm::dquat turn_to_y_up(UpAxis up) {
  constexpr double root = glm::one_over_root_two<double>();
  // In the order of UpAxis: x, y, z, and then their opposites.
  const std::array<glm::dquat, 6> turns{
      {{root, 0, 0, root}, {1, 0, 0, 0}, {root, -root, 0, 0}, {root, 0, 0, -root}, {0, 1, 0, 0}, {root, root, 0, 0}}};
  return turns.at(static_cast<std::size_t>(up));
}

glm::dquat upright_turn(const Model& model, std::optional<UpAxis> up) {
  const glm::dquat turn = turn_to_y_up(up.value_or(model.up.value_or(UpAxis::y)));
  if (up || !model.front) return turn;
  const glm::dvec3 front = glm::round(turn * glm::conjugate(turn_to_y_up(*model.front)) * glm::dvec3(0, 1, 0));
  return front.z == 1 ? turn : glm::angleAxis(-std::atan2(front.x, front.z), glm::dvec3(0, 1, 0)) * turn;
}

Bounds bounds_over_time(const Scene& scene) {
  Bounds bounds;
  const int last = anything_moves(scene) ? framing_moments : 0;
  for (int i = 0; i <= last; ++i) bounds.add(scene_bounds(scene, scene.animation.duration * i / framing_moments));
  return bounds;
}

Camera frame_scene(const Scene& scene, const Bounds& bounds, const glm::dvec2& view, const Staging& staging) {
  constexpr double narrow_fov = 30;  // Degrees across the picture's shorter side.
  constexpr double fill = 0.86;
  const double aspect = static_cast<double>(staging.film.width) / staging.film.height;
  const glm::dvec2 half_view = glm::dvec2(aspect, 1) / std::min(aspect, 1.0) * std::tan(glm::radians(narrow_fov / 2));
  const glm::dvec2 slope = staging.ortho ? glm::dvec2(0) : fill * half_view;
  const glm::dquat tilt = glm::angleAxis(glm::radians(-view.y), glm::dvec3(1, 0, 0));

  glm::dmat2x3 extents(Bounds().max, Bounds().max);
  const int last = staging.turntable > 0 || anything_moves(scene) ? framing_moments : 0;
  for (int i = 0; i <= last; ++i) {
    const double fraction = static_cast<double>(i) / framing_moments;
    const double azimuth = view.x + (staging.turntable > 0 ? turntable_degrees * fraction : 0);
    const glm::dquat turn = glm::angleAxis(glm::radians(azimuth), glm::dvec3(0, 1, 0)) * tilt;
    const glm::dmat4 to_view = glm::translate(glm::mat4_cast(glm::conjugate(turn)), -bounds.center());
    for (int axis = 0; axis < 2; ++axis) {
      extents[axis] = glm::max(
          extents[axis], edge_extents(scene, scene.animation.duration * fraction, to_view, axis, slope[axis]).max);
    }
  }

  const double size = glm::distance(bounds.min, bounds.max);
  const glm::dvec2 middle((extents[0].x - extents[0].y) / 2, (extents[1].x - extents[1].y) / 2);
  const glm::dvec2 half_span((extents[0].x + extents[0].y) / 2, (extents[1].x + extents[1].y) / 2);
  Camera camera{.up = tilt * glm::dvec3(0, 1, 0), .fov = glm::degrees(2 * std::atan(half_view.y))};
  double distance = extents[0].z + size / 4;
  if (staging.ortho) {
    const double height = std::max({2 * half_span.x / aspect, 2 * half_span.y, size / 1000}) / fill;
    camera.height = height;
    distance += 4 * std::max(size, height);  // No ray then starts under the floor.
  } else {
    distance = std::max({distance, half_span.x / slope.x, half_span.y / slope.y});
  }
  camera.position = tilt * glm::dvec3(middle, distance);
  camera.look_at = tilt * glm::dvec3(middle, 0);
  return camera;
}

}  // namespace cutrace
