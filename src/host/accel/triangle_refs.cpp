#include "host/accel/triangle_refs.h"

#include <tbb/parallel_for.h>

#include <cmath>
#include <numeric>

namespace cutrace {
namespace {

constexpr std::uint32_t max_refs = 64;

/// The extra references for each triangle, if leaves test them one by one. In an even mesh none gets a whole one.
constexpr double usual_split_ratio = 0.3;

/// A mesh in which a ray would meet more boxes than this in vain, such as a thicket, gets more references.
constexpr double min_crowding = 60;
constexpr double max_extra_refs = 4e6;

/// The area of a triangle's box that splitting could save. The triangle's projections on the three planes must stay.
float wasted_area(const TriangleCorners& corners, const Aabb& box) {
  const glm::vec3 shadows = glm::abs(glm::cross(corners[1] - corners[0], corners[2] - corners[0]));
  return box.half_area() - (shadows.x + shadows.y + shadows.z);
}

/// A box around a thousand of the items, so that a few vast ones, such as a ground, seldom count.
Aabb usual_extent(const std::vector<PrimitiveRef>& items) {
  Aabb box;
  const std::size_t step = items.size() / 1000 + 1;
  for (std::size_t i = step / 2; i < items.size(); i += step) box.add(items[i].box);
  return box;
}

/// Splits a triangle's box into `ref_count`, on the coarsest grid that crosses it, where the BVH is likely to split.
void split_into(const TriangleCorners& corners, std::uint32_t number, const Aabb& box, std::uint32_t ref_count,
                std::vector<PrimitiveRef>& items) {
  const Float4 size = box.high - box.low;
  const int axis = size[0] > std::max(size[1], size[2]) ? 0 : (size[1] > size[2] ? 1 : 2);
  if (ref_count > 1 && size[axis] > 1e-30F) {
    const double step = std::ldexp(1.0, std::ilogb(size[axis]) - 1);
    const auto plane = static_cast<float>(std::round(0.5 * box.doubled_center()[axis] / step) * step);
    Aabb low = box;
    Aabb high = box;
    low.high[axis] = high.low[axis] = plane;
    low = clip_triangle(corners, low);
    high = clip_triangle(corners, high);
    if (!low.empty() && !high.empty()) {
      const float ratio = (plane - box.low[axis]) / size[axis];
      const auto first = static_cast<std::uint32_t>(std::clamp<long>(std::lround(ratio * ref_count), 1, ref_count - 1));
      split_into(corners, number, low, first, items);
      split_into(corners, number, high, ref_count - first, items);
      return;
    }
  }
  items.emplace_back(box.grown(test_margin(box_around(corners))), number);
}

}  // namespace

std::vector<PrimitiveRef> triangle_refs(const TriangleSource& triangles, const PrimitiveRange& range,
                                        const LeafRule& rule) {
  std::vector<PrimitiveRef> items(range.count);
  std::vector<float> wastes(range.count);
  tbb::parallel_for(std::uint32_t{0}, range.count, [&](std::uint32_t i) {
    const TriangleCorners corners = triangles(range.first + i);
    const Aabb box = box_around(corners);
    items[i] = {box.grown(test_margin(box)), range.first + i};
    wastes[i] = std::max(0.0F, wasted_area(corners, box));
  });
  const double crowding = std::accumulate(wastes.begin(), wastes.end(), 0.0) / usual_extent(items).half_area();
  const double ratio =
      crowding > min_crowding ? std::min(crowding / min_crowding, 8.0) : (rule.tested_together ? 0 : usual_split_ratio);
  if (ratio == 0) return items;

  // References are given out by the square root of the wasted area, which leaves the least of it.
  for (float& waste : wastes) waste = std::sqrt(waste);
  const double budget = std::min(ratio * range.count, max_extra_refs);
  const auto scale = static_cast<float>(budget / std::accumulate(wastes.begin(), wastes.end(), 0.0));
  if (!std::isfinite(scale)) return items;
  std::vector<PrimitiveRef> split_refs;
  for (std::uint32_t i = 0; i < range.count; ++i) {
    const auto ref_count = static_cast<std::uint32_t>(std::min<float>(1 + wastes[i] * scale, max_refs));
    if (ref_count < 2) continue;
    const TriangleCorners corners = triangles(range.first + i);
    split_refs.clear();
    split_into(corners, range.first + i, box_around(corners), ref_count, split_refs);
    items[i] = split_refs.front();
    items.insert(items.end(), split_refs.begin() + 1, split_refs.end());
  }
  return items;
}

}  // namespace cutrace
