// The GPU's BVH traversal, as steps that a caller runs in any rhythm. The same steps serve closest and any hits, all
// kinds of leaf, and both the world's BVHs and those of instanced meshes.
#pragma once

#include "device/accel/compressed_node.h"
#include "device/accel/traversal_stack.h"

namespace cutrace::device {

/// What node and triangle tests need of a ray, in world space or in an instance's.
struct BvhRay {
  BoxRay boxes;
  ShearedRay triangles;
};

/// `first` is the offset of the triangle's rows, in units of their size.
CUTRACE_FN Hit intersect_rows(const SceneView& scene, const ShearedRay& ray, uint32_t first, uint32_t instance) {
  const auto row = [&](int axis) {
    return in_buffer<TriangleRow>(scene, std::size_t{first + axis} * sizeof(TriangleRow))[0];
  };
  const auto corners = [](const TriangleRow& of) { return Corners<float>{of.corners.x, of.corners.y, of.corners.z}; };
  const TriangleRow x = row(ray.x_axis);
  return intersect_triangle(ray, corners(x), corners(row(ray.y_axis)), corners(row(ray.z_axis)), x.primitive, instance);
}

/// What comes after a traversal's leaf items. The two that need a new ray are bits of Siblings::bits.
namespace next {
inline constexpr uint32_t node = 0;
inline constexpr uint32_t nothing = 1;
inline constexpr uint32_t instance = 0xff << 16;                         ///< Any of these bits means an instance.
inline constexpr uint32_t world_node = CompressedNode::top_level << 16;  ///< The ray must leave its instance for it.
}  // namespace next

/// Where one ray is in the BVHs. Its next step is `test_item` if it is `at_item`, `visit_node` if it is `at_node`, and
/// else, unless it is `done`, `change_space` and `make_ray`.
template <Features F>
class Traversal {
 public:
  Traversal() = default;
  CUTRACE_FN explicit Traversal(const TraversalStack& stack) : stack_(stack) {}

  [[nodiscard]] CUTRACE_FN bool at_item() const { return items_.waiting != 0; }
  [[nodiscard]] CUTRACE_FN bool at_node() const { return !at_item() && next_ == next::node; }
  [[nodiscard]] CUTRACE_FN bool done() const { return !at_item() && next_ == next::nothing; }

  /// Begins a new ray. The scene must have a BVH.
  CUTRACE_FN void start(const AccelView& accel) {
    stack_.clear();
    CUTRACE_NO_UNROLL
    for (uint32_t i = 1; i < accel.root_count; ++i) stack_.push({accel.roots[i], 0x101 | next::world_node});
    enter(accel.roots[0], none);
  }

  /// Enters or leaves an instance, if that is the next step.
  CUTRACE_FN void change_space(const SceneView& scene, RayQuery<F>& query) {
    if ((F & feature::instances) == 0 || at_item()) return;
    if (next_ == next::world_node) {
      instance_ = none;
      next_ = next::node;
    } else if ((next_ & next::instance) != 0) {
      const uint32_t instance = in_buffer<uint32_t>(scene, std::size_t{offset_} * 16)[0];
      if (const uint32_t root = query.intersect_leaf(scene, PrimitiveKind::instance, instance); root != none) {
        if (!siblings_.empty()) stack_.push(siblings_);
        enter(root, instance);
      } else {
        instance_ = none;
        advance(make_box_ray(query.ray, query.any_hit), {});
        stop_at_any_hit(query);
      }
    }
  }

  /// The query's ray, in the space that the traversal is in.
  [[nodiscard]] CUTRACE_FN BvhRay make_ray(const SceneView& scene, const RayQuery<F>& query) const {
    const Ray ray = instance() != none ? query.instance_ray(scene, instance()) : query.ray;
    return {make_box_ray(ray, query.any_hit), make_sheared_ray(ray)};
  }

  CUTRACE_FN void visit_node(const SceneView& scene, const BvhRay& ray, const RayQuery<F>& query) {
    const CompressedNode node = in_buffer<CompressedNode>(scene, std::size_t{offset_} * 16)[0];
    const uint32_t hits = intersect_node(node, ray.boxes, query.t_max());
    items_ = {node.items, node.contents & ~0xffU, hits & ~0xffU};
    const uint32_t slots = (F & feature::instances) != 0 ? (node.contents & 0xff) | node.scale_z << 8 : node.contents;
    advance(ray.boxes, {node.children, (hits & 0xff) | slots << 8});
  }

  CUTRACE_FN void test_item(const SceneView& scene, const BvhRay& ray, RayQuery<F>& query) {
    const uint32_t item = count_bits(items_.present & (items_.waiting - 1) & ~items_.waiting);
    items_.waiting &= items_.waiting - 1;
    if (items_.first >> compressed_kind_shift == static_cast<uint32_t>(PrimitiveKind::triangle)) {
      query.commit_hit(scene, intersect_rows(scene, ray.triangles, items_.first + 3 * item, instance()));
    } else {
      const std::size_t offset = std::size_t{items_.first & ((1U << compressed_kind_shift) - 1)} * 16;
      const bool quad = items_.first >> compressed_kind_shift == static_cast<uint32_t>(PrimitiveKind::quad);
      query.intersect_leaf(scene, quad ? PrimitiveKind::quad : PrimitiveKind::sphere,
                           in_buffer<uint32_t>(scene, offset, item + 1)[item]);
    }
    stop_at_any_hit(query);
  }

 private:
  /// The leaf items of the last node.
  struct Items {
    uint32_t first;  ///< As CompressedNode::items.
    uint32_t present;
    uint32_t waiting;
  };

  [[nodiscard]] CUTRACE_FN uint32_t instance() const { return (F & feature::instances) != 0 ? instance_ : none; }

  CUTRACE_FN void enter(uint32_t root, uint32_t instance) {
    siblings_.bits = 0;
    offset_ = root;
    instance_ = instance;
    next_ = next::node;
  }

  /// Chooses what comes after the items. Counting the children in lower slots gives a child's offset.
  CUTRACE_FN void advance(const BoxRay& ray, const Siblings& children) {
    stack_.advance(siblings_, children);
    const uint32_t slot = first_slot(ray, siblings_.bits);
    const uint32_t changes =
        (F & feature::instances) != 0 ? slot << 16 | (instance_ != none ? next::world_node : 0) : 0;
    next_ = slot != 0 ? siblings_.bits & changes : next::nothing;
    siblings_.bits ^= slot;
    offset_ = siblings_.first + count_bits(siblings_.bits & (slot - 1) << 8) * (sizeof(CompressedNode) / 16);
  }

  CUTRACE_FN void stop_at_any_hit(const RayQuery<F>& query) {
    if (!query.settled()) return;
    items_.waiting = 0;
    next_ = next::nothing;
  }

  TraversalStack stack_;
  Siblings siblings_{};
  Items items_{};
  uint32_t offset_ = 0;  // That of the next node or instance.
  uint32_t instance_ = none;
  uint32_t next_ = next::nothing;
};

}  // namespace cutrace::device
