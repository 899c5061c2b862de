#include "host/bake/twin_lights.h"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "device/geometry/coplanar.h"
#include "device/light/area.h"
#include "host/accel/wide_bvh.h"

namespace cutrace {
namespace {

using device::Light;
namespace kind = device::light_kind;

/// A light is compared with no more than so many others, or a fan of long triangles would take quadratic time.
constexpr int max_neighbors = 256;

/// A flat light as four corners in order. A triangle repeats one.
struct Outline {
  explicit Outline(const Light& light) {
    const auto [corner, u, v] = device::as_flat(light);
    const glm::dvec3 start = corner;
    const glm::dvec3 end = start + glm::dvec3(v);
    corners = {start, start + glm::dvec3(u), device::is_parallelogram(light) ? end + glm::dvec3(u) : end, end};
    across = glm::cross(glm::dvec3(u), glm::dvec3(v));
    size = device::max_component(glm::abs(u) + glm::abs(v));
  }

  /// Distances in a direction that are below this may be due to rounding, or too small for a ray to tell.
  [[nodiscard]] double tolerance(const glm::dvec3& direction) const {
    return 0x1p-14 * size * glm::length(direction) + 0x1p-21 * glm::dot(glm::abs(direction), glm::abs(corners[0]));
  }

  /// The least and the greatest coordinate of the corners in a direction.
  [[nodiscard]] std::pair<double, double> extent(const glm::dvec3& direction) const {
    const auto along = [&](int i) { return glm::dot(corners[i], direction); };
    return std::minmax({along(0), along(1), along(2), along(3)});
  }

  [[nodiscard]] Aabb box() const {
    Aabb box;
    for (const glm::dvec3& corner : corners) box.add(glm::vec3(corner));
    return box.grown(to_lanes(glm::dvec3(tolerance({1, 0, 0}), tolerance({0, 1, 0}), tolerance({0, 0, 1}))));
  }

  std::array<glm::dvec3, 4> corners;
  glm::dvec3 across;
  double size;
};

/// Whether the two lie in one plane, and no edge of either separates them.
bool overlap_in_plane(const Outline& small, const Outline& large) {
  const double level = glm::dot(large.corners[0], large.across);
  const auto [low, high] = small.extent(large.across);
  if (std::max(high - level, level - low) > small.tolerance(large.across) + large.tolerance(large.across) / 128)
    return false;
  for (const Outline* outline : {&small, &large}) {
    for (int i = 0; i < 4; ++i) {
      const glm::dvec3 outward = glm::cross(outline->corners[(i + 1) % 4] - outline->corners[i], large.across);
      const auto [a_low, a_high] = small.extent(outward);
      const auto [b_low, b_high] = large.extent(outward);
      if (std::min(a_high - b_low, b_high - a_low) < small.tolerance(outward)) return false;
    }
  }
  return true;
}

bool hides(const SceneView& scene, const Light& winner, const Light& loser) {
  const auto normal = [](const device::FlatShape& flat) {
    return device::normalize(glm::cross(flat.edge_u, flat.edge_v));
  };
  const glm::vec3 front = normal(device::as_flat(loser));
  if (!(std::abs(glm::dot(normal(device::as_flat(winner)), front)) >= 0.9999F)) return false;
  const auto wins_along = [&](const glm::vec3& direction) {
    const auto hit_on = [](const Light& light) { return device::Hit{0, light.primitive, light.instance, 0, 0}; };
    return device::outranks<device::feature::all>(scene, hit_on(winner), hit_on(loser), direction);
  };
  if (!wins_along(-front) && !((loser.kind & kind::two_sided) != 0 && wins_along(front))) return false;
  const Outline a(winner);
  const Outline b(loser);
  return a.size < b.size ? overlap_in_plane(a, b) : overlap_in_plane(b, a);
}

/// Whether two lights that stand still have the same corners and the same radiance.
bool are_copies(const Light& a, const Light& b) {
  if (((a.kind | b.kind) & kind::instanced) != 0 || a.color != b.color) return false;
  const auto corners = [](const Outline& outline, const Light& light) {
    return std::span(outline.corners).first(device::is_parallelogram(light) ? 4 : 3);
  };
  return std::ranges::is_permutation(corners(Outline(a), a), corners(Outline(b), b));
}

/// Whether `test` holds for any item whose leaf meets the box. It gives up when `budget` is spent.
template <class Test>
bool any_near(const WideBvh& bvh, std::uint32_t node, const Aabb& box, int& budget, const Test& test) {
  return std::ranges::any_of(bvh.nodes[node].children(), [&](const WideChild& child) {
    if (budget <= 0 || child.box.within(box).empty()) return false;
    if (child.count == 0) return any_near(bvh, child.first, box, budget, test);
    --budget;
    return std::ranges::any_of(std::span(bvh.items).subspan(child.first, child.count), test);
  });
}

}  // namespace

std::vector<Twin> hidden_twins(const SceneView& scene, std::span<const Light> lights) {
  std::vector<PrimitiveRef> items;
  for (std::uint32_t i = 0; i < lights.size(); ++i) {
    if ((lights[i].kind & kind::flat) != 0) items.emplace_back(Outline(lights[i]).box(), i);
  }
  std::vector<Twin> hidden(lights.size());
  if (items.size() < 2) return hidden;
  const WideBvh bvh = build_wide_bvh(items, {});
  tbb::parallel_for(std::size_t{0}, items.size(), [&](std::size_t item) {
    const std::uint32_t i = items[item].number();
    int budget = max_neighbors;
    any_near(bvh, 0, items[item].box, budget, [&](std::uint32_t other) {
      if (!hides(scene, lights[other], lights[i])) return false;
      hidden[i] = are_copies(lights[other], lights[i]) ? Twin::exact : Twin::overlapping;
      return true;
    });
  });
  return hidden;
}

}  // namespace cutrace
