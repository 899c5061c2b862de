// Samples a point on the surfaces that cast caustics.
#pragma once

#include "device/geometry/surface_point.h"
#include "device/sampling/warp.h"

namespace cutrace::device {

struct CasterPoint {
  uint32_t caster;
  Hit hit;  ///< Only its primitive and its instance are set.
  vec3 position;
  float area;  ///< The inverse of the pdf.
};

struct CdfPick {
  uint32_t index;
  float pmf;
  float u;  ///< The random number, rescaled to be uniform again.
};

CUTRACE_FN CdfPick pick_from_cdf(const Span<float>& cdf, float u) {
  const uint32_t index = partition_point(1, cdf.size - 1, [&](uint32_t i) { return cdf[i] <= u; }) - 1;
  const float pmf = cdf[index + 1] - cdf[index];
  return {index, pmf, min((u - cdf[index]) / pmf, below_one)};
}

/// A point of a primitive, in its own space. `across` is the normal times the primitive's area.
struct PrimitivePoint {
  vec3 position;
  vec3 across;
};

CUTRACE_FN PrimitivePoint sample_primitive(const SceneView& scene, uint32_t primitive, const vec2& u) {
  if (kind_of(scene, primitive) == PrimitiveKind::sphere) {
    const Sphere& sphere = sphere_of(scene, primitive);
    const vec3 outward = sample_cone(u, 2);
    return {sphere.anchor + (outward * sphere.radius - sphere.spoke), outward * (4 * pi * square(sphere.radius))};
  }
  if (kind_of(scene, primitive) == PrimitiveKind::quad) {
    const Quad& quad = scene.quads[primitive];
    const glm::mat3 inverse = glm::inverse(glm::mat3(vec3(quad.u), vec3(quad.v), vec3(quad.height)));
    const vec3 coordinates(2 * u.x - 1 - quad.u.w, 2 * u.y - 1 - quad.v.w, -quad.height.w);
    return {coordinates * inverse, vec3(quad.height) * (4 * glm::determinant(inverse))};
  }
  const auto [a, b, c] = vertices_of(scene, primitive);
  const vec2 at = sample_triangle(u);
  const vec3 first = b.position - a.position;
  const vec3 second = c.position - a.position;
  return {a.position + (first * at.x + second * at.y), cross(first, second) * 0.5F};
}

/// `u` picks the caster, and a point on it. `fine` replaces the bits that a pick among many primitives has used up.
CUTRACE_FN CasterPoint sample_caster(const SceneView& scene, float time, const vec2& u, const vec2& fine) {
  const Caustics& caustics = scene.caustics;
  const CdfPick chosen = pick_from_cdf(caustics.caster_cdf, u.x);
  const Caster& caster = caustics.casters[chosen.index];
  const bool few = caster.count <= 64;
  const CdfPick part = pick_from_cdf(caustics.primitive_cdfs.subspan(caster.first_cdf, caster.count + 1), u.y);
  const uint32_t primitive = caster.first_primitive + part.index;
  PrimitivePoint point =
      sample_primitive(scene, primitive, {chosen.pmf > 1e-3F ? chosen.u : fine.x, few ? part.u : fine.y});
  if (caster.instance != none) {
    const InstanceTransform transform = eval_transform<feature::all>(scene, caster.instance, time);
    point = {transform.point_to_world(point.position),
             transform.normal_to_world(point.across) * glm::determinant(transform.to_world.linear)};
  }
  return {chosen.index,
          {0, primitive, caster.instance, 0, 0},
          point.position,
          std::sqrt(dot(point.across, point.across)) / (chosen.pmf * part.pmf)};
}

}  // namespace cutrace::device
