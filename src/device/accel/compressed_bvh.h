// The GPU's BVH traversal, over the nodes that records/bvh.h describes. One loop serves closest and any hits, all kinds
// of leaf, and both the world's BVHs and those of instanced meshes.
#pragma once

#include <array>

#include "device/accel/ray_query.h"
#include "device/kernel_choices.h"

namespace cutrace::device {

/// A hit mask of the children of one node that are still to be visited. If any of its top 8 bits is set they are nodes,
/// and its low byte says which slots hold nodes, so that counting bits finds a child. Otherwise they are leaf items.
struct alignas(8) StackEntry {
  uint32_t base;
  uint32_t bits;
};

/// The part of a thread's stack that lies in shared memory, with its entries `stride` apart.
struct SharedStack {
  StackEntry* entries;
  int stride;
};

class TraversalStack {
 public:
  CUTRACE_FN TraversalStack(const SharedStack& shared, StackEntry* local) : shared_(shared), local_(local) {}

  [[nodiscard]] CUTRACE_FN int size() const { return size_; }

  CUTRACE_FN void push(const StackEntry& entry) {
    assert(size_ < capacity);
    if (size_ < CUTRACE_SHARED_STACK) {
      shared_.entries[static_cast<std::ptrdiff_t>(size_ * shared_.stride)] = entry;
    } else {
      local_[size_ - CUTRACE_SHARED_STACK] = entry;
    }
    ++size_;
  }

  CUTRACE_FN StackEntry pop() {
    assert(size_ > 0);
    --size_;
    if (size_ < CUTRACE_SHARED_STACK) return shared_.entries[static_cast<std::ptrdiff_t>(size_ * shared_.stride)];
    return local_[size_ - CUTRACE_SHARED_STACK];
  }

  /// There is room for an entry on each level of two BVHs, the other roots, and the instances that wait in a node.
  static constexpr int capacity = 2 * max_bvh_depth + primitive_kind_count;

