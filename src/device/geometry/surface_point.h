// The position and the normals at a hit, and the offset with which rays leave from there.
//
// A computed hit lies a little above or below the true surface, so a ray from it could hit that surface again. A fixed
// offset is too small far from the origin, and leaks light in small scenes. So each shape puts the point back on its
// surface, and bounds two errors along the normal: that of the point, and that of the next ray's intersection test.
// Each bound is epsilon, times the count of roundings, times the sizes of the terms. Their sum is the ray offset. See
// Pharr, Jakob and Humphreys, "Physically based rendering", 6.8.
#pragma once

#include "device/geometry/instance_transform.h"
#include "device/geometry/packed_direction.h"
#include "device/geometry/quad.h"
#include "device/geometry/sphere.h"
#include "device/geometry/triangle.h"

namespace cutrace::device {

struct SurfacePoint {
  vec3 position;
  vec3 normal;          ///< The geometric normal, toward the front.
  vec3 shading_normal;  ///< The interpolated normal, toward either side.
  float ray_offset;
};

/// A fraction of a shape's size that keeps the ray offset positive where all else is exact.
inline constexpr float min_ray_offset = epsilon / 64;

/// A point just short of the hit, so that rounding does not carry it through a wall that meets the surface there.
CUTRACE_FN vec3 point_before(const Ray& ray, float distance) {
  return ray.origin + ray.direction * (distance * (1 - 8 * epsilon));
}

CUTRACE_FN SurfacePoint eval_quad_point(const vec4& plane, const Ray& ray, float distance) {
  const vec3 normal(plane);
  const vec3 near = point_before(ray, distance);
  const vec3 position = near - normal * eval_plane(plane, near);
  const float error = 8 * epsilon * dot(absolute(normal), absolute(position));
  return {position, normal, normal, error + min_ray_offset * distance * max_component(absolute(ray.direction))};
}

CUTRACE_FN SurfacePoint eval_sphere_point(const Sphere& sphere, const Ray& ray, float distance) {
  const vec3 near = point_before(ray, distance);
  const vec3 outward = (near - sphere.anchor) + sphere.spoke;
  const float center_distance = std::sqrt(dot(outward, outward));
  const vec3 normal = outward * (1 / center_distance);
  const float height = sphere_power(sphere, near) / (center_distance + sphere.radius);
  const vec3 position = near - normal * height;
  const float size =
      2 * max_component(absolute(near - sphere.anchor)) + max_component(absolute(position)) + std::fabs(height);
  return {position, normal, normal, 8 * epsilon * size + min_ray_offset * epsilon * sphere.radius};
}

/// An error bound for the cross product of two edges, in units of one rounding.
CUTRACE_FN vec3 cross_error_bound(const vec3& first, const vec3& second) {
  const vec3 a = absolute(first);
  const vec3 b = absolute(second);
  return {a.y * b.z + a.z * b.y, a.z * b.x + a.x * b.z, a.x * b.y + a.y * b.x};
}

/// The part of a Vertex that a surface point needs.
struct Corner {
  vec3 position;
  uint32_t normal;
};

using Triangle = Corners<Corner>;

CUTRACE_FN SurfacePoint eval_triangle_point(const Triangle& triangle, const Hit& hit) {
  const auto& [a, b, c] = triangle;
  const vec3 first = b.position - a.position;
  const vec3 second = c.position - a.position;
  const float size = max_component(absolute(first) + absolute(second));
  const vec3 scaled = first * (1 / size);  // keeps the squared area within a float's range
  const vec3 across = cross(scaled, second);
  const float scale = inverse_sqrt(max(dot(across, across), 1e-37F));
  const vec3 normal = across * scale;
  const vec3 position = a.position + (first * hit.u + second * hit.v);
  const vec3 travelled = absolute(first) * hit.u + absolute(second) * hit.v;
  const float error =
      3 * dot(absolute(normal), absolute(position)) + 6 * scale * dot(cross_error_bound(scaled, second), travelled);
  const vec3 smooth = unpack_direction(a.normal) * (1 - hit.u - hit.v) + unpack_direction(b.normal) * hit.u +
                      unpack_direction(c.normal) * hit.v;
  const bool flat = a.normal == 0 || b.normal == 0 || c.normal == 0 || dot(smooth, smooth) < 1e-8F;
  return {position, normal, select(flat, normal, normalize(smooth)), epsilon * error + min_ray_offset * size};
}

CUTRACE_FN glm::mat3 absolute(const glm::mat3& m) { return {absolute(m[0]), absolute(m[1]), absolute(m[2])}; }

CUTRACE_FN SurfacePoint surface_point_to_world(const SurfacePoint& local, const InstanceTransform& transform) {
  const vec3 position = transform.point_to_world(local.position);
  const vec3 across = transform.normal_to_world(local.normal);
  const float thinning = inverse_sqrt(dot(across, across));
  const vec3 normal = across * thinning;
  // The offset grows by the errors of transforming the point to the world, and of transforming the next ray back.
  const vec3 arm = absolute(transform.to_world.linear) * absolute(local.position);
  const float forward_error = dot(absolute(normal), 4.0F * arm + 3.0F * absolute(position));
  const float return_error = 6 * dot(absolute(local.normal), absolute(transform.inverse) * arm);
  return {position, normal, normalize(transform.normal_to_world(local.shading_normal)),
          (local.ray_offset + epsilon * return_error) * thinning + epsilon * forward_error};
}

CUTRACE_FN PrimitiveKind kind_of(const SceneView& scene, uint32_t primitive) {
  if (primitive >= scene.first_triangle) return PrimitiveKind::triangle;
  return primitive < scene.quads.size ? PrimitiveKind::quad : PrimitiveKind::sphere;
}

CUTRACE_FN const Sphere& sphere_of(const SceneView& scene, uint32_t primitive) {
  return scene.spheres[primitive - scene.quads.size];
}

CUTRACE_FN const glm::uvec3& vertex_indices(const SceneView& scene, uint32_t primitive) {
  return scene.triangles[primitive - scene.first_triangle];
}

CUTRACE_FN uint32_t unit_sphere(const SceneView& scene) { return scene.first_triangle - 1; }

CUTRACE_FN Corners<const Vertex&> vertices_of(const SceneView& scene, uint32_t primitive) {
  const glm::uvec3 i = vertex_indices(scene, primitive);
  return {scene.vertices[i.x], scene.vertices[i.y], scene.vertices[i.z]};
}

CUTRACE_FN Triangle load_triangle(const SceneView& scene, uint32_t primitive) {
  const auto [a, b, c] = vertices_of(scene, primitive);
  return {{a.position, a.normal}, {b.position, b.normal}, {c.position, c.normal}};
}

template <Features F>
CUTRACE_FN bool in_instance(const Hit& hit) {
  return (F & feature::instances) != 0 && hit.instance != none;
}

/// A ray's hit, with the geometry that it lies on read from the scene when it is asked for. Functions that take a
/// `Geometry` also accept the CPU's, which has gathered the geometry beforehand and knows its kind at compile time.
template <Features F>
struct HitGeometry {
  const SceneView& scene;
  const Ray& ray;
  const Hit& hit;

