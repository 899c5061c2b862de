// The 8-wide BVH, before it is encoded for a device.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "cutrace/records/bvh.h"
#include "host/accel/binary_bvh.h"

namespace cutrace {

struct WideChild {
  Aabb box;
  std::uint32_t first = 0;  ///< The index of a leaf's first item, or else of a node.
  std::uint32_t count = 0;  ///< The number of a leaf's items, or 0 for a node.
};

struct WideNode {
  Aabb box;
  std::array<WideChild, device::bvh_width> slots;
  std::uint32_t count = 0;

  [[nodiscard]] std::span<const WideChild> children() const { return {slots.data(), count}; }
};

/// The root is node 0, and a node comes before its children. No path has more than max_bvh_depth nodes.
struct WideBvh {
  Aabb box;
  std::vector<WideNode> nodes;
  std::vector<std::uint32_t> items;  ///< The items' numbers, leaf after leaf.
};

/// There must be at least one item.
WideBvh build_wide_bvh(std::vector<PrimitiveRef> items, const LeafRule& rule);

}  // namespace cutrace
