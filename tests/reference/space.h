// Rays, frames and transforms, in double precision.
#pragma once

#include <cmath>
#include <glm/glm.hpp>
#include <numbers>

#include "cutrace/scene.h"

namespace cutrace::reference {

using glm::dmat3;
using glm::dmat4;
using glm::dvec2;
using glm::dvec3;
using glm::dvec4;

inline constexpr double pi = std::numbers::pi;

inline double squared(double x) { return x * x; }
inline double largest(const dvec3& v) { return std::max({v.x, v.y, v.z}); }

struct Ray {
  dvec3 origin;
  dvec3 direction;
};

inline dvec3 move_point(const dmat4& matrix, const dvec3& point) { return matrix * dvec4(point, 1); }
inline dvec3 move_vector(const dmat4& matrix, const dvec3& vector) { return matrix * dvec4(vector, 0); }

/// Orthonormal columns: `z`, and an x as near to `toward` as can be.
dmat3 frame_about(const dvec3& z, const dvec3& toward = dvec3(0));

dmat4 matrix_of(const Transform& transform, double time);

/// From an object's own space to the world. The identity for object -1.
dmat4 object_to_world(const Scene& scene, int object, double time);

}  // namespace cutrace::reference
