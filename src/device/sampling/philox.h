#pragma once

#include <vector_types.h>

#include <cstdint>
#include <glm/glm.hpp>

#include "device/portable.h"

// curand's own qualifiers would make its functions device-only.
#define QUALIFIERS static CUTRACE_FN
#include <curand_philox4x32_x.h>
#undef QUALIFIERS

namespace cutrace::device {

/// Philox4x32 with ten rounds.
CUTRACE_FN glm::uvec4 philox(const glm::uvec4& counter, std::uint64_t key) {
  const uint4 bits = curand_Philox4x32_10({counter.x, counter.y, counter.z, counter.w},
                                          {static_cast<std::uint32_t>(key), static_cast<std::uint32_t>(key >> 32)});
  return {bits.x, bits.y, bits.z, bits.w};
}

/// The key that scrambles all of a pixel's random numbers.
CUTRACE_FN std::uint32_t pixel_key(std::uint64_t seed, std::uint64_t stream, int x, int y) {
  return philox(glm::uvec4(x, y, stream, stream >> 32), seed).x;
}

}  // namespace cutrace::device
