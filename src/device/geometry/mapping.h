// What only textures and their kin need to know of a hit.
#pragma once

#include "device/geometry/contact.h"

namespace cutrace::device {

template <class T>
CUTRACE_FN T interpolate(const T& a, const T& b, const T& c, const Hit& hit) {
  return a + (b - a) * hit.u + (c - a) * hit.v;
}

template <Features F>
CUTRACE_FN vec2 texture_coordinates(const SceneView& scene, const Ray& ray, const Hit& hit) {
  const Kind kind = kind_of(scene, hit.primitive);
  if (kind == Kind::triangle) {
    const glm::uvec3 i = triangle_of(scene, hit.primitive);

    return interpolate(scene.vertices[i.x].uv, scene.vertices[i.y].uv, scene.vertices[i.z].uv, hit);
  }
  const Ray local = local_ray<F>(scene, ray, hit);
  const vec3 point = local.origin + local.direction * hit.distance;
  if (kind == Kind::quad) {
    const Quad& quad = scene.quads[hit.primitive];
    return vec2(plane_at(quad.u, point), plane_at(quad.v, point)) * 0.5F + 0.5F;
  }
  // A sphere that needs coordinates is always an instance of the unit sphere.
  return {0.5F + angle_of(point.z, point.x), 2 * angle_of(-point.y, std::sqrt(square(point.x) + square(point.z)))};
}

CUTRACE_FN vec2 second_coordinates(const SceneView& scene, const Hit& hit, const vec2& first) {
  if (kind_of(scene, hit.primitive) != Kind::triangle) return first;
  const glm::uvec3 i = triangle_of(scene, hit.primitive);
  return interpolate(scene.second_uvs[i.x], scene.second_uvs[i.y], scene.second_uvs[i.z], hit);
}

/// The directions in which the two texture coordinates grow.
struct Tangents {
  vec3 u;
  vec3 v;
};

CUTRACE_FN Tangents triangle_tangents(const SceneView& scene, const Hit& hit, bool second) {
  const glm::uvec3 i = triangle_of(scene, hit.primitive);
  const Vertex& a = scene.vertices[i.x];
  const Vertex& b = scene.vertices[i.y];
  const Vertex& c = scene.vertices[i.z];
  if (a.tangent != 0 && b.tangent != 0 && c.tangent != 0 && a.normal != 0) {
    const vec3 u =
        interpolate(unpack_direction(a.tangent), unpack_direction(b.tangent), unpack_direction(c.tangent), hit);
    return {u, cross(unpack_direction(a.normal), u) * ((a.tangent & 1) != 0 ? -1.0F : 1.0F)};
  }
  const vec2 first_step = second ? scene.second_uvs[i.y] - scene.second_uvs[i.x] : b.uv - a.uv;
  const vec2 second_step = second ? scene.second_uvs[i.z] - scene.second_uvs[i.x] : c.uv - a.uv;
  const float side = std::copysign(1.0F, first_step.x * second_step.y - first_step.y * second_step.x);
  const vec3 first_edge = (b.position - a.position) * side;
  const vec3 second_edge = (c.position - a.position) * side;
  return {first_edge * second_step.y - second_edge * first_step.y,
          second_edge * first_step.x - first_edge * second_step.x};
}

/// In the world, and not of unit length. Zero where the surface has no mapping.
template <Features F>
CUTRACE_FN Tangents find_tangents(const SceneView& scene, const Ray& ray, const Hit& hit, bool second) {
  const Kind kind = kind_of(scene, hit.primitive);
  Tangents local{};
  if (kind == Kind::triangle) {
    local = triangle_tangents(scene, hit, second);
  } else if (kind == Kind::quad) {
    const vec3 u = unit(vec3(scene.quads[hit.primitive].u));
    const vec3 v = unit(vec3(scene.quads[hit.primitive].v));
    local = {u - v * dot(u, v), v - u * dot(u, v)};
  } else {
    const vec3 normal = local_contact(scene, local_ray<F>(scene, ray, hit), hit).normal;
    const vec3 east(normal.z, 0, -normal.x);
    local = {east, cross(normal, east)};
  }
  if (!in_instance<F>(hit)) return local;
  const glm::mat3 linear = placement_at<F>(scene, scene.instances[hit.instance], ray.time).to_world.linear;
  return {linear * local.u, linear * local.v};
}

CUTRACE_FN float corner_bulge(const Corner& corner, const vec3& point, const vec3& side) {
  const vec3 normal = unpack_direction(corner.normal);
  return max(dot(corner.position - point, normal) * dot(normal, side), 0);
}

/// How far over a flat triangle, toward `side`, the curved surface lies that its normals describe.
/// Hanika 2021, "Hacking the shadow terminator".
CUTRACE_FN float bulge_height(const Facet& facet, const Hit& hit, const vec3& side) {
  const auto& [a, b, c] = facet;
  const vec3 point = interpolate(a.position, b.position, c.position, hit);
  const float height =
      interpolate(corner_bulge(a, point, side), corner_bulge(b, point, side), corner_bulge(c, point, side), hit);
  return a.normal == 0 || b.normal == 0 || c.normal == 0 ? 0 : height;
}

/// The same for any hit, with `side` in the world.
template <Features F>
CUTRACE_FN float bulge_height(const SceneView& scene, const Ray& ray, const Hit& hit, vec3 side) {
  if (kind_of(scene, hit.primitive) != Kind::triangle) return 0;
  if (in_instance<F>(hit))
    side = side * placement_at<F>(scene, scene.instances[hit.instance], ray.time).to_world.linear;
  return bulge_height(facet_of(scene, hit.primitive), hit, side);
}

}  // namespace cutrace::device
