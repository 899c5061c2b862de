#pragma once

#include "cutrace/records/span.h"
#include "device/arithmetic.h"

namespace cutrace::device {

struct Ray {
  vec3 origin;
  vec3 direction;  ///< A unit vector on a path, but not in an instance's space.
  float time;      ///< Runs from 0 to 1 while the shutter is open.
};

struct Hit {
  float distance;  ///< Until a primitive is found, this is the ray's t_max.
  uint32_t primitive;
  uint32_t instance;
  float u;  ///< With `v`, the barycentric weights of a triangle's second and third corners.
  float v;

  [[nodiscard]] CUTRACE_FN bool found() const { return primitive != none; }
};

CUTRACE_FN Hit no_hit(float t_max) { return {t_max, none, none, 0, 0}; }

CUTRACE_FN bool is_numbered_before(const Hit& a, const Hit& b) {
  return a.primitive != b.primitive ? a.primitive < b.primitive : a.instance < b.instance;
}

/// Whether `a` is the closer hit. Ties go to the lowest primitive, so that the order of the tests does not matter.
CUTRACE_FN bool precedes(const Hit& a, const Hit& b) {
  return a.distance != b.distance ? a.distance < b.distance : is_numbered_before(a, b);
}

/// What the search for portals learns of a ray.
struct ProbeHit {
  vec3 origin;  ///< The next ray starts here.
  vec3 normal;  ///< It faces the ray, and is zero for a miss.
  float sky_radiance;
  uint32_t passes;  ///< Whether light goes straight through the surface. The origin is then behind it.
};

}  // namespace cutrace::device
