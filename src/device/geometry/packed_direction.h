// A unit vector in 32 bits, on an unfolded octahedron. No direction packs to 0 or 1.
#pragma once

#include "device/arithmetic.h"

namespace cutrace::device {

CUTRACE_FN uint32_t pack_direction(const vec3& v) {
  const vec2 flat = vec2(v) * (32767 / (std::fabs(v.x) + std::fabs(v.y) + std::fabs(v.z)));
  const float x = v.z < 0 ? std::copysign(32767 - std::fabs(flat.y), flat.x) : flat.x;
  const float y = v.z < 0 ? std::copysign(32767 - std::fabs(flat.x), flat.y) : flat.y;
  return static_cast<uint32_t>(x + 32768.5F) | static_cast<uint32_t>(y + 32768.5F) << 16;
}

CUTRACE_FN vec3 unpack_direction(uint32_t bits) {
  const auto x = static_cast<float>(static_cast<int>(bits & 0xffff) - 32768);
  const auto y = static_cast<float>(static_cast<int>(bits >> 16) - 32768);
  const float z = 32767 - std::fabs(x) - std::fabs(y);
  const float fold = max(-z, 0);
  return normalize({x - std::copysign(fold, x), y - std::copysign(fold, y), z});
}

}  // namespace cutrace::device
