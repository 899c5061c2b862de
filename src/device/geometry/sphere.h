#pragma once

#include "cutrace/records/geometry.h"
#include "device/geometry/ray.h"

namespace cutrace::device {

/// The power of a point: its squared distance from the centre less the squared radius, computed without cancellation.
CUTRACE_FN float sphere_power(const Sphere& sphere, const vec3& point) {
  const vec3 offset = point - sphere.anchor;
  return dot(offset, offset + sphere.spoke * 2.0F);
}

/// The distances at which a ray enters and leaves a sphere. Each is not positive if there is no such crossing ahead.
struct SphereHits {
  float entry;
  float exit;

  [[nodiscard]] CUTRACE_FN float first() const { return entry > 0 ? entry : exit; }
};

/// Where a ray's line comes nearest to a sphere's centre, in distances along the ray.
struct ClosestApproach {
  float middle;
  float half2;    ///< The square of half the chord; negative for a miss.
  float product;  ///< The product of the distances to the two crossings.
};

/// Haines et al. 2019, "Precision improvements for ray/sphere intersection".
CUTRACE_FN ClosestApproach closest_approach(const Sphere& sphere, const Ray& ray) {
  const vec3 from_center = (ray.origin - sphere.anchor) + sphere.spoke;
  const float scale = 1 / dot(ray.direction, ray.direction);
  const float middle = -dot(from_center, ray.direction) * scale;
  const float power = sphere_power(sphere, ray.origin);
  const vec3 nearest = from_center + ray.direction * middle;
  const float radius2 = square(sphere.radius);
  // The first form is exact near the sphere, and the second far from it.
  return {middle, power < radius2 ? square(middle) - power * scale : (radius2 - dot(nearest, nearest)) * scale,
          power * scale};
}

CUTRACE_FN SphereHits intersect_sphere(const Sphere& sphere, const Ray& ray) {
  const auto [middle, half2, product] = closest_approach(sphere, ray);
  const float one = middle + std::copysign(safe_sqrt(half2), middle);
  const float other = product / one;
  return {half2 < 0 ? 0 : min(other, one), half2 < 0 ? 0 : max(other, one)};
}

}  // namespace cutrace::device
