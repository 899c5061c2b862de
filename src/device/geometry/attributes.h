// The attributes of a hit that only some materials need: texture coordinates, tangents and the terminator offset.
#pragma once

#include "device/geometry/surface_point.h"

namespace cutrace::device {

template <class T>
CUTRACE_FN T interpolate(const T& a, const T& b, const T& c, const Hit& hit) {
  return a + (b - a) * hit.u + (c - a) * hit.v;
}

template <Features F>
CUTRACE_FN vec2 eval_uv(const HitGeometry<F>& at) {
  const auto& [scene, ray, hit] = at;
  if (at.kind() == PrimitiveKind::triangle) {
    const auto [a, b, c] = vertices_of(scene, hit.primitive);
    return interpolate(a.uv, b.uv, c.uv, hit);
  }
  const Ray local = local_ray(at);
  const vec3 point = local.origin + local.direction * hit.distance;
  if (at.kind() == PrimitiveKind::quad) {
    const Quad& quad = scene.quads[hit.primitive];
    return vec2(eval_plane(quad.u, point), eval_plane(quad.v, point)) * 0.5F + 0.5F;
  }
  // A sphere that needs coordinates is always an instance of the unit sphere.
  return {0.5F + polar_angle(point.z, point.x),
          2 * polar_angle(-point.y, std::sqrt(square(point.x) + square(point.z)))};
}

CUTRACE_FN vec2 eval_second_uv(const SceneView& scene, const Hit& hit, const vec2& first) {
  if (kind_of(scene, hit.primitive) != PrimitiveKind::triangle) return first;
  const glm::uvec3 i = vertex_indices(scene, hit.primitive);
  return interpolate(scene.second_uvs[i.x], scene.second_uvs[i.y], scene.second_uvs[i.z], hit);
}

/// The directions in which the two texture coordinates grow.
struct Tangents {
  vec3 u;
  vec3 v;
};

CUTRACE_FN Tangents triangle_tangents(const SceneView& scene, const Hit& hit, bool second) {
  const glm::uvec3 i = vertex_indices(scene, hit.primitive);
  const auto [a, b, c] = vertices_of(scene, hit.primitive);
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

/// The tangents are in world space and not of unit length. They are zero where the surface has no texture mapping.
template <Features F>
CUTRACE_FN Tangents eval_tangents(const HitGeometry<F>& at, bool second) {
  const auto& [scene, ray, hit] = at;
  Tangents local{};
  if (at.kind() == PrimitiveKind::triangle) {
    local = triangle_tangents(scene, hit, second);
  } else if (at.kind() == PrimitiveKind::quad) {
    const vec3 u = normalize(vec3(scene.quads[hit.primitive].u));
    const vec3 v = normalize(vec3(scene.quads[hit.primitive].v));
    local = {u - v * dot(u, v), v - u * dot(u, v)};
  } else {
    const vec3 normal = eval_local_point(at).normal;
    const vec3 east(normal.z, 0, -normal.x);
    local = {east, cross(normal, east)};
  }
  if (!at.instanced()) return local;
  const glm::mat3 linear = at.transform().to_world.linear;
  return {linear * local.u, linear * local.v};
}

CUTRACE_FN float corner_bulge(const Corner& corner, const vec3& point, const vec3& side) {
  const vec3 normal = unpack_direction(corner.normal);
  return max(dot(corner.position - point, normal) * dot(normal, side), 0);
}

/// How far above a flat triangle the curved surface lies that its vertex normals describe, on the side of `normal`.
/// Hanika 2021, "Hacking the shadow terminator".
template <class Geometry>
CUTRACE_FN float eval_terminator_offset(const Geometry& at, const vec3& normal) {
  if (at.kind() != PrimitiveKind::triangle) return 0;
  const vec3 side = at.instanced() ? normal * at.transform().to_world.linear : normal;
  const auto [a, b, c] = at.triangle();
  const vec3 point = interpolate(a.position, b.position, c.position, at.hit);
  const float height =
      interpolate(corner_bulge(a, point, side), corner_bulge(b, point, side), corner_bulge(c, point, side), at.hit);
  return a.normal == 0 || b.normal == 0 || c.normal == 0 ? 0 : height;
}

}  // namespace cutrace::device
