// Woop, Benthin and Wald 2013, "Watertight ray/triangle intersection". A corner is projected along the ray in the same
// way for all triangles that share it, so no ray slips between two of them. `Real` is float, or a vector of floats.
// `Rays` is a ShearedRay, or has its members as such vectors.
#pragma once

#include "device/geometry/ray.h"

namespace cutrace::device {

/// A ray with its axes permuted so that it runs mostly along z.
struct ShearedRay {
  int x_axis;
  int y_axis;
  int z_axis;
  vec3 origin;
  float x_slope;
  float y_slope;
  float z_inverse;
};

CUTRACE_FN vec3 permute_axes(const vec3& v, int z_axis) {
  return select(z_axis == 2, v, select(z_axis == 1, {v.z, v.x, v.y}, {v.y, v.z, v.x}));
}

CUTRACE_FN ShearedRay make_sheared_ray(const Ray& ray) {
  const vec3 size = absolute(ray.direction);
  const int z = size.z >= max(size.x, size.y) ? 2 : static_cast<int>(size.y >= size.x);
  const vec3 direction = permute_axes(ray.direction, z);
  const float inverse = 1 / direction.z;
  return {z == 2 ? 0 : z + 1,    z == 0 ? 2 : z - 1,    z,      permute_axes(ray.origin, z),
          direction.x * inverse, direction.y * inverse, inverse};
}

/// One value for each of a triangle's three corners.
template <class Real>
struct Corners {
  Real a;
  Real b;
  Real c;
};

/// Returns the ray's barycentrics times a common factor. The ray is inside the triangle unless their signs differ.
template <class Real, class Rays>
CUTRACE_FN Corners<Real> edge_functions(const Rays& ray, const Corners<Real>& x, const Corners<Real>& y,
                                        const Corners<Real>& z) {
  const Corners<Real> depth{z.a - ray.origin.z, z.b - ray.origin.z, z.c - ray.origin.z};
  const Real ax = multiply_add(depth.a, -ray.x_slope, x.a - ray.origin.x);
  const Real bx = multiply_add(depth.b, -ray.x_slope, x.b - ray.origin.x);
  const Real cx = multiply_add(depth.c, -ray.x_slope, x.c - ray.origin.x);
  const Real ay = multiply_add(depth.a, -ray.y_slope, y.a - ray.origin.y);
  const Real by = multiply_add(depth.b, -ray.y_slope, y.b - ray.origin.y);
  const Real cy = multiply_add(depth.c, -ray.y_slope, y.c - ray.origin.y);
  return {unfused_difference(cx, by, cy, bx), unfused_difference(ax, cy, ay, cx), unfused_difference(bx, ay, by, ax)};
}

/// The distance to the triangle's plane. Unlike interpolated depths, it is exact for a vast floor along the axes.
template <class Real, class Rays>
CUTRACE_FN Real plane_distance(const Rays& ray, const Corners<Real>& x, const Corners<Real>& y,
                               const Corners<Real>& z) {
  const Real nx = (y.b - y.a) * (z.c - z.a) - (z.b - z.a) * (y.c - y.a);
  const Real ny = (z.b - z.a) * (x.c - x.a) - (x.b - x.a) * (z.c - z.a);
  const Real nz = (x.b - x.a) * (y.c - y.a) - (y.b - y.a) * (x.c - x.a);
  const Real height = nx * (x.a - ray.origin.x) + (ny * (y.a - ray.origin.y) + nz * (z.a - ray.origin.z));
  return height / (nx * ray.x_slope + (ny * ray.y_slope + nz)) * ray.z_inverse;
}

CUTRACE_FN Hit triangle_hit(float distance, const Corners<float>& edges, uint32_t primitive, uint32_t instance) {
  const float scale = 1 / (edges.a + edges.b + edges.c);
  return {distance, primitive, instance, edges.b * scale, edges.c * scale};
}

/// The corners' coordinates are on the ray's permuted axes. A miss has distance 0.
CUTRACE_FN Hit intersect_triangle(const ShearedRay& ray, const Corners<float>& x, const Corners<float>& y,
                                  const Corners<float>& z, uint32_t primitive, uint32_t instance) {
  const Corners<float> edges = edge_functions(ray, x, y, z);
  const float low = min(min(edges.a, edges.b), edges.c);
  const float high = max(max(edges.a, edges.b), edges.c);
  if ((low < 0) == (high > 0)) return no_hit(0);
  return triangle_hit(plane_distance(ray, x, y, z), edges, primitive, instance);
}

}  // namespace cutrace::device