  [[nodiscard]] CUTRACE_FN PrimitiveKind kind() const { return kind_of(scene, hit.primitive); }
  [[nodiscard]] CUTRACE_FN bool instanced() const { return in_instance<F>(hit); }
  [[nodiscard]] CUTRACE_FN const vec4& plane() const { return scene.quads[hit.primitive].height; }
  [[nodiscard]] CUTRACE_FN const Sphere& sphere() const { return sphere_of(scene, hit.primitive); }
  [[nodiscard]] CUTRACE_FN Triangle triangle() const { return load_triangle(scene, hit.primitive); }
  [[nodiscard]] CUTRACE_FN InstanceTransform transform() const {
    return eval_transform<F>(scene, hit.instance, ray.time);
  }
};

/// The ray in the space of the primitive that it hit.
template <class Geometry>
CUTRACE_FN Ray local_ray(const Geometry& at) {
  return at.instanced() ? at.transform().ray_to_local(at.ray) : at.ray;
}

/// The surface point in the space of the primitive.
template <class Geometry>
CUTRACE_FN SurfacePoint eval_local_point(const Geometry& at) {
  const Hit& hit = at.hit;
  if (at.kind() == PrimitiveKind::triangle) return eval_triangle_point(at.triangle(), hit);
  const Ray ray = local_ray(at);
  if (at.kind() == PrimitiveKind::quad) return eval_quad_point(at.plane(), ray, hit.distance);
  return eval_sphere_point(at.sphere(), ray, hit.distance);
}

template <class Geometry>
CUTRACE_FN SurfacePoint eval_surface_point(const Geometry& at) {
  const SurfacePoint local = eval_local_point(at);
  return at.instanced() ? surface_point_to_world(local, at.transform()) : local;
}

/// Whether the ray meets the front of the surface.
template <Features F>
CUTRACE_FN bool meets_front(const HitGeometry<F>& at) {
  return dot(eval_local_point(at).normal, local_ray(at).direction) < 0;
}

/// The index of the hit's material.
template <Features F>
CUTRACE_FN uint32_t material_of(const SceneView& scene, const Hit& hit) {
  const uint32_t replaced = in_instance<F>(hit) ? scene.instances[hit.instance].material : none;
  return replaced != none ? replaced : scene.primitive_materials[hit.primitive];
}

}  // namespace cutrace::device
