// Small arithmetic in forms that vectorise and stay in single precision.
#pragma once

#include <cstdint>
#include <glm/glm.hpp>

#include "device/portable.h"

namespace cutrace::device {

using glm::vec2;
using glm::vec3;
using glm::vec4;
using std::uint32_t;

inline constexpr float pi = 3.14159265F;
inline constexpr float epsilon = 0x1p-24F;  ///< The relative error of one rounding.
inline constexpr float below_one = 1 - epsilon;
inline constexpr float tiny = 1e-30F;
inline constexpr float far_away = 1e30F;

CUTRACE_FN float square(float x) { return x * x; }
CUTRACE_FN float saturate(float x) { return min(max(x, 0), 1); }
CUTRACE_FN float safe_sqrt(float x) { return std::sqrt(max(x, 0)); }
CUTRACE_FN vec3 absolute(const vec3& v) { return {std::fabs(v.x), std::fabs(v.y), std::fabs(v.z)}; }
CUTRACE_FN float max_component(const vec3& v) { return max(max(v.x, v.y), v.z); }
CUTRACE_FN float mean(const vec3& v) { return (v.x + v.y + v.z) * (1.0F / 3); }
CUTRACE_FN vec3 select(bool first, const vec3& a, const vec3& b) {
  return {first ? a.x : b.x, first ? a.y : b.y, first ? a.z : b.z};
}
CUTRACE_FN float eval_plane(const vec4& plane, const vec3& point) {
  return plane.x * point.x + (plane.y * point.y + (plane.z * point.z + plane.w));
}

template <class T>
CUTRACE_FN T lerp(const T& a, const T& b, float fraction) {
  return a + (b - a) * fraction;
}

/// A position on an even grid from 0 to 1: the point before it, and the fraction of the way to the next.
struct GridPosition {
  uint32_t index;
  float fraction;
};

CUTRACE_FN GridPosition grid_position(uint32_t count, float x) {
  const float position = min(x, 1 - 2 * epsilon) * static_cast<float>(static_cast<int>(count) - 1);
  const int index = static_cast<int>(position);
  return {static_cast<uint32_t>(index), position - static_cast<float>(index)};
}

/// Binary search: the first index from `low` up to `high` that is not `before` the one sought, or else `high`.
template <class Before>
CUTRACE_FN uint32_t partition_point(uint32_t low, uint32_t high, const Before& before) {
  while (low < high) {
    const uint32_t middle = (low + high) / 2;
    const bool later = before(middle);
    low = later ? middle + 1 : low;
    high = later ? high : middle;
  }
  return low;
}

/// Unlike glm's, this returns zero for a zero vector.
CUTRACE_FN vec3 normalize(const vec3& v) { return v * inverse_sqrt(max(dot(v, v), 1e-37F)); }

/// Unlike glm's, this takes and returns directions that point away from the surface.
CUTRACE_FN vec3 reflect(const vec3& direction, const vec3& normal) {
  return normal * (2 * dot(direction, normal)) - direction;
}

/// Rounds a number of a size under 2^22 to a whole one, with no instruction that SSE2 lacks.
CUTRACE_FN float round_nearest(float x) { return (x + 0x1.8p23F) - 0x1.8p23F; }

/// Returns (cosine, sine) of an angle in turns, from Taylor's series for half of the angle.
CUTRACE_FN vec2 sincos(float turns) {
  const float x = pi * (turns - round_nearest(turns));
  const float q = x * x;
  const float sine =
      x * (1 + q * (-1.0F / 6 + q * (1.0F / 120 + q * (-1.0F / 5040 + q * (1.0F / 362880 - q * 2.47e-8F)))));
  const float cosine = 1 + q * (-0.5F + q * (1.0F / 24 + q * (-1.0F / 720 + q * (2.48016e-5F - q * 2.705e-7F))));
  return {1 - 2 * sine * sine, 2 * sine * cosine};
}

/// Returns atan2(y, x) in turns, by Abramowitz and Stegun's formula 4.4.49.
CUTRACE_FN float polar_angle(float x, float y) {
  const float width = std::fabs(x);
  const float height = std::fabs(y);
  const float a = min(width, height) / max(max(width, height), tiny);
  const float q = a * a;
  const float tail =
      0.1065626393F + q * (-0.0752896400F + q * (0.0429096138F + q * (-0.0161657367F + q * 0.0028662257F)));
  float turns = a * (1 + q * (-0.3333314528F + q * (0.1999355085F + q * (-0.1420889944F + q * tail)))) * (0.5F / pi);
  turns = height > width ? 0.25F - turns : turns;
  return std::copysign(x < 0 ? 0.5F - turns : turns, y);
}

/// The natural logarithm of a positive normal number.
CUTRACE_FN float logarithm(float x) {
  const auto exponent = static_cast<std::int32_t>(as_bits(x) - 0x3f3504f3) >> 23;  // leaves a factor near 1
  const float rest = as_float(as_bits(x) - (static_cast<uint32_t>(exponent) << 23));
  const float s = (rest - 1) / (rest + 1);
  const float q = s * s;
  return static_cast<float>(exponent) * 0.69314718F + s * (2 + q * (2.0F / 3 + q * (0.4F + q * (2.0F / 7))));
}

/// Returns e^x for an x below 88. It gives e^-80 for anything smaller.
CUTRACE_FN float exponential(float x) {
  const float twos = round_nearest(max(x, -80) * 1.44269504F);
  const float r = max(x, -80) - twos * 0.69314718F;
  const float rest = 1 + r * (1 + r * (0.5F + r * (1.0F / 6 + r * (1.0F / 24 + r * (1.0F / 120)))));
  return rest * as_float(static_cast<uint32_t>(static_cast<int>(twos) + 127) << 23);
}

CUTRACE_FN vec3 exponential(const vec3& x) { return {exponential(x.x), exponential(x.y), exponential(x.z)}; }

/// Raises a base from 0 to 1 to a positive power.
CUTRACE_FN float power(float base, float exponent) { return exponential(exponent * logarithm(max(base, tiny))); }

/// An orthonormal basis. BSDFs work in one whose z is the shading normal.
struct Frame {
  vec3 x;
  vec3 y;
  vec3 z;

  [[nodiscard]] CUTRACE_FN vec3 to_local(const vec3& v) const { return {dot(v, x), dot(v, y), dot(v, z)}; }
  [[nodiscard]] CUTRACE_FN vec3 to_world(const vec3& v) const { return x * v.x + y * v.y + z * v.z; }
};

/// Builds a frame around a unit vector. Duff et al. 2017, "Building an orthonormal basis, revisited".
CUTRACE_FN Frame make_frame(const vec3& z) {
  const float sign = std::copysign(1.0F, z.z);
  const float a = -1 / (sign + z.z);
  const float b = z.x * z.y * a;
  return {{1 + sign * z.x * z.x * a, sign * b, -sign * z.x}, {b, sign + z.y * z.y * a, -z.y}, z};
}

/// Builds a frame around `z` whose x is as near to `toward` as it can be, or anywhere if that gives no direction.
CUTRACE_FN Frame make_frame(const vec3& z, const vec3& toward) {
  const vec3 side = cross(z, normalize(toward));
  const vec3 y = select(dot(side, side) > 1e-8F, normalize(side), make_frame(z).y);
  return {cross(y, z), y, z};
}

}  // namespace cutrace::device