 private:
  SharedStack shared_;
  StackEntry* local_;  // An array here would keep the other members out of registers.
  int size_ = 0;
};

/// What node and triangle tests need of a ray, in world space or in an instance's.
struct BvhRay {
  vec3 origin;
  vec3 inverse;
  uint32_t flips;  ///< The ray's octant in each byte. A child's slot XOR this is higher the nearer the child is.
  ShearedRay sheared;
};

CUTRACE_FN BvhRay make_bvh_ray(const Ray& ray) {
  const vec3 inverse = safe_inverse(ray.direction);
  const uint32_t flips =
      (inverse.x < 0 ? 0 : 0x01010101) | (inverse.y < 0 ? 0 : 0x02020202) | (inverse.z < 0 ? 0 : 0x04040404);
  return {ray.origin, inverse, flips, make_sheared_ray(ray)};
}

CUTRACE_FN float grid_coordinate(uint32_t word, int byte) {
  if constexpr (CUTRACE_NODE_DECODE == 0) return static_cast<float>(word >> 8 * byte & 0xff);
  return byte_above_one(word, byte);
}

/// Along one axis, the ray meets a plane of a node's grid at grid_coordinate x scale + offset. The two offsets are
/// moved apart by a bound on the rounding error, so that no hit is lost.
struct Slabs {
  float scale;
  float near_offset;
  float far_offset;
};

CUTRACE_FN Slabs make_slabs(float node_origin, uint32_t exponent, float ray_origin, float inverse) {
  const float start = (node_origin - ray_origin) * inverse;
  const float scale = as_float((exponent + (CUTRACE_NODE_DECODE == 0 ? 0 : 15)) << 23) * inverse;
  const float offset = CUTRACE_NODE_DECODE == 0 ? start : start - scale;
  const float error =
      box_slack * std::fabs(start) + (CUTRACE_NODE_DECODE == 0 ? 255 * box_slack : 3 * epsilon) * std::fabs(scale);
  return {scale, offset - error, offset + error};
}

/// Returns the hit mask of the children whose boxes the ray meets. It decodes four bytes of `meta` at once: a node's
/// shift is at least 24, so bits 3 and 4 are both set only in nodes, and those shifts are XORed with the ray's octant.
/// The builder has put children in slots by their direction from the centre, so the highest bit is then the nearest.
CUTRACE_FN uint32_t intersect_node(const CompressedNode& node, const BvhRay& ray, float t_max) {
  const Slabs x = make_slabs(node.origin.x, node.exponents & 0xff, ray.origin.x, ray.inverse.x);
  const Slabs y = make_slabs(node.origin.y, node.exponents >> 8 & 0xff, ray.origin.y, ray.inverse.y);
  const Slabs z = make_slabs(node.origin.z, node.exponents >> 16 & 0xff, ray.origin.z, ray.inverse.z);
  uint32_t hits = 0;
  CUTRACE_UNROLL
  for (int half = 0; half < 2; ++half) {
    const uint32_t meta = node.meta[half];
    const uint32_t inner = (meta & meta << 1 & 0x10101010) >> 4;
    const uint32_t bit_indices = (meta ^ (ray.flips & inner * 7)) & 0x1f1f1f1f;
    const uint32_t counts = meta >> 5 & 0x07070707;
    const auto side = [&](int axis, bool high) {
      return high ? node.bounds[axis][1][half] : node.bounds[axis][0][half];
    };
    const glm::uvec3 near(side(0, ray.inverse.x < 0), side(1, ray.inverse.y < 0), side(2, ray.inverse.z < 0));
    const glm::uvec3 far(side(0, ray.inverse.x >= 0), side(1, ray.inverse.y >= 0), side(2, ray.inverse.z >= 0));
    CUTRACE_UNROLL
    for (int i = 0; i < 4; ++i) {
      const float entry = max_of_three(grid_coordinate(near.x, i) * x.scale + x.near_offset,
                                       grid_coordinate(near.y, i) * y.scale + y.near_offset,
                                       max(grid_coordinate(near.z, i) * z.scale + z.near_offset, 0));
      const float exit = min_of_three(grid_coordinate(far.x, i) * x.scale + x.far_offset,
                                      grid_coordinate(far.y, i) * y.scale + y.far_offset,
                                      min(grid_coordinate(far.z, i) * z.scale + z.far_offset, t_max));
      if (entry <= exit) hits |= (counts >> 8 * i & 0xff) << (bit_indices >> 8 * i & 0xff);
    }
  }
  return hits;
}

CUTRACE_FN Hit intersect_rows(const ShearedRay& ray, const Span<TriangleRow>& rows, uint32_t instance) {
  const TriangleRow x = rows[ray.x_axis];
  const TriangleRow y = rows[ray.y_axis];
  const TriangleRow z = rows[ray.z_axis];
  const auto corners = [](const TriangleRow& row) {
    return Corners<float>{row.corners.x, row.corners.y, row.corners.z};
  };
  return intersect_triangle(ray, corners(x), corners(y), corners(z), x.primitive, instance);
}

/// The default for a counter of nodes and leaf items, which benchmarks replace.
struct Uncounted {
  CUTRACE_FN void node() {}
  CUTRACE_FN void item() {}
};

template <Features F, class Counter>
CUTRACE_FN void intersect_compressed_bvh(const SceneView& scene, RayQuery<F>& query, const SharedStack& shared,
                                         Counter& counter) {
  constexpr uint32_t node_bits = 0xff000000;
  constexpr uint32_t root_bits = 0x80000000;
  std::array<StackEntry, TraversalStack::capacity - CUTRACE_SHARED_STACK> local;
  TraversalStack stack(shared, local.data());
  for (uint32_t i = 0; i < scene.accel.root_count; ++i) stack.push({scene.accel.roots[i], root_bits});
  BvhRay ray = make_bvh_ray(query.ray);
  uint32_t instance = none;
  int world_size = -1;  // The stack's size when the current instance was entered.
  StackEntry nodes{0, 0};
  while (true) {
    if ((nodes.bits & node_bits) == 0) {
      if ((F & feature::instances) != 0 && stack.size() == world_size) {
        ray = make_bvh_ray(query.ray);
        instance = none;
        world_size = -1;
      }
      if (stack.size() == 0) return;
      nodes = stack.pop();
    }
    StackEntry items = nodes;
    if ((F & feature::instances) == 0 || (nodes.bits & node_bits) != 0) {
      const int bit = highest_bit(nodes.bits);
      nodes.bits ^= 1U << bit;
      if ((nodes.bits & node_bits) != 0) stack.push(nodes);
      const uint32_t slot = (bit ^ ray.flips) & 7;
      const uint32_t base = nodes.base + count_bits(nodes.bits & ((1U << slot) - 1)) * (sizeof(CompressedNode) / 16);
      const CompressedNode node = in_buffer<CompressedNode>(scene, std::size_t{base} * 16)[0];
      const uint32_t hits = intersect_node(node, ray, query.t_max());
      counter.node();
      nodes = {node.nodes, (hits & node_bits) | node.exponents >> 24};
      items = {node.leaves, hits & ~node_bits};
    }

    const auto kind = static_cast<PrimitiveKind>(items.base >> compressed_kind_shift);
    const std::size_t offset = std::size_t{items.base & ((1U << compressed_kind_shift) - 1)} * 16;
    while (items.bits != 0) {
      const Reconverge<F> after_item;
      const int item = highest_bit(items.bits);
      items.bits ^= 1U << item;
      counter.item();
      if (kind == PrimitiveKind::triangle) {
        const Span<TriangleRow> rows = in_buffer<TriangleRow>(scene, offset + 3 * item * sizeof(TriangleRow), 3);
        query.commit_hit(scene, intersect_rows(ray.sheared, rows, instance));
      } else {
        const uint32_t index = in_buffer<uint32_t>(scene, offset, item + 1)[item];
        if (const uint32_t root = query.intersect_leaf(scene, kind, index); root != none) {
          if ((nodes.bits & node_bits) != 0) stack.push(nodes);
          if (items.bits != 0) stack.push(items);
          world_size = stack.size();
          instance = index;
          ray = make_bvh_ray(query.instance_ray(scene, index));
          nodes = {root, root_bits};
          items.bits = 0;
        }
      }
    }
    // A shadow ray finishes the leaf loop too, because leaving it early would keep its warp from reconverging.
    if (query.any_hit && query.closest.found()) return;
  }
}

}  // namespace cutrace::device
