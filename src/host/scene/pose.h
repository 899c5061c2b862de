// Where things are at a time: pure functions of a scene.
#pragma once

#include <glm/glm.hpp>
#include <limits>
#include <utility>
#include <vector>

#include "cutrace/scene.h"

namespace cutrace {

glm::dmat4 matrix_at(const Transform& transform, double time);

/// An object's object-to-world matrix, through its parents. It is the identity for object -1.
glm::dmat4 world_matrix(const Scene& scene, int object, double time);

/// The matrices of objects or of bones, each through its parents.
template <class Node>
std::vector<glm::dmat4> hierarchy_matrices(const std::vector<Node>& nodes, double time) {
  std::vector<glm::dmat4> matrices;
  matrices.reserve(nodes.size());
  for (const Node& node : nodes) {
    const glm::dmat4 own = matrix_at(node.transform, time);
    matrices.push_back(node.parent < 0 ? own : matrices[node.parent] * own);
  }
  return matrices;
}

/// The object-to-world matrices of all objects.
std::vector<glm::dmat4> world_matrices(const Scene& scene, double time);

/// Returns for each object whether it or a parent has keys that move it or change its shape, or its mesh deforms.
std::vector<bool> moving_objects(const Scene& scene);

/// The matrix from a unit shape to its object's space. The unit shapes are the sphere of radius 1, the square and the
/// cube from 0 to 1, a mesh's positions without its origin, and a light at the origin.
glm::dmat4 shape_matrix(const Scene& scene, const Shape& shape, double time);

/// Maps normals as the matrix maps surfaces, though not to unit length. The matrix need have no inverse.
template <class Real>
glm::mat<3, 3, Real> cofactors(const glm::mat<3, 3, Real>& linear) {
  return {glm::cross(linear[1], linear[2]), glm::cross(linear[2], linear[0]), glm::cross(linear[0], linear[1])};
}

/// Normalises a vector, or returns zero if it has no direction.
glm::vec3 unit_or_zero(const glm::dvec3& vector);

/// The bulb of a point light or a spot light, and null for any other shape.
const PointLight* bulb_of(const Shape& shape);
inline PointLight* bulb_of(Shape& shape) { return const_cast<PointLight*>(bulb_of(std::as_const(shape))); }

struct Bounds {
  glm::dvec3 min{std::numeric_limits<double>::infinity()};
  glm::dvec3 max{-std::numeric_limits<double>::infinity()};

  [[nodiscard]] bool empty() const { return min.x > max.x; }
  [[nodiscard]] glm::dvec3 center() const { return (min + max) * 0.5; }
  void add(const glm::dvec3& point) {
    min = glm::min(min, point);
    max = glm::max(max, point);
  }
  void add(const Bounds& other) { *this = {glm::min(min, other.min), glm::max(max, other.max)}; }
};

/// A box around the surfaces, without lights and what a scale of 0 hides. It is tight, except around copies of a much
/// used mesh. The box is in the coordinates that `frame` takes the world to.
Bounds scene_bounds(const Scene& scene, double time, const glm::dmat4& frame = glm::dmat4(1));

/// ceil(duration x fps), and 1 for a still.
int frame_count(const Animation& animation);

/// The frame that is nearest to a time; 0 in a scene with no animation.
int frame_at(const Animation& animation, double time);

}  // namespace cutrace
