#include "host/import/staging/framing.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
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

/// Returns how many of the frames can be looked at in about a tenth of a second.
int affordable_frames(const Scene& scene) {
  constexpr std::size_t triangle_budget = 20'000'000;
  constexpr std::size_t object_cost = 50;
  std::size_t cost = 1;
  for (const Object& object : scene.objects) {
    const auto* instance = std::get_if<MeshInstance>(&object.shape);
    cost += object_cost + (instance != nullptr ? scene.meshes[instance->mesh].triangles.size() : 0);
  }
  return static_cast<int>(std::min<std::size_t>(frame_count(scene.animation), triangle_budget / cost));
}

/// Returns a box around those that `bounds_at` gives at so many of so many steps through the animation. It looks at a
/// few even moments, and also at the frames, since a leap may lie between two moments.
Bounds sweep(const Scene& scene, bool turning, const std::function<Bounds(double step, double steps)>& bounds_at) {
  const auto over = [&](int count, double steps) {
    std::vector<Bounds> each(count);
    tbb::parallel_for(0, count, [&](int i) { each[i] = bounds_at(i, steps); });
    Bounds all;
    for (const Bounds& bounds : each) all.add(bounds);
    return all;
  };
  const bool moves = anything_moves(scene);
  const Bounds coarse = over(turning || moves ? framing_moments + 1 : 1, framing_moments);
  const int frames = moves && scene.animation.duration > 0 ? affordable_frames(scene) : 0;
  Bounds fine = over(frames, scene.animation.duration * scene.animation.fps * frames / frame_count(scene.animation));
  fine.add(coarse);
  // Rigid models keep the view of the moments alone unless a frame is clearly beyond it, so that their checkpoints fit.
  const bool rigid = std::ranges::all_of(scene.meshes, &Deformation::empty, &Mesh::deformation);
  const glm::dvec3 excess = glm::max(fine.max - coarse.max, coarse.min - fine.min);
  return rigid && glm::all(glm::lessThanEqual(excess, 0.04 * (coarse.max - coarse.min))) ? coarse : fine;
}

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
  return sweep(scene, false,
               [&](double step, double steps) { return scene_bounds(scene, scene.animation.duration * step / steps); });
}

Camera frame_scene(const Scene& scene, const Bounds& bounds, const glm::dvec2& view, const Staging& staging) {
  constexpr double narrow_fov = 30;  // Degrees across the picture's shorter side.
  constexpr double fill = 0.86;
  const double aspect = static_cast<double>(staging.film.width) / staging.film.height;
  const glm::dvec2 sides = glm::dvec2(aspect, 1) / (staging.fov ? 1 : std::min(aspect, 1.0));
  const glm::dvec2 half_view = sides * std::tan(glm::radians(staging.fov.value_or(narrow_fov) / 2));
  const glm::dvec2 slope = staging.ortho ? glm::dvec2(0) : fill * half_view;
  const glm::dquat tilt = glm::angleAxis(glm::radians(-view.y), glm::dvec3(1, 0, 0));

  const auto extents_on = [&](int axis) {
    const auto extents_at = [&](double step, double steps) {
      const double fraction = step / steps;
      const double azimuth = view.x + (staging.turntable > 0 ? turntable_degrees * fraction : 0);
      const glm::dquat turn = glm::angleAxis(glm::radians(azimuth), glm::dvec3(0, 1, 0)) * tilt;
      const glm::dmat4 to_view = glm::translate(glm::mat4_cast(glm::conjugate(turn)), -bounds.center());
      return edge_extents(scene, scene.animation.duration * fraction, to_view, axis, slope[axis]);
    };
    return sweep(scene, staging.turntable > 0, extents_at).max;
  };
  const glm::dmat2x3 extents(extents_on(0), extents_on(1));

  const double size = glm::distance(bounds.min, bounds.max);
  const glm::dvec2 middle((extents[0].x - extents[0].y) / 2, (extents[1].x - extents[1].y) / 2);
  const glm::dvec2 half_span((extents[0].x + extents[0].y) / 2, (extents[1].x + extents[1].y) / 2);
  Camera camera{
      .up = tilt * glm::dvec3(0, 1, 0), .fov = glm::degrees(2 * std::atan(half_view.y)), .aperture = staging.aperture};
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
