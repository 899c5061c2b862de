#include "host/import/scene_file/obstacles.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "host/scene/deform.h"

namespace cutrace::scene_file {
namespace {

UnitBounds mesh_bounds(const Mesh& mesh) {
  std::vector<glm::vec3> storage;
  const std::span<const glm::vec3> positions = positions_at(mesh, 0, storage);
  Bounds box;
  for (const glm::vec3& position : positions) box.add(position);
  if (box.empty()) return {};
  UnitBounds unit{box.center(), box.max - box.center()};
  for (const glm::dvec3 position : positions) {
    unit.radius = std::max(unit.radius, glm::distance(position, unit.center));
  }
  return unit;
}

/// The most that the matrix lengthens anything: exact for columns at right angles, else a bound (Gershgorin's).
double stretch(const glm::dmat3& matrix) {
  const glm::dmat3 products = glm::transpose(matrix) * matrix;
  double most = 0;
  for (int axis = 0; axis < 3; ++axis) most = std::max(most, glm::dot(glm::abs(products[axis]), glm::dvec3(1)));
  return std::sqrt(most);
}

glm::dmat3 axes_along(const glm::dmat3& matrix) {
  const glm::dvec3 normal = glm::cross(matrix[0], matrix[1]);
  if (glm::length(normal) == 0) return glm::dmat3(1);
  const glm::dvec3 x = glm::normalize(matrix[0]);
  const glm::dvec3 z = glm::normalize(normal);
  return {x, glm::cross(z, x), z};
}

Obstacle make_obstacle(const UnitBounds& unit, const glm::dmat4& matrix, bool sphere) {
  const glm::dmat3 linear(matrix);
  Obstacle obstacle{.center = matrix * glm::dvec4(unit.center, 1), .axes = axes_along(linear)};
  obstacle.half_sides = transformed_half_sides(glm::transpose(obstacle.axes) * linear, unit.half_sides);
  obstacle.radius = std::min(unit.radius * stretch(linear), glm::length(obstacle.half_sides));
  obstacle.round = sphere && glm::all(glm::greaterThan(obstacle.half_sides, glm::dvec3(obstacle.radius * (1 - 1e-9))));
  const glm::dvec3 half_size = glm::min(transformed_half_sides(linear, unit.half_sides), obstacle.radius);
  obstacle.bounds = {obstacle.center - half_size, obstacle.center + half_size};
  return obstacle;
}

}  // namespace

glm::dvec3 transformed_half_sides(const glm::dmat3& matrix, const glm::dvec3& half_sides) {
  return glm::dmat3(glm::abs(matrix[0]), glm::abs(matrix[1]), glm::abs(matrix[2])) * half_sides;
}

bool Obstacle::meets(const glm::dvec3& ball_center, double ball_radius) const {
  const glm::dvec3 offset = ball_center - center;
  if (glm::length(offset) >= radius + ball_radius) return false;
  return glm::length(glm::max(glm::abs(offset * axes) - half_sides, 0.0)) < ball_radius;
}

std::optional<Obstacle> ObstacleMaker::make(const Scene& scene, const Shape& shape, const glm::dmat4& world,
                                            const glm::dmat4& to_space) {
  glm::dmat4 matrix = world * shape_matrix(scene, shape, 0);
  UnitBounds unit;
  if (std::holds_alternative<Sphere>(shape)) {
    unit = {glm::dvec3(0), glm::dvec3(1), 1};
  } else if (std::holds_alternative<Quad>(shape) || std::holds_alternative<Box>(shape)) {
    const glm::dvec3 half(0.5, 0.5, std::holds_alternative<Box>(shape) ? 0.5 : 0);
    unit = {half, half, glm::length(half)};
  } else if (const auto* instance = std::get_if<MeshInstance>(&shape)) {
    const auto [known, is_new] = meshes_.try_emplace(instance->mesh);
    if (is_new) known->second = mesh_bounds(scene.meshes[instance->mesh]);
    unit = known->second;
  } else if (const PointLight* bulb = bulb_of(shape)) {
    // A transform does not change a bulb's radius.
    unit = {matrix[3], glm::dvec3(bulb->radius.at(0)), bulb->radius.at(0)};
    matrix = glm::dmat4(1);
  }
  if (unit.radius == 0) return std::nullopt;
  const Obstacle obstacle = make_obstacle(unit, to_space * matrix, std::holds_alternative<Sphere>(shape));
  if (!(obstacle.radius > 0 && std::isfinite(obstacle.radius + glm::length(obstacle.center)))) return std::nullopt;
  return obstacle;
}

std::vector<Obstacle> obstacles_around(const Scene& scene, int object) {
  const glm::dmat4 from_space = world_matrix(scene, object, 0);
  if (glm::determinant(from_space) == 0) return {};
  const glm::dmat4 to_space = glm::inverse(from_space);
  const std::vector<glm::dmat4> matrices = world_matrices(scene, 0);
  ObstacleMaker maker;
  std::vector<Obstacle> obstacles;
  for (std::size_t i = 0; i < matrices.size(); ++i) {
    if (const auto obstacle = maker.make(scene, scene.objects[i].shape, matrices[i], to_space))
      obstacles.push_back(*obstacle);
  }
  return obstacles;
}

BoundingBall bounding_ball(const Scene& scene) {
  const std::vector<Obstacle> parts = obstacles_around(scene, -1);
  if (parts.empty()) return {};
  Bounds all;
  for (const Obstacle& part : parts) all.add(part.bounds);
  // The surfaces' own bounds are tighter than the boxes of a turned mesh, so that a copy does not hover.
  const Bounds surfaces = scene_bounds(scene, 0);
  const Bounds& heights = surfaces.empty() ? all : surfaces;
  BoundingBall ball{.center = all.center(), .bottom = heights.min.y};
  for (const Obstacle& part : parts) {
    ball.radius = std::max(ball.radius, glm::distance(part.center, ball.center) + part.radius);
  }
  ball.radius = std::min(ball.radius, glm::distance(all.max, ball.center));
  return ball;
}

}  // namespace cutrace::scene_file
