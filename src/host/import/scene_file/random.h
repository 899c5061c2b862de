#pragma once

#include <cstdint>
#include <glm/glm.hpp>

#include "host/import/geometry/duplicates.h"

namespace cutrace::scene_file {

/// SplitMix64 (Steele, Lea and Flood 2014). The standard library's distributions differ between machines.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t bits() { return mix_bits(state_ += 0x9E3779B97F4A7C15); }

  double between(double low, double high) {
    // A statement of its own keeps the product from being fused with the sum.
    const double step = static_cast<double>(bits() >> 11) * 0x1p-53 * (high - low);
    return low + step;
  }

  template <int size>
  glm::vec<size, double> between(glm::vec<size, double> low, const glm::vec<size, double>& high) {
    for (int axis = 0; axis < size; ++axis) low[axis] = between(low[axis], high[axis]);
    return low;
  }

  bool operator==(const Random&) const = default;

 private:
  std::uint64_t state_;
};

}  // namespace cutrace::scene_file
