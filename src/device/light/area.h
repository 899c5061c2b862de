// Samples directions toward an emissive sphere, triangle or parallelogram, from a point in the same space.
#pragma once

#include "device/geometry/sphere.h"
#include "device/light/light_shapes.h"
#include "device/sampling/warp.h"

namespace cutrace::device {

struct AreaSample {
  vec3 direction;
  float distance;
  float t_max;
  float pdf;  ///< With respect to solid angle, or zero if there is no sample.
  float u;    ///< With `v`, the coordinates of the point along a flat light's two edges.
  float v;
  uint32_t front;  ///< Whether the point sees the light's front.
};

/// Bounds how far from a light's surface a ray may be found to hit it. Shadow rays stop short by this much.
CUTRACE_FN float light_error(const vec3& origin, float size) {
  return 16 * epsilon * (max_component(absolute(origin)) + size);
}

/// Returns 1 - cos of the half angle of the cone that a sphere fills. From inside it fills all directions, which is 2.
CUTRACE_FN float sphere_one_minus_cos(const Sphere& sphere, const vec3& origin) {
  const float power = sphere_power(sphere, origin);
  const float scale = 1 / (power + square(sphere.radius));
  return power > 0 ? square(sphere.radius) * scale / (1 + safe_sqrt(power * scale)) : 2;
}

CUTRACE_FN AreaSample sample_sphere_light(const Light& light, const vec3& origin, const vec2& u) {
  const Sphere sphere = as_sphere(light);
  const vec3 to_center = (sphere.anchor - origin) - sphere.spoke;
  const float center_distance = std::sqrt(dot(to_center, to_center));
  const float one_minus_cos = sphere_one_minus_cos(sphere, origin);
  const bool outside = one_minus_cos < 2;
  const vec3 local = sample_cone(u, one_minus_cos);
  const float middle = center_distance * local.z;
  const float half = safe_sqrt(square(sphere.radius) - square(center_distance) * (square(local.x) + square(local.y)));
  const float distance = outside ? sphere_power(sphere, origin) / (middle + half) : middle + half;
  // Near the silhouette, an error along the normal is a far larger one along the ray.
  const float error = light_error(origin, center_distance + sphere.radius) * sphere.radius;
  const float t_max = distance - error / max(half, std::sqrt(error) * 0.5F);
  const vec3 axis = select(center_distance > 0, to_center * (1 / center_distance), {0, 0, 1});
  return {make_frame(axis).to_world(local), distance, t_max, cone_pdf(one_minus_cos), 0, 0, outside};
}

/// A flat light as a point sees it: a fan of one or two triangles about its first corner.
struct FlatView {
  vec3 offset;  ///< The vector from the point to the first corner.
  vec3 across;  ///< The cross product of the edges.
  vec3 apex;
  vec3 start;
  vec3 middle;
  vec3 end;
  float first_angle;
  float solid_angle;

