// Maps from the unit square to other shapes. They keep near points near, and so keep samples stratified.
#pragma once

#include "device/arithmetic.h"

namespace cutrace::device {

/// Samples the unit disk uniformly, by Shirley and Chiu's concentric map.
CUTRACE_FN vec2 sample_disk(const vec2& u) {
  const float x = 2 * u.x - 1;
  const float y = 2 * u.y - 1;
  const bool wide = std::fabs(x) > std::fabs(y);
  const float radius = wide ? x : y;
  const vec2 point = sincos(0.125F * (wide ? y : x) / (radius == 0 ? 1 : radius)) * radius;
  return {wide ? point.x : point.y, wide ? point.y : point.x};
}

/// Samples the hemisphere with the pdf z / pi.
CUTRACE_FN vec3 sample_cosine(const vec2& u) {
  const vec2 disk = sample_disk(u);
  return {disk.x, disk.y, safe_sqrt(1 - dot(disk, disk))};
}

/// Samples a cone about +z uniformly. `one_minus_cos` is 1 - cos of its half angle, and at most 2.
CUTRACE_FN vec3 sample_cone(const vec2& u, float one_minus_cos) {
  const vec2 disk = sample_disk(u);
  const float drop = dot(disk, disk) * one_minus_cos;
  const float stretch = safe_sqrt(one_minus_cos * (2 - drop));
  return {disk.x * stretch, disk.y * stretch, 1 - drop};
}

CUTRACE_FN float cone_pdf(float one_minus_cos) { return 1 / (2 * pi * one_minus_cos); }

/// Samples x + y <= 1 uniformly. Heitz 2019, "A low-distortion map between triangle and square".
CUTRACE_FN vec2 sample_triangle(const vec2& u) {
  const float half = 0.5F * min(u.x, u.y);
  return {u.x - half, u.y - half};
}

/// Samples a Gaussian of standard deviation 1/2 that is cut at a radius of 2.
CUTRACE_FN vec2 sample_gaussian(const vec2& u) {
  constexpr float within = 0.99966454F;  // 1 - exp(-8)
  return sincos(u.y) * safe_sqrt(-0.5F * logarithm(1 - within * u.x));
}

/// The solid angle of the triangle between three unit vectors (Van Oosterom and Strackee 1983).
CUTRACE_FN float solid_angle(const vec3& a, const vec3& b, const vec3& c) {
  return 4 * pi * polar_angle(1 + dot(a, b) + dot(b, c) + dot(a, c), std::fabs(dot(a, cross(b - a, c - a))));
}

/// Samples a spherical triangle uniformly. `swept`, from 0 to its solid angle, turns an arc through the apex from
/// `start` to `end`, and `along` goes out on it. Peters 2021, "BRDF importance sampling for polygonal lights".
CUTRACE_FN vec3 sample_solid_angle(const vec3& apex, const vec3& start, const vec3& end, float swept, float along) {
  const vec2 half = sincos(swept * (0.25F / pi));
  const float volume = std::fabs(dot(apex, cross(start - apex, end - apex)));
  const vec3 r = start * (volume * half.x - dot(start + apex, end) * half.y) + end * ((1 + dot(start, apex)) * half.y);
  const vec3 rim = r * (2 * dot(start, r) / max(dot(r, r), tiny)) - start;
  const float rim_drop = 0.5F * dot(rim - apex, rim - apex);
  const float drop = along * rim_drop;
  const float rim_weight = safe_sqrt(along * (2 - drop) / max(2 - rim_drop, tiny));
  return normalize(apex * (1 - drop - rim_weight * (1 - rim_drop)) + rim * rim_weight);
}

}  // namespace cutrace::device
