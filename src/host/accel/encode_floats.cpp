#include <tbb/parallel_for.h>

#include <limits>

#include "host/accel/encode.h"

namespace cutrace {
namespace {

using device::bvh_width;
using device::FloatNode;
using device::TrianglePacket;

std::uint32_t link_to(std::size_t offset, std::uint32_t tag) {
  return static_cast<std::uint32_t>(offset / SceneBuffer::alignment) << device::link::tag_bits | tag;
}

/// Makes FloatNode::order, by sorting the children's centres along each octant's diagonal.
std::array<std::uint32_t, bvh_width> octant_orders(const WideNode& node) {
  std::array<std::uint32_t, bvh_width> order{};
  for (int octant = 0; octant < 4; ++octant) {
    std::array<float, bvh_width> distances{};
    for (std::uint32_t i = 0; i < node.count; ++i) {
      const Float4 center = node.slots[i].box.doubled_center();
      distances[i] =
          ((octant & 1) != 0 ? -center[0] : center[0]) + ((octant & 2) != 0 ? -center[1] : center[1]) + center[2];
    }
    for (std::uint32_t i = 0; i < bvh_width; ++i) {
      int farther = 0;
      for (std::uint32_t j = 0; j < bvh_width; ++j)
        farther += static_cast<int>(j < i ? distances[j] >= distances[i] : distances[j] > distances[i]);
      order[farther] |= i << 4 * octant;
      order[bvh_width - 1 - farther] |= i << 4 * (7 - octant);
    }
  }
  return order;
}

void fill_leaf(TrianglePacket& leaf, std::span<const std::uint32_t> items, const TriangleSource& triangles) {
  for (auto& axis : leaf.corners) {
    for (auto& lanes : axis) lanes.fill(std::numeric_limits<float>::quiet_NaN());
  }
  for (std::size_t lane = 0; lane < items.size(); ++lane) {
    leaf.primitives[lane] = items[lane];
    const TriangleCorners corners = triangles(items[lane]);
    for (int axis = 0; axis < 3; ++axis) {
      for (int corner = 0; corner < 3; ++corner) leaf.corners[axis][corner][lane] = corners[corner][axis];
    }
  }
}

}  // namespace

std::uint32_t encode_floats(const WideBvh& bvh, device::PrimitiveKind kind, const TriangleSource& triangles,
                            SceneBuffer& buffer) {
  const bool has_leaves = kind == device::PrimitiveKind::triangle;
  std::vector<std::uint32_t> first_leaves;
  std::uint32_t leaf_count = 0;
  for (const WideNode& node : bvh.nodes) {
    first_leaves.push_back(leaf_count);
    for (const WideChild& child : node.children()) leaf_count += has_leaves && child.count > 0 ? 1 : 0;
  }
  buffer.append<std::byte>(-buffer.size() % sizeof(FloatNode));  // Processors fetch aligned pairs of cache lines.
  const auto nodes = buffer.append<FloatNode>(bvh.nodes.size());
  const auto leaves = buffer.append<TrianglePacket>(leaf_count);

  tbb::parallel_for(std::size_t{0}, bvh.nodes.size(), [&](std::size_t index) {
    const WideNode& source = bvh.nodes[index];
    FloatNode& node = buffer[nodes][index];
    node.order = octant_orders(source);
    std::uint32_t leaf = first_leaves[index];
    for (std::uint32_t i = 0; i < bvh_width; ++i) {
      const WideChild& child = source.slots[i];
      for (int axis = 0; axis < 3; ++axis) {
        node.bounds[axis][0][i] = child.box.low[axis];
        node.bounds[axis][1][i] = child.box.high[axis];
      }
      if (child.count == 0) {
        node.links[i] = link_to(nodes.offset + child.first * sizeof(FloatNode), device::link::node);
      } else if (has_leaves) {
        fill_leaf(buffer[leaves][leaf], std::span(bvh.items).subspan(child.first, child.count), triangles);
        node.links[i] = link_to(leaves.offset + leaf++ * sizeof(TrianglePacket), static_cast<std::uint32_t>(kind));
      } else {
        node.links[i] = bvh.items[child.first] << device::link::tag_bits | static_cast<std::uint32_t>(kind);
      }
    }
  });
  return link_to(nodes.offset, device::link::node);
}

}  // namespace cutrace
