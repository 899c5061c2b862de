#include "host/accel/triangle_items.h"

#include <tbb/parallel_for.h>

#include <cmath>

#include "host/accel/clip.h"

namespace cutrace {
namespace {

constexpr std::uint32_t most_pieces = 64;

float tune(const char* name, float usual) {
  const char* v = getenv(name);
  return v ? atof(v) : usual;
}

/// The area of the box that no split could spare is that of the triangle's shadows on the three planes.
float wasted_area(const TriangleCorners& corners, const Aabb& box) {
  const glm::vec3 shadows = glm::abs(glm::cross(corners[1] - corners[0], corners[2] - corners[0]));
  return box.half_area() - (shadows.x + shadows.y + shadows.z);
}

/// Cuts the box's longest side on the coarsest grid that crosses it, where the tree is likely to split too.
void split_into(const TriangleCorners& corners, std::uint32_t number, const Aabb& box, std::uint32_t pieces,
                std::vector<BuildItem>& items) {
  const Float4 size = box.high - box.low;
  const int axis = size[0] > std::max(size[1], size[2]) ? 0 : (size[1] > size[2] ? 1 : 2);
  if (pieces > 1 && size[axis] > 1e-30F) {
    const double step = std::ldexp(1.0, std::ilogb(size[axis]) - 1);
    const auto plane = static_cast<float>(std::round(0.5 * box.doubled_center()[axis] / step) * step);
    Aabb low = box;
    Aabb high = box;
    low.high[axis] = high.low[axis] = plane;
    low = clip_triangle(corners, low);
    high = clip_triangle(corners, high);
    if (!low.empty() && !high.empty()) {
      const float share = (plane - box.low[axis]) / size[axis];
      const auto first = static_cast<std::uint32_t>(std::clamp<long>(std::lround(share * pieces), 1, pieces - 1));
      split_into(corners, number, low, first, items);
      split_into(corners, number, high, pieces - first, items);
      return;
    }
  }
  items.emplace_back(box.grown(test_margin(box_around(corners))), number);
}

}  // namespace

std::vector<BuildItem> triangle_items(const TriangleSource& triangles, const PrimitiveRange& range) {
  const float budget = tune("T_BUDGET", 0.3F) * static_cast<float>(range.count);
  std::vector<BuildItem> items;
  items.reserve(range.count + static_cast<std::size_t>(budget) + most_pieces);
  items.resize(range.count);
  std::vector<float> wastes(range.count);
  tbb::parallel_for(tbb::blocked_range<std::uint32_t>(0, range.count, 4096), [&](const auto& part) {
    for (std::uint32_t i = part.begin(); i < part.end(); ++i) {
      const TriangleCorners corners = triangles(range.first + i);
      const Aabb box = box_around(corners);
      items[i] = {box.grown(test_margin(box)), range.first + i};
      wastes[i] = std::sqrt(std::max(0.0F, wasted_area(corners, box)));
    }
  });

  // Pieces go by the root of the waste. In an even mesh no triangle's share comes to a whole piece.
  double total = 0;
  for (const float waste : wastes) total += waste;
  if (!(total > 0) || std::isinf(total)) return items;
  const auto scale = static_cast<float>(budget / total);
  std::vector<BuildItem> parts;
  for (std::uint32_t i = 0; i < range.count; ++i) {
    const auto pieces = static_cast<std::uint32_t>(std::min<float>(1 + wastes[i] * scale, most_pieces));
    if (pieces < 2) continue;
    const TriangleCorners corners = triangles(range.first + i);
    parts.clear();
    split_into(corners, range.first + i, box_around(corners), pieces, parts);
    items[i] = parts.front();
    items.insert(items.end(), parts.begin() + 1, parts.end());
  }
  return items;
}

}  // namespace cutrace
