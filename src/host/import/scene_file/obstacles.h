// The room that objects take, as they stand at time 0.
#pragma once

#include <glm/glm.hpp>
#include <map>
#include <optional>
#include <vector>

#include "cutrace/scene.h"
#include "host/scene/pose.h"

namespace cutrace::scene_file {

/// A solid that lies both within a ball and within a turned box. Either alone is too coarse: a ball for a floor, a
/// box for a sphere.
struct Obstacle {
  Bounds bounds;
  glm::dvec3 center{0};
  double radius = 0;
  glm::dmat3 axes{1};  ///< The box's orthonormal axes.
  glm::dvec3 half_sides{0};
  bool round = false;  ///< It is the whole ball.

  [[nodiscard]] bool meets(const glm::dvec3& ball_center, double ball_radius) const;
};

/// A box around a unit shape, and the radius of a ball about the box's centre that holds the shape too.
struct UnitBounds {
  glm::dvec3 center{0};
  glm::dvec3 half_sides{0};
  double radius = 0;
};

/// Half the sides of the box around a box that the matrix has turned and stretched.
glm::dvec3 transformed_half_sides(const glm::dmat3& matrix, const glm::dvec3& half_sides);

/// Makes the obstacles of one scene's shapes, and measures each mesh only once.
class ObstacleMaker {
 public:
  /// Returns nothing for a shape that takes no room. `world` is its object's matrix.
  std::optional<Obstacle> make(const Scene& scene, const Shape& shape, const glm::dmat4& world,
                               const glm::dmat4& to_space);

 private:
  std::map<int, UnitBounds> meshes_;
};

/// The scene's surfaces and sphere lights, in the own space of one of its objects.
std::vector<Obstacle> obstacles_around(const Scene& scene, int object);

/// A ball around all of a scene's objects, and the height of their lowest point.
struct BoundingBall {
  glm::dvec3 center{0};
  double radius = 0;
  double bottom = 0;
};

BoundingBall bounding_ball(const Scene& scene);

}  // namespace cutrace::scene_file
