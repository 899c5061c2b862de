#include "host/accel/refit.h"

#include <tbb/parallel_for.h>

#include <numeric>
#include <ranges>
#include <utility>

namespace cutrace {
namespace {

/// A BVH has decayed when its cost has changed by this factor. A fall counts too: items that have drawn together
/// overlap in ways that the build could not know.
constexpr double max_cost_change = 1.25;

}  // namespace

RefittedBvh::RefittedBvh(std::span<const PrimitiveRef> items, const LeafRule& rule)
    : bvh_(build_wide_bvh({items.begin(), items.end()}, rule)), first_number_(items.front().number()) {
  refit(items);
  built_cost_ = cost_;
}

void RefittedBvh::refit(std::span<const PrimitiveRef> items) {
  const std::uint32_t old_first = std::exchange(first_number_, items.front().number());
  std::vector<float> item_areas(bvh_.nodes.size());
  tbb::parallel_for(std::size_t{0}, bvh_.nodes.size(), [&](std::size_t index) {
    float area = 0;
    for (WideChild& child : std::span(bvh_.nodes[index].slots).first(bvh_.nodes[index].count)) {
      if (child.count == 0) continue;
      Aabb box;
      for (std::uint32_t& number : std::span(bvh_.items).subspan(child.first, child.count)) {
        const PrimitiveRef& item = items[number - old_first];
        number = item.number();
        box.add(item.box);
        area += item.box.half_area();
      }
      child.box = box;
    }
    item_areas[index] = area;
  });

  // A node comes before its children, so going backward finds theirs done.
  double area = 0;
  for (WideNode& node : std::views::reverse(bvh_.nodes)) {
    Aabb box;
    for (WideChild& child : std::span(node.slots).first(node.count)) {
      if (child.count == 0) child.box = bvh_.nodes[child.first].box;
      box.add(child.box);
      area += child.box.half_area();
    }
    node.box = box;
  }
  bvh_.box = bvh_.nodes.front().box;
  cost_ = area / std::accumulate(item_areas.begin(), item_areas.end(), 0.0);
}

bool RefittedBvh::decayed() const {
  return !(cost_ <= built_cost_ * max_cost_change && cost_ * max_cost_change >= built_cost_);
}

}  // namespace cutrace
