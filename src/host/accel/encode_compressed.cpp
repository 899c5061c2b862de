#include <tbb/parallel_for.h>

#include <cmath>

#include "host/accel/encode.h"

namespace cutrace {
namespace {

using device::CompressedNode;

constexpr std::size_t unit_bytes = 16;
constexpr std::uint32_t node_units = sizeof(CompressedNode) / unit_bytes;

/// For each slot, the child in it, or -1. Bit i of a slot stands for the high side of axis i.
using SlotAssignment = std::array<std::int8_t, device::bvh_width>;

/// Puts each child in the slot that best fits its direction from the node's centre, greedily, the best fit first.
SlotAssignment assign_slots(const WideNode& node) {
  std::array<std::array<float, device::bvh_width>, device::bvh_width> fits{};
  for (std::uint32_t child = 0; child < node.count; ++child) {
    const Float4 offset = node.slots[child].box.doubled_center() - node.box.doubled_center();
    for (int slot = 0; slot < device::bvh_width; ++slot) {
      for (int axis = 0; axis < 3; ++axis) fits[child][slot] += (slot >> axis & 1) != 0 ? offset[axis] : -offset[axis];
    }
  }
  SlotAssignment assignment;
  assignment.fill(-1);
  for (std::uint32_t waiting = (1U << node.count) - 1; waiting != 0;) {
    int best_child = -1;
    int best_slot = 0;
    for (std::uint32_t rest = waiting; rest != 0; rest &= rest - 1) {
      const int child = std::countr_zero(rest);
      for (int slot = 0; slot < device::bvh_width; ++slot) {
        if (assignment[slot] >= 0 || (best_child >= 0 && fits[child][slot] <= fits[best_child][best_slot])) continue;
        best_child = child;
        best_slot = slot;
      }
    }
    assignment[best_slot] = static_cast<std::int8_t>(best_child);
    waiting ^= 1U << best_child;
  }
  return assignment;
}

/// The bounds are moved outward by this fraction of the grid's step. It covers 12 roundings of a value near the scale.
constexpr double rounding_margin = 12 * 0x1p-24 * 32768;

float rounded_down(double value) {
  const auto nearest = static_cast<float>(value);
  return nearest > value ? std::nextafter(nearest, -Aabb::endless) : nearest;
}

/// The upper half of a float that is large enough as the scale of a grid from `low` to `high`. The grid's start is
/// rounded to a float, so a node that is far from the origin needs room for that too.
std::uint32_t grid_scale(double low, double high) {
  const double step = std::max((high - low + 0x1p-23 * std::abs(low)) / 254.9, 1e-30);
  return (std::bit_cast<std::uint32_t>(static_cast<float>(32768 * step)) >> 16) + 1;
}

/// Rounds each child's box outward to a grid of 255 steps over the node. `flags` go in the low bits of a scale.
void quantize(const WideNode& source, const SlotAssignment& assignment, std::uint32_t flags, CompressedNode& node) {
  const auto scale_along = [&](int axis) { return grid_scale(source.box.low[axis], source.box.high[axis]); };
  node.scale_xy = scale_along(0) << 16 | scale_along(1);
  node.scale_z = scale_along(2) << 16 | flags;
  const std::array scales{node.scale_xy, node.scale_xy << 16, node.scale_z};
  for (int axis = 0; axis < 3; ++axis) {
    const double scale = std::bit_cast<float>(scales[axis]);
    const double steps = 32768 / scale;
    node.origin[axis] = rounded_down(source.box.low[axis] - scale - 1.5 * rounding_margin / steps);
    const auto on_grid = [&](double position) { return (position - node.origin[axis]) * steps - 32768; };
    node.bounds[axis] = {};
    for (int slot = 0; slot < device::bvh_width; ++slot) {
      if (assignment[slot] < 0) continue;
      const Aabb& box = source.slots[assignment[slot]].box;
      const auto low = static_cast<std::uint32_t>(on_grid(box.low[axis]) - rounding_margin);
      const auto high = static_cast<std::uint32_t>(on_grid(box.high[axis]) + rounding_margin) + 1;
      assert(high < 256);
      node.bounds[axis][slot / 2] |= (low | high << 8) << 16 * (slot % 2);
    }
  }
}

void write_item(std::byte* items, std::uint32_t index, std::uint32_t number, device::PrimitiveKind kind,
                const TriangleSource& triangles) {
  if (kind != device::PrimitiveKind::triangle) {
    reinterpret_cast<std::uint32_t*>(items)[index] = number;
    return;
  }
  const auto [a, b, c] = triangles(number);
  auto* rows = reinterpret_cast<device::TriangleRow*>(items) + 3 * index;
  for (int axis = 0; axis < 3; ++axis) rows[axis] = {{a[axis], b[axis], c[axis]}, number};
}

/// The offsets of a node, its child nodes and its leaf items, in units of 16 bytes from the start of the BVH.
struct NodeLayout {
  SlotAssignment assignment;
  std::uint32_t self = 0;
  std::uint32_t nodes = 0;
  std::uint32_t items = 0;
};

}  // namespace

std::uint32_t encode_compressed(const WideBvh& bvh, device::PrimitiveKind kind, const TriangleSource& triangles,
                                SceneBuffer& buffer) {
  std::vector<NodeLayout> layouts(bvh.nodes.size());
  tbb::parallel_for(std::size_t{0}, bvh.nodes.size(),
                    [&](std::size_t index) { layouts[index].assignment = assign_slots(bvh.nodes[index]); });

  const bool top_level = kind == device::PrimitiveKind::instance;
  std::uint32_t next_node = node_units;
  std::size_t next_item = (bvh.nodes.size() + (top_level ? bvh.items.size() : 0)) * node_units;
  for (std::size_t index = 0; index < bvh.nodes.size(); ++index) {
    layouts[index].nodes = next_node;
    layouts[index].items = static_cast<std::uint32_t>(next_item);
    std::uint32_t items = 0;
    for (const int child_index : layouts[index].assignment) {
      if (child_index < 0) continue;
      const WideChild& child = bvh.nodes[index].slots[child_index];
      if (child.count == 0) layouts[child.first].self = next_node;
      if (child.count == 0 || top_level) {
        next_node += node_units;
      } else {
        items += child.count;
      }
    }
    next_item += kind == device::PrimitiveKind::triangle ? 3 * items : (items + 3) / 4;
  }
  const auto span = buffer.append<glm::uvec4>(next_item);
  const auto start = static_cast<std::uint32_t>(span.offset / unit_bytes);

  tbb::parallel_for(std::size_t{0}, bvh.nodes.size(), [&](std::size_t index) {
    const NodeLayout& layout = layouts[index];
    auto& node = reinterpret_cast<CompressedNode&>(buffer[span][layout.self]);
    node.children = start + layout.nodes;
    node.items = (start + layout.items) | static_cast<std::uint32_t>(kind) << device::compressed_kind_shift;
    node.contents = 0;
    std::uint32_t flags = top_level ? CompressedNode::top_level : 0;
    std::uint32_t items = 0;
    for (int slot = 0; slot < device::bvh_width; ++slot) {
      if (layout.assignment[slot] < 0) continue;
      const WideChild& child = bvh.nodes[index].slots[layout.assignment[slot]];
      if (child.count > 0 && top_level) {
        buffer[span][layout.nodes + std::popcount(node.contents) * node_units].x = bvh.items[child.first];
        flags |= 1U << slot;
      }
      if (child.count == 0 || top_level) {
        node.contents |= 1U << slot;
        continue;
      }
      node.contents |= ((1U << child.count) - 1) << (8 + 3 * slot);
      for (const std::uint32_t item : std::span(bvh.items).subspan(child.first, child.count))
        write_item(reinterpret_cast<std::byte*>(&buffer[span][layout.items]), items++, item, kind, triangles);
    }
    quantize(bvh.nodes[index], layout.assignment, flags, node);
  });
  return start;
}

}  // namespace cutrace
