// What all kinds of light share: their samples, and typed views of the three vectors that hold a light's shape.
#pragma once

#include "cutrace/records/geometry.h"
#include "cutrace/records/lighting.h"
#include "cutrace/records/shading.h"
#include "device/arithmetic.h"

namespace cutrace::device {

/// Light that may arrive at a point from one direction.
struct LightSample {
  vec3 direction{0, 0, 1};
  float t_max = 0;  ///< The shadow ray's length, which ends safely short of the light.
  vec3 weight{0};   ///< The radiance over the pdf, or zero if there is no sample.
  float pdf = 0;    ///< With respect to solid angle. It is zero for a delta light, which only sampling can find.
};

struct PointShape {
  vec3 position;
  Cone cone;
};

struct SunShape {
  vec3 direction;       ///< Toward the sun.
  float one_minus_cos;  ///< Of the disk's angular radius; 0 for a sun with no disk.
};

/// A triangle or a parallelogram. Its front faces along cross(edge_u, edge_v).
struct FlatShape {
  vec3 corner;
  vec3 edge_u;
  vec3 edge_v;
};

CUTRACE_FN PointShape as_point(const Light& light) { return {light.shape0, {light.shape1, light.shape2.x}}; }
CUTRACE_FN SunShape as_sun(const Light& light) { return {light.shape0, light.shape2.x}; }
CUTRACE_FN Sphere as_sphere(const Light& light) { return {light.shape0, light.shape2.x, light.shape1, 0}; }
CUTRACE_FN FlatShape as_flat(const Light& light) { return {light.shape0, light.shape1, light.shape2}; }

/// Every constructor takes the light's colour, flags and surface from `base`.
inline Light make_light(const Light& base, uint32_t kind, const vec3& shape0, const vec3& shape1, const vec3& shape2) {
  return {base.color, base.kind | kind, shape0, base.instance, shape1, base.primitive, shape2, base.parent_slot};
}
inline Light make_point_light(const Light& base, const PointShape& point) {
  return make_light(base, light_kind::point, point.position, point.cone, {point.cone.w, 0, 0});
}
inline Light make_sun_light(const Light& base, const SunShape& sun) {
  return make_light(base, light_kind::sun, sun.direction, vec3(0), {sun.one_minus_cos, 0, 0});
}
inline Light make_sphere_light(const Light& base, const Sphere& sphere) {
  return make_light(base, light_kind::sphere, sphere.anchor, sphere.spoke, {sphere.radius, 0, 0});
}
inline Light make_flat_light(const Light& base, const FlatShape& flat) {
  return make_light(base, light_kind::flat, flat.corner, flat.edge_u, flat.edge_v);
}

}  // namespace cutrace::device
