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

void set_byte(CompressedNode::Bytes& bytes, int slot, std::uint32_t value) {
  bytes[slot / 4] |= value << 8 * (slot % 4);
}

/// Rounds each child's box outward to a grid of 255 steps over the node.
void quantize(const WideNode& source, const SlotAssignment& assignment, CompressedNode& node) {
  node.origin = from_lanes(source.box.low);
  for (int axis = 0; axis < 3; ++axis) {
    const double origin = source.box.low[axis];
    const int exponent = std::ilogb(std::max((source.box.high[axis] - origin) / 255, 1e-30)) + 1;
    node.exponents |= static_cast<std::uint32_t>(exponent + 127) << 8 * axis;
    const double scale = std::ldexp(1.0, -exponent);
    for (int slot = 0; slot < device::bvh_width; ++slot) {
      if (assignment[slot] < 0) continue;
      const Aabb& box = source.slots[assignment[slot]].box;
      set_byte(node.bounds[axis][0], slot, static_cast<std::uint32_t>((box.low[axis] - origin) * scale));
      set_byte(node.bounds[axis][1], slot, static_cast<std::uint32_t>(std::ceil((box.high[axis] - origin) * scale)));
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

  std::uint32_t next_node = node_units;
  std::size_t next_item = bvh.nodes.size() * node_units;
  for (std::size_t index = 0; index < bvh.nodes.size(); ++index) {
    layouts[index].nodes = next_node;
    layouts[index].items = static_cast<std::uint32_t>(next_item);
    std::uint32_t items = 0;
    for (const int child_index : layouts[index].assignment) {
      if (child_index < 0) continue;
      const WideChild& child = bvh.nodes[index].slots[child_index];
      items += child.count;
      if (child.count == 0) layouts[child.first].self = std::exchange(next_node, next_node + node_units);
    }
    next_item += kind == device::PrimitiveKind::triangle ? 3 * items : (items + 3) / 4;
  }
  const auto span = buffer.append<glm::uvec4>(next_item);
  const auto start = static_cast<std::uint32_t>(span.offset / unit_bytes);

  tbb::parallel_for(std::size_t{0}, bvh.nodes.size(), [&](std::size_t index) {
    const NodeLayout& layout = layouts[index];
    auto& node = reinterpret_cast<CompressedNode&>(buffer[span][layout.self]);
    quantize(bvh.nodes[index], layout.assignment, node);
    node.nodes = start + layout.nodes;
    node.leaves = (start + layout.items) | static_cast<std::uint32_t>(kind) << device::compressed_kind_shift;
    std::uint32_t items = 0;
    for (int slot = 0; slot < device::bvh_width; ++slot) {
      if (layout.assignment[slot] < 0) continue;
      const WideChild& child = bvh.nodes[index].slots[layout.assignment[slot]];
      if (child.count == 0) node.exponents |= 1U << (24 + slot);
      set_byte(node.meta, slot, child.count == 0 ? 1 << 5 | (24 + slot) : ((1 << child.count) - 1) << 5 | items);
      for (const std::uint32_t item : std::span(bvh.items).subspan(child.count > 0 ? child.first : 0, child.count)) {
        write_item(reinterpret_cast<std::byte*>(&buffer[span][layout.items]), items++, item, kind, triangles);
      }
    }
  });
  return start;
}

}  // namespace cutrace