  /// Whether to sample the solid angle. From afar, sampling the area is as good, better stratified and more precise. It
  /// is also used when two corners are nearly opposite, since floats cannot divide such a solid angle.
  [[nodiscard]] CUTRACE_FN bool near() const {
    const float widest =
        min(min(dot(apex, start), dot(apex, end)), min(dot(apex, middle), min(dot(start, middle), dot(middle, end))));
    return solid_angle > 0.02F && widest > -0.999F;
  }
};

CUTRACE_FN bool is_parallelogram(const Light& light) { return (light.kind & light_kind::parallelogram) != 0; }

CUTRACE_FN FlatView make_flat_view(const Light& light, const vec3& origin) {
  const auto [corner, edge_u, edge_v] = as_flat(light);
  const vec3 offset = corner - origin;
  const vec3 apex = normalize(offset);
  const vec3 start = normalize(offset + edge_u);
  const vec3 end = normalize(offset + edge_v);
  const vec3 middle = select(is_parallelogram(light), normalize(offset + edge_u + edge_v), end);
  const float first = solid_angle(apex, start, middle);
  const float second = is_parallelogram(light) ? solid_angle(apex, middle, end) : 0;
  return {offset, cross(edge_u, edge_v), apex, start, middle, end, first, first + second};
}

CUTRACE_FN float flat_light_pdf(const Light& light, const FlatView& view, const vec3& direction, float distance) {
  const float seen_area = std::fabs(dot(view.across, direction)) * (is_parallelogram(light) ? 1 : 0.5F);
  return view.near() ? 1 / view.solid_angle : square(distance) / max(seen_area, tiny);
}

CUTRACE_FN AreaSample sample_flat_light(const Light& light, const vec3& origin, const vec2& u) {
  const auto [corner, edge_u, edge_v] = as_flat(light);
  const FlatView view = make_flat_view(light, origin);
  const float height = dot(view.across, view.offset);
  const float coarse_scale = 1 / max(max_component(absolute(view.across)), tiny);  // keeps the square in range
  const float area_scale = coarse_scale * inverse_sqrt(dot(view.across * coarse_scale, view.across * coarse_scale));
  const vec2 barycentrics = sample_triangle(u);
  float along_u = is_parallelogram(light) ? u.x : barycentrics.x;
  float along_v = is_parallelogram(light) ? u.y : barycentrics.y;
  vec3 offset = view.offset + edge_u * along_u + edge_v * along_v;
  if (view.near()) {
    const float swept = u.x * view.solid_angle;
    const bool second = swept > view.first_angle;
    const vec3 direction =
        sample_solid_angle(view.apex, select(second, view.middle, view.start), select(second, view.end, view.middle),
                           second ? swept - view.first_angle : swept, u.y);
    offset = direction * (height / dot(view.across, direction));
    const vec3 normal = view.across * area_scale;
    along_u = saturate(dot(cross(offset - view.offset, edge_v), normal) * area_scale);
    along_v = saturate(dot(cross(edge_u, offset - view.offset), normal) * area_scale);
  }
  const float distance = std::sqrt(dot(offset, offset));
  const vec3 direction = offset * (1 / distance);
  const float error = light_error(origin, distance + max_component(absolute(edge_u) + absolute(edge_v)));
  // This fraction of the distance is surely in front of the light. From the light's own plane none is.
  const float clear = 1 - error / (std::fabs(height) * area_scale);
  const bool valid = clear > 0 && distance > 0 && distance < far_away;
  const float pdf = valid ? flat_light_pdf(light, view, direction, distance) : 0;
  return {select(valid, direction, view.apex), distance, distance * clear, pdf, along_u, along_v, height < 0};
}

/// Where a ray meets a light, as the sample that would give its direction, but with no pdf. The distance is not
/// positive for a miss. Of a sphere, only the nearer crossing counts, since samples reach no other.
CUTRACE_FN AreaSample intersect_sphere_light(const Light& light, const Ray& ray) {
  const SphereHits hits = intersect_sphere(as_sphere(light), ray);
  return {ray.direction, hits.first(), 0, 0, 0, 0, hits.entry > 0};
}

CUTRACE_FN AreaSample intersect_flat_light(const Light& light, const Ray& ray) {
  const auto [corner, edge_u, edge_v] = as_flat(light);
  const vec3 across = cross(edge_u, edge_v);
  const vec3 offset = ray.origin - corner;
  const vec3 swept = cross(offset, ray.direction);
  const float scale = -1 / dot(across, ray.direction);
  const float u = dot(edge_v, swept) * scale;
  const float v = -dot(edge_u, swept) * scale;
  const bool inside = u >= 0 && v >= 0 && (is_parallelogram(light) ? max(u, v) : u + v) <= 1;
  return {ray.direction, inside ? dot(across, offset) * scale : 0, 0, 0, u, v, scale > 0};
}

}  // namespace cutrace::device
