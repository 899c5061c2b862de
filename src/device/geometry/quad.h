#pragma once

#include "cutrace/records/geometry.h"
#include "device/geometry/ray.h"

namespace cutrace::device {

/// Returns the distance to the hit, which is not positive for a miss.
CUTRACE_FN float intersect_quad(const Quad& quad, const Ray& ray) {
  const vec3& direction = ray.direction;
  const float descent = -quad.height.x * direction.x - quad.height.y * direction.y - quad.height.z * direction.z;
  const float distance = eval_plane(quad.height, ray.origin) / descent;
  const vec3 point(ray.origin.x + direction.x * distance, ray.origin.y + direction.y * distance,
                   ray.origin.z + direction.z * distance);
  return max(std::fabs(eval_plane(quad.u, point)), std::fabs(eval_plane(quad.v, point))) <= 1 ? distance : 0;
}

}  // namespace cutrace::device
