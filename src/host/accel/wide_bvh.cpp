#include "host/accel/wide_bvh.h"

#include <algorithm>

namespace cutrace {
namespace {

constexpr std::uint32_t binary_levels = 3;  // So many levels of the binary BVH fit in one wide node.

/// Makes a wide node by opening the largest child until the node is full, but first any too tall for the levels left.
void collapse(const BinaryBvh& binary, std::uint32_t root, std::uint32_t levels_below, std::vector<WideNode>& nodes) {
  std::array<std::uint32_t, device::bvh_width> members{root};
  std::uint32_t count = 1;
  for (; count < device::bvh_width; ++count) {
    std::uint32_t chosen = count;
    float urgency = -1;
    for (std::uint32_t i = 0; i < count; ++i) {
      const BinaryBvh::Node& member = binary[members[i]];
      const float own =
          member.height > binary_levels * levels_below ? Aabb::endless : std::min(member.box.half_area(), 1e38F);
      if (member.count == 0 && !(own <= urgency)) {
        chosen = i;
        urgency = own;
      }
    }
    if (chosen == count) break;
    members[chosen] = binary[members[chosen]].first;
    members[count] = members[chosen] + 1;
  }
  const std::size_t index = nodes.size();
  nodes.push_back({binary[root].box, {}, count});
  for (std::uint32_t i = 0; i < count; ++i) {
    const BinaryBvh::Node& member = binary[members[i]];
    nodes[index].slots[i] = {member.box, member.count > 0 ? member.first : static_cast<std::uint32_t>(nodes.size()),
                             member.count};
    if (member.count == 0) collapse(binary, members[i], levels_below - 1, nodes);
  }
}

}  // namespace

WideBvh build_wide_bvh(std::vector<PrimitiveRef> items, const LeafRule& rule) {
  const BinaryBvh binary(items, rule, binary_levels * device::max_bvh_depth);
  WideBvh bvh{binary[0].box, {}, std::vector<std::uint32_t>(items.size())};
  std::ranges::transform(items, bvh.items.begin(), &PrimitiveRef::number);
  items = std::vector<PrimitiveRef>();
  bvh.nodes.reserve(bvh.items.size() / rule.max_items / 2 + 1);
  collapse(binary, 0, device::max_bvh_depth - 1, bvh.nodes);
  return bvh;
}

}  // namespace cutrace
