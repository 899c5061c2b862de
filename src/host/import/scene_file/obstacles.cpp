#include "host/import/scene_file/obstacles.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace cutrace::scene_file {
namespace {

/// A box around a shape's unit form, and the radius of a ball about the box's centre that holds the form too.
struct UnitForm {
  glm::dvec3 center{0};
  glm::dvec3 half_sides{0};
  double radius = 0;
};

UnitForm mesh_form(const Mesh& mesh) {
  Bounds box;
  for (const glm::vec3& position : mesh.positions) box.add(position);
  if (box.empty()) return {};
  UnitForm form{box.center(), box.max - box.center()};
  for (const glm::dvec3 position : mesh.positions) {
    form.radius = std::max(form.radius, glm::distance(position, form.center));
  }
  return form;
}

/// The most that the matrix lengthens anything: exact for columns at right angles, else a bound (Gershgorin's).
double stretch(const glm::dmat3& matrix) {
  const glm::dmat3 products = glm::transpose(matrix) * matrix;
  double most = 0;
  for (int axis = 0; axis < 3; ++axis) most = std::max(most, glm::dot(glm::abs(products[axis]), glm::dvec3(1)));
  return std::sqrt(most);
}

glm::dvec3 reach_of(const glm::dmat3& matrix, const glm::dvec3& half_sides) {
  return glm::dmat3(glm::abs(matrix[0]), glm::abs(matrix[1]), glm::abs(matrix[2])) * half_sides;
}

glm::dmat3 axes_along(const glm::dmat3& matrix) {
  const glm::dvec3 normal = glm::cross(matrix[0], matrix[1]);
  if (glm::length(normal) == 0) return glm::dmat3(1);
  const glm::dvec3 x = glm::normalize(matrix[0]);
  const glm::dvec3 z = glm::normalize(normal);
  return {x, glm::cross(z, x), z};
}

Obstacle placed_form(const UnitForm& form, const glm::dmat4& matrix, bool sphere) {
  const glm::dmat3 linear(matrix);
  Obstacle obstacle{.center = matrix * glm::dvec4(form.center, 1), .axes = axes_along(linear)};
  obstacle.half_sides = reach_of(glm::transpose(obstacle.axes) * linear, form.half_sides);
  obstacle.radius = std::min(form.radius * stretch(linear), glm::length(obstacle.half_sides));
  obstacle.round = sphere && glm::all(glm::greaterThan(obstacle.half_sides, glm::dvec3(obstacle.radius * (1 - 1e-9))));
  const glm::dvec3 reach = glm::min(reach_of(linear, form.half_sides), obstacle.radius);
  obstacle.bounds = {obstacle.center - reach, obstacle.center + reach};
  return obstacle;
}

}  // namespace

bool Obstacle::meets(const glm::dvec3& ball_center, double ball_radius) const {
  const glm::dvec3 offset = ball_center - center;
  if (glm::length(offset) >= radius + ball_radius) return false;
  return glm::length(glm::max(glm::abs(offset * axes) - half_sides, 0.0)) < ball_radius;
}

std::vector<Obstacle> obstacles_around(const Scene& scene, int object) {
  const glm::dmat4 from_space = world_matrix(scene, object, 0);
  if (glm::determinant(from_space) == 0) return {};
  const glm::dmat4 to_space = glm::inverse(from_space);
  const std::vector<glm::dmat4> matrices = world_matrices(scene, 0);
  std::vector<std::optional<UnitForm>> mesh_forms(scene.meshes.size());
  std::vector<Obstacle> obstacles;
  for (std::size_t i = 0; i < matrices.size(); ++i) {
    const Shape& shape = scene.objects[i].shape;
    glm::dmat4 matrix = matrices[i] * shape_matrix(scene, shape, 0);
    UnitForm form;
    if (std::holds_alternative<Sphere>(shape)) {
      form = {glm::dvec3(0), glm::dvec3(1), 1};
    } else if (std::holds_alternative<Quad>(shape) || std::holds_alternative<Box>(shape)) {
      const glm::dvec3 half(0.5, 0.5, std::holds_alternative<Box>(shape) ? 0.5 : 0);
      form = {half, half, glm::length(half)};
    } else if (const auto* instance = std::get_if<MeshInstance>(&shape)) {
      auto& known = mesh_forms[instance->mesh];
      if (!known) known = mesh_form(scene.meshes[instance->mesh]);
      form = *known;
    } else if (const PointLight* bulb = bulb_of(shape)) {
      // A transform does not change a bulb's radius.
      form = {matrix[3], glm::dvec3(bulb->radius.at(0)), bulb->radius.at(0)};
      matrix = glm::dmat4(1);
    }
    if (form.radius == 0) continue;
    const Obstacle obstacle = placed_form(form, to_space * matrix, std::holds_alternative<Sphere>(shape));
    if (obstacle.radius > 0 && std::isfinite(obstacle.radius + glm::length(obstacle.center))) {
      obstacles.push_back(obstacle);
    }
  }
  return obstacles;
}

Outline outline_of(const Scene& scene) {
  const std::vector<Obstacle> parts = obstacles_around(scene, -1);
  if (parts.empty()) return {};
  Bounds all;
  for (const Obstacle& part : parts) all.add(part.bounds);
  // Tighter than the parts' boxes where a mesh is turned, so that a copy does not hover.
  const Bounds surfaces = scene_bounds(scene, 0);
  const Bounds& heights = surfaces.empty() ? all : surfaces;
  Outline outline{.center = all.center(), .bottom = heights.min.y};
  for (const Obstacle& part : parts) {
    outline.radius = std::max(outline.radius, glm::distance(part.center, outline.center) + part.radius);
  }
  outline.radius = std::min(outline.radius, glm::distance(all.max, outline.center));
  return outline;
}

}  // namespace cutrace::scene_file
