#pragma once

#include <cstdint>
#include <random>

#include "reference/space.h"

namespace cutrace::reference {

/// Independent numbers, and shapes filled by rejection.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// From 0 to just under 1, and the same with every standard library.
  double uniform() { return static_cast<double>(engine_() >> 11U) * 0x1p-53; }

  dvec2 in_square() { return {uniform(), uniform()}; }

  dvec2 in_disk() {
    while (true) {
      const dvec2 point = 2.0 * in_square() - 1.0;
      if (dot(point, point) < 1) return point;
    }
  }

  /// Uniform over the directions whose cosine with `axis` is at least 1 - `depth`.
  dvec3 in_cone(const dvec3& axis, double depth) {
    const double drop = depth * uniform();
    return frame_about(axis) * dvec3(normalize(in_disk()) * std::sqrt(drop * (2 - drop)), 1 - drop);
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace cutrace::reference
