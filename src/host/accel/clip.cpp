#include "host/accel/triangle_source.h"

namespace cutrace {

// Sutherland and Hodgman's clipping, in double precision.
Aabb clip_triangle(const TriangleCorners& corners, const Aabb& box) {
  std::array<glm::dvec3, 12> polygon;
  std::array<glm::dvec3, 12> kept;
  std::copy(corners.begin(), corners.end(), polygon.begin());
  std::size_t count = 3;
  const Aabb whole = box_around(corners);
  for (int side = 0; side < 6; ++side) {
    const int axis = side / 2;
    const bool high = side % 2 != 0;
    if (high ? whole.high[axis] <= box.high[axis] : whole.low[axis] >= box.low[axis]) continue;
    const auto depth = [&](const glm::dvec3& point) {
      return high ? box.high[axis] - point[axis] : point[axis] - box.low[axis];
    };
    std::size_t kept_count = 0;
    for (std::size_t i = 0; i < count && kept_count + 2 <= kept.size(); ++i) {
      const glm::dvec3& from = polygon[i];
      const glm::dvec3& to = polygon[i + 1 < count ? i + 1 : 0];
      if (depth(from) >= 0) kept[kept_count++] = from;
      if ((depth(from) < 0) != (depth(to) < 0))
        kept[kept_count++] = from + (to - from) * (depth(from) / (depth(from) - depth(to)));
    }
    std::copy_n(kept.begin(), count = kept_count, polygon.begin());
  }
  Aabb part;
  for (std::size_t i = 0; i < count; ++i) {
    part.add(glm::vec3(polygon[i] - glm::abs(polygon[i]) * 0x1p-23));
    part.add(glm::vec3(polygon[i] + glm::abs(polygon[i]) * 0x1p-23));
  }
  return part.within(box).within(whole);
}

}  // namespace cutrace
