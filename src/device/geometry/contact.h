// From a hit to the point and the normals there.
#pragma once

#include "device/geometry/packed_direction.h"
#include "device/geometry/placement.h"
#include "device/geometry/quad.h"
#include "device/geometry/sphere.h"

namespace cutrace::device {

struct Contact {
  vec3 position;
  vec3 normal;   ///< The true one, toward the front.
  vec3 shading;  ///< The smooth one, toward either side.
  /// A ray that starts this far off the surface cannot hit it again by rounding. It is a bound on the errors of the
  /// position and of the next test, as in Pharr, Jakob and Humphreys, "Physically based rendering", 6.8.
  float clearance;
};

/// Keeps a clearance positive where all else is exact.
inline constexpr float least_clearance = epsilon / 64;

/// A hair before the hit, so that rounding does not carry the point through a wall that meets the surface there.
CUTRACE_FN vec3 point_before(const Ray& ray, float distance) {
  return ray.origin + ray.direction * (distance * (1 - 8 * epsilon));
}

CUTRACE_FN Contact quad_contact(const vec4& plane, const Ray& ray, float distance) {
  const vec3 normal(plane);
  const vec3 near = point_before(ray, distance);
  const vec3 position = near - normal * plane_at(plane, near);
  const float error = 8 * epsilon * dot(absolute(normal), absolute(position));
  return {position, normal, normal, error + least_clearance * distance * largest(absolute(ray.direction))};
}

CUTRACE_FN Contact sphere_contact(const Sphere& sphere, const Ray& ray, float distance) {
  const vec3 near = point_before(ray, distance);
  const vec3 outward = (near - sphere.anchor) + sphere.spoke;
  const float reach = std::sqrt(dot(outward, outward));
  const vec3 normal = outward * (1 / reach);
  const float height = sphere_power(sphere, near) / (reach + sphere.radius);
  const vec3 position = near - normal * height;
  const float size = 2 * largest(absolute(near - sphere.anchor)) + largest(absolute(position)) + std::fabs(height);
  return {position, normal, normal, 8 * epsilon * size + least_clearance * epsilon * sphere.radius};
}

/// Of the vector between two edges, the sizes of the terms whose rounding errs.
CUTRACE_FN vec3 cross_sizes(const vec3& first, const vec3& second) {
  const vec3 a = absolute(first);
  const vec3 b = absolute(second);
  return {a.y * b.z + a.z * b.y, a.z * b.x + a.x * b.z, a.x * b.y + a.y * b.x};
}

/// The part of a Vertex that a contact needs.
struct Corner {
  vec3 position;
  uint32_t normal;
};

struct Facet {
  Corner a;
  Corner b;
  Corner c;
};

CUTRACE_FN Contact triangle_contact(const Facet& facet, const Hit& hit) {
  const auto& [a, b, c] = facet;
  const vec3 first = b.position - a.position;
  const vec3 second = c.position - a.position;
  const float size = largest(absolute(first) + absolute(second));
  const vec3 scaled = first * (1 / size);  // keeps the squared area within a float's range
  const vec3 across = cross(scaled, second);
  const float scale = inverse_sqrt(max(dot(across, across), 1e-37F));
  const vec3 normal = across * scale;
  const vec3 position = a.position + (first * hit.u + second * hit.v);
  const vec3 travelled = absolute(first) * hit.u + absolute(second) * hit.v;
  const float error =
      3 * dot(absolute(normal), absolute(position)) + 6 * scale * dot(cross_sizes(scaled, second), travelled);
  const vec3 smooth = unpack_direction(a.normal) * (1 - hit.u - hit.v) + unpack_direction(b.normal) * hit.u +
                      unpack_direction(c.normal) * hit.v;
  const bool flat = a.normal == 0 || b.normal == 0 || c.normal == 0 || dot(smooth, smooth) < 1e-8F;
  return {position, normal, choose(flat, normal, unit(smooth)), epsilon * error + least_clearance * size};
}

CUTRACE_FN glm::mat3 absolute(const glm::mat3& m) { return {absolute(m[0]), absolute(m[1]), absolute(m[2])}; }

CUTRACE_FN Contact contact_to_world(const Contact& local, const Placement& placement) {
  const vec3 position = placement.point_to_world(local.position);
  const vec3 across = placement.normal_to_world(local.normal);
  const float thinning = inverse_sqrt(dot(across, across));
  const vec3 normal = across * thinning;
  // The errors of the way to the world, and of the next ray's way back.
  const vec3 arm = absolute(placement.to_world.linear) * absolute(local.position);
  const float out = dot(absolute(normal), 4.0F * arm + 3.0F * absolute(position));
  const float back = 6 * dot(absolute(local.normal), absolute(placement.inverse) * arm);
  return {position, normal, unit(placement.normal_to_world(local.shading)),
          (local.clearance + epsilon * back) * thinning + epsilon * out};
}

CUTRACE_FN Kind kind_of(const SceneView& scene, uint32_t primitive) {
  if (primitive >= scene.first_triangle) return Kind::triangle;
  return primitive < scene.quads.size ? Kind::quad : Kind::sphere;
}

CUTRACE_FN const Sphere& sphere_of(const SceneView& scene, uint32_t primitive) {
  return scene.spheres[primitive - scene.quads.size];
}

CUTRACE_FN const glm::uvec3& triangle_of(const SceneView& scene, uint32_t primitive) {
  return scene.triangles[primitive - scene.first_triangle];
}

CUTRACE_FN uint32_t unit_sphere(const SceneView& scene) { return scene.first_triangle - 1; }

CUTRACE_FN Facet facet_of(const SceneView& scene, uint32_t primitive) {
  const glm::uvec3 corners = triangle_of(scene, primitive);
  const Vertex& a = scene.vertices[corners.x];
  const Vertex& b = scene.vertices[corners.y];
  const Vertex& c = scene.vertices[corners.z];
  return {{a.position, a.normal}, {b.position, b.normal}, {c.position, c.normal}};
}

/// In the space of the primitive and of the ray.
CUTRACE_FN Contact local_contact(const SceneView& scene, const Ray& ray, const Hit& hit) {
  const Kind kind = kind_of(scene, hit.primitive);
  if (kind == Kind::quad) return quad_contact(scene.quads[hit.primitive].height, ray, hit.distance);
  if (kind == Kind::sphere) return sphere_contact(sphere_of(scene, hit.primitive), ray, hit.distance);
  return triangle_contact(facet_of(scene, hit.primitive), hit);
}

template <Features F>
CUTRACE_FN bool in_instance(const Hit& hit) {
  return (F & feature::instances) != 0 && hit.instance != none;
}

/// The ray in the space of the primitive that it hit.
template <Features F>
CUTRACE_FN Ray local_ray(const SceneView& scene, const Ray& ray, const Hit& hit) {
  if (!in_instance<F>(hit)) return ray;
  return placement_at<F>(scene, scene.instances[hit.instance], ray.time).ray_to_local(ray);
}

template <Features F>
CUTRACE_FN Contact find_contact(const SceneView& scene, const Ray& ray, const Hit& hit) {
  const Contact local = local_contact(scene, local_ray<F>(scene, ray, hit), hit);
  if (!in_instance<F>(hit)) return local;
  return contact_to_world(local, placement_at<F>(scene, scene.instances[hit.instance], ray.time));
}

template <Features F>
CUTRACE_FN uint32_t material_of(const SceneView& scene, const Hit& hit) {
  const uint32_t replaced = in_instance<F>(hit) ? scene.instances[hit.instance].material : none;
  return replaced != none ? replaced : scene.primitive_materials[hit.primitive];
}

}  // namespace cutrace::device
