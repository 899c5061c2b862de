#pragma once

#include <bit>
#include <cstdint>
#include <glm/glm.hpp>
#include <limits>

namespace cutrace {

using Float4 = float __attribute__((vector_size(16)));

inline Float4 to_lanes(const glm::vec3& v) { return Float4{v.x, v.y, v.z, 0}; }
inline glm::vec3 from_lanes(Float4 v) { return {v[0], v[1], v[2]}; }

/// An axis-aligned box, in the first three lanes of two vectors. It starts empty.
struct Aabb {
  static constexpr float endless = std::numeric_limits<float>::infinity();
  Float4 low{endless, endless, endless, endless};
  Float4 high{-endless, -endless, -endless, -endless};

  void add(const Aabb& other) {
    low = low < other.low ? low : other.low;
    high = high > other.high ? high : other.high;
  }
  void add(Float4 point) { add({point, point}); }
  void add(const glm::vec3& point) { add(to_lanes(point)); }

  [[nodiscard]] bool empty() const { return !(low[0] <= high[0] && low[1] <= high[1] && low[2] <= high[2]); }
  [[nodiscard]] Float4 doubled_center() const { return low + high; }

  [[nodiscard]] float half_area() const {
    const Float4 size = high - low;
    return size[0] * size[1] + (size[0] + size[1]) * size[2];
  }

  /// For sums and sorting, which a box that is too large for floats must not spoil.
  [[nodiscard]] float finite_half_area() const { return half_area() < 1e30F ? half_area() : 1e30F; }

  [[nodiscard]] Aabb grown(Float4 margin) const { return {low - margin, high + margin}; }

  [[nodiscard]] bool holds(const glm::vec3& point) const { return !within({to_lanes(point), to_lanes(point)}).empty(); }

  [[nodiscard]] Aabb within(const Aabb& other) const {
    return {low > other.low ? low : other.low, high < other.high ? high : other.high};
  }
};

/// An item that a BVH is built over: a box, with the number of its primitive or instance in a spare lane.
struct PrimitiveRef {
  Aabb box;

  PrimitiveRef() = default;
  PrimitiveRef(const Aabb& bounds, std::uint32_t number) : box(bounds) {
    box.low[3] = std::bit_cast<float>(number | normal);
  }

  [[nodiscard]] std::uint32_t number() const { return std::bit_cast<std::uint32_t>(float{box.low[3]}) & ~normal; }

  static constexpr std::uint32_t max_number = (1U << 29) - 1;

 private:
  static constexpr std::uint32_t normal = 0x40000000;  // arithmetic on subnormal floats is slow
};

}  // namespace cutrace
