#include "host/import/nodes.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace cutrace {
namespace {

/// The one-sided Jacobi method turns the columns until they are at right angles. Returns V, where `columns` has become
/// M V.
glm::dmat3 make_orthogonal(glm::dmat3& columns) {
  constexpr double rounding_of_floats = 1e-6;
  glm::dmat3 turns(1);
  for (int step = 0; step < 30; ++step) {
    const int i = step % 3;
    const int j = (step + 1) % 3;
    const double a = glm::dot(columns[i], columns[i]);
    const double b = glm::dot(columns[j], columns[j]);
    const double overlap = glm::dot(columns[i], columns[j]);
    if (std::abs(overlap) <= rounding_of_floats * std::sqrt(a * b)) continue;
    const double angle = std::atan(2 * overlap / (a - b)) / 2;
    glm::dmat3 turn(1);
    turn[i][i] = turn[j][j] = std::cos(angle);
    turn[i][j] = std::sin(angle);
    turn[j][i] = -turn[i][j];
    columns = columns * turn;
    turns = turns * turn;
  }
  return turns;
}

/// The rotation whose axes lie along the columns, which are at right angles and may be zero.
glm::dmat3 axes_along(const glm::dmat3& columns) {
  std::array<int, 3> order{0, 1, 2};
  std::ranges::sort(order, std::greater{}, [&](int i) { return glm::length(columns[i]); });
  const auto [first, second, third] = order;
  glm::dmat3 axes(1);
  if (glm::length(columns[first]) == 0) return axes;
  axes[first] = glm::normalize(columns[first]);
  const glm::dvec3 spare = std::abs(axes[first].x) < 0.5 ? glm::dvec3(1, 0, 0) : glm::dvec3(0, 1, 0);
  const bool lost = glm::length(columns[second]) <= 1e-14 * glm::length(columns[first]);
  const glm::dvec3 toward = lost ? spare : glm::normalize(columns[second]);
  axes[second] = glm::normalize(toward - glm::dot(toward, axes[first]) * axes[first]);
  axes[third] = glm::cross(axes[(third + 1) % 3], axes[(third + 2) % 3]);
  return axes;
}

}  // namespace

std::vector<Transform> split_matrix(const glm::dmat4& matrix) {
  glm::dmat3 columns(matrix);
  const glm::dmat3 turns = make_orthogonal(columns);
  const glm::dmat3 axes = axes_along(columns);
  const glm::dmat3 scales = glm::transpose(axes) * columns;
  const Transform outer{.scale = glm::dvec3(scales[0][0], scales[1][1], scales[2][2]),
                        .orientation = glm::quat_cast(axes),
                        .translate = glm::dvec3(matrix[3])};
  if (turns == glm::dmat3(1)) return {outer};
  return {outer, {.orientation = glm::quat_cast(glm::transpose(turns))}};
}

std::vector<Transform> split_matrix(const glm::dmat4& matrix, const Import& import) {
  for (int i = 0; i < 4; ++i) {
    if (!(glm::length(matrix[i]) < 1e30)) import.refuse("a node's transform is not finite, or is beyond 1e30");
  }
  return split_matrix(matrix);
}

int add_nodes(std::span<const Transform> transforms, int parent, Model& model) {
  for (const Transform& transform : transforms)
    parent = append(model.objects, {.transform = transform, .parent = parent});
  return parent;
}

int add_matrix_node(const glm::dmat4& matrix, int parent, Import& import) {
  return add_nodes(split_matrix(matrix, import), parent, import.model);
}

void add_node_shape(int node, Shape shape, Model& model) {
  if (std::holds_alternative<Group>(model.objects[node].shape)) {
    model.objects[node].shape = std::move(shape);
  } else {
    model.objects.push_back({.shape = std::move(shape), .parent = node});
  }
}

}  // namespace cutrace
