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

/// The object-to-world matrices of all objects.
std::vector<glm::dmat4> world_matrices(const Scene& scene, double time);

/// Returns for each object whether it or a parent has keys that move it or change its shape.
std::vector<bool> moving_objects(const Scene& scene);

/// The matrix from a unit shape to its object's space. The unit shapes are the sphere of radius 1, the square and the
/// cube from 0 to 1, a mesh's positions without its origin, and a light at the origin.
glm::dmat4 shape_matrix(const Scene& scene, const Shape& shape, double time);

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
