// The CPU's BVH traversal. One ray's traversal is a chain of loads and unpredictable branches, so 64 rays go at once,
// each in a slot: all that are at a node take one step, then all that are at a leaf, and so on. A step tests 8 children
// in a vector with no branch (Fuetterling et al. 2017, "Accelerated single ray tracing for wide vector units"), and the
// other rays' steps hide the time that fetching its next node takes.
#pragma once

#include "device/accel/ray_query.h"
#include "host/backend/cpu/soa.h"

namespace cutrace::cpu {

using namespace device;  // NOLINT(google-build-using-namespace): the tile renderer is the device code's driver

/// What node and leaf tests need of a ray. The distance to a plane at x is x inverse + offset.
struct TraversalRay {
  vec3 inverse;
  vec3 near_offset;
  vec3 far_offset;
  glm::uvec3 near_side;  ///< The offset in bytes from an axis's low bounds to those that the ray meets first.
  uint32_t order_shift;
  ShearedRay sheared;
};

CUTRACE_FN TraversalRay make_traversal_ray(const Ray& ray) {
  const vec3 inverse = safe_inverse(ray.direction);
  const vec3 offset = -ray.origin * inverse;
  const vec3 error = absolute(offset) * (4 * epsilon);
  const glm::uvec3 backward(as_bits(inverse.x) >> 31, as_bits(inverse.y) >> 31, as_bits(inverse.z) >> 31);
  const glm::uvec3 near_side = backward * static_cast<uint32_t>(sizeof(Floats8));
  const uint32_t order_shift = 4 * backward.x + 8 * backward.y + 16 * backward.z;
  return {inverse, offset - error, offset + error, near_side, order_shift, make_sheared_ray(ray)};
}

/// How a batch of rays meets half-transparent surfaces.
struct AlphaRule {
  AlphaMode mode = AlphaMode::stochastic;
  const Soa<Sampler>* samplers = nullptr;  ///< Only AlphaMode::stratified has them.
};

template <bool AnyHit, Features F>
CUTRACE_FN RayQuery<F> make_query(const Soa<Ray>& rays, const Soa<Hit>& hits, const AlphaRule& alpha, Lane lane) {
  const bool stratified = !AnyHit && (F & feature::cut_outs) != 0 && alpha.mode == AlphaMode::stratified;
  return {rays[lane], hits[lane], alpha.mode, stratified ? (*alpha.samplers)[lane] : Sampler{}, AnyHit};
}

constexpr std::size_t offset_of(uint32_t link) { return std::size_t{link & ~link::tag_mask} * (64 >> link::tag_bits); }
constexpr uint32_t tag_of(PrimitiveKind kind) { return static_cast<uint32_t>(kind); }

/// Compares, for each lane, whether the edge functions put the ray inside the triangle.
template <class Floats>
CUTRACE_FN auto is_inside(const Corners<Floats>& edges) {
  return (lesser(lesser(edges.a, edges.b), edges.c) < 0) ^ (greater(greater(edges.a, edges.b), edges.c) > 0);
}

/// Where a ray enters and leaves the boxes of a node's children.
struct ChildIntervals {
  Floats8 entry;
  Floats8 exit;
};

CUTRACE_FN ChildIntervals intersect_children(const FloatNode& node, const TraversalRay& ray, Floats8 t_max) {
  const auto bounds = [&](int axis, int side) { return reinterpret_cast<const std::byte*>(&node.bounds[axis][side]); };
  const auto near = [&](int axis) {
    return load<Floats8>(bounds(axis, 0) + ray.near_side[axis]) * ray.inverse[axis] + ray.near_offset[axis];
  };
  const auto far = [&](int axis) {
    return load<Floats8>(bounds(axis, 1) - ray.near_side[axis]) * ray.inverse[axis] + ray.far_offset[axis];
  };
  return {greater(greater(near(0), near(1)), greater(Floats8{}, near(2))),
          lesser(lesser(far(0), far(1)), lesser(t_max, far(2))) * (1 + box_slack)};
}

/// Stores the `names` and the entry distances of the children that are met, the nearest last. Returns their number.
CUTRACE_FN int push_children(const FloatNode& node, Words8 names, uint32_t order_shift, Floats8 entry, Floats8 exit,
                             uint32_t* links, float* distances) {
  const Words8 order = load<Words8>(&node.order) >> order_shift;
  const Floats8 sorted_entry = permute(entry, order);
  const uint32_t met = move_mask(sorted_entry <= permute(exit, order));
  compress_store(links, permute(names, order), met);
  compress_store(distances, Words8(sorted_entry), met);
  return std::popcount(met);
}

/// Where a ray meets the triangles of a leaf.
struct TriangleHits {
  Floats8 distances;
  Corners<Floats8> edges;
  uint32_t lanes;  ///< A bit for each that may win.

  /// Offers them to the query, and returns whether one is now its closest.
  template <Features F>
  CUTRACE_FN bool commit(const SceneView& scene, const TrianglePacket& leaf, uint32_t instance,
                         RayQuery<F>& query) const {
    bool better = false;
    for_bits(lanes, [&](int lane) {
      const auto of = [lane](const Floats8& all) { return reinterpret_cast<const float*>(&all)[lane]; };
      better |= query.commit_hit(
          scene, triangle_hit(of(distances), {of(edges.a), of(edges.b), of(edges.c)}, leaf.primitives[lane], instance));
    });
    return better;
  }
};

/// The triangles of a leaf, on the permuted axes of a ray.
struct PacketCorners {
  CUTRACE_FN PacketCorners(const TrianglePacket& leaf, const ShearedRay& ray)
      : x(along(leaf, ray.x_axis)), y(along(leaf, ray.y_axis)), z(along(leaf, ray.z_axis)) {}

  CUTRACE_FN static Corners<Floats8> along(const TrianglePacket& leaf, int axis) {
    const auto& corners = leaf.corners[axis];
    return {load<Floats8>(&corners[0]), load<Floats8>(&corners[1]), load<Floats8>(&corners[2])};
  }

  [[nodiscard]] CUTRACE_FN TriangleHits intersect(const ShearedRay& ray, Floats8 t_max) const {
    const Corners<Floats8> edges = edge_functions(ray, x, y, z);
    const Floats8 distances = plane_distance(ray, x, y, z);
    return {distances, edges, move_mask(is_inside(edges) & (distances > 0) & (distances <= t_max))};
  }

  Corners<Floats8> x, y, z;
};

class BvhTraversal {
 public:
  /// The rays in world space by lane, and in the last 64 entries, each slot's ray in the space of its instance.
  Soa<TraversalRay> prepared;

  template <bool AnyHit, Features F>
  CUTRACE_STAGE void run(const SceneView& __restrict scene, const Soa<Ray>& __restrict rays, Soa<Hit>& __restrict hits,
                         const Selection& chosen, AlphaRule alpha) __restrict {
    Context context{scene, rays, hits, alpha};
    const uint32_t* waiting = chosen.begin();
    next_.fill(finished);
    while (true) {
      std::uint64_t idle = at(finished);
      for (; idle != 0 && waiting != chosen.end(); idle &= idle - 1) start(scene, std::countr_zero(idle), *waiting++);
      if (idle == ~std::uint64_t{0}) return;
      const std::uint64_t at_nodes = at(link::node);
      const std::uint64_t at_triangles = at(tag_of(PrimitiveKind::triangle));
      for_bits(at_nodes, [&](int slot) { visit_node<AnyHit>(context, slot); });
      std::uint64_t candidates = 0;
      for_bits(at_triangles,
               [&](int slot) { candidates |= std::uint64_t{intersect_triangles<AnyHit>(context, slot)} << slot; });
      for_bits(candidates, [&](int slot) { commit_triangles<AnyHit, F>(context, slot); });
      if (~(idle | at_nodes | at_triangles) != 0) visit_other_leaves<AnyHit, F>(context);
      for_bits(~idle, [&](int slot) { pop(context, slot); });
    }
  }

 private:
  static constexpr int slots = 64;
  static_assert(batch_paths + max_groups * chunk <= soa_size - slots);

  // These two tags occur only on the stacks.
  static constexpr uint32_t instance_done = link::node + 1;
  static constexpr uint32_t finished = link::node + 2;

  /// Seven children may wait on each level of two BVHs. An odd count of cache lines spreads stacks over the cache sets.
  static constexpr int stack_size = 232;
  static_assert(stack_size >= 2 * max_bvh_depth * (bvh_width - 1) + primitive_kind_count + 2 + bvh_width);

  struct Stack {
    std::array<uint32_t, stack_size> links;
    std::array<float, stack_size> distances;
  };

  struct Context {
    const SceneView& scene;
    const Soa<Ray>& rays;
    Soa<Hit>& hits;
    AlphaRule alpha;
  };

  /// Returns a bit for each slot whose next link has the tag.
  [[nodiscard]] CUTRACE_FN std::uint64_t at(uint32_t tag) const {
    std::uint64_t bits = 0;
    for (int first = 0; first < slots; first += chunk)
      bits |= std::uint64_t{move_mask((load<Words16>(&next_[first]) & link::tag_mask) == tag)} << first;
    return bits;
  }

  CUTRACE_FN void start(const SceneView& scene, int slot, uint32_t ray) {
    Stack& stack = stacks_[slot];
    stack.links[0] = finished;
    store(&stack.links[1], scene.accel.roots);
    store(stack.distances.data(), Floats8{});
    size_[slot] = scene.accel.root_count;
    next_[slot] = scene.accel.roots[scene.accel.root_count - 1];
    ray_[slot] = ray;
    enter_world(slot);
  }

  CUTRACE_FN void enter_world(int slot) {
    column_[slot] = ray_[slot];
    instance_[slot] = none;
  }

  CUTRACE_FN void pop(const Context& context, int slot) {
    assert(size_[slot] > 0);
    const uint32_t link = stacks_[slot].links[--size_[slot]];
    next_[slot] = link;
    const auto* address = reinterpret_cast<const std::byte*>(context.scene.buffer.data) + offset_of(link);
    for (std::size_t line = 0; line < sizeof(FloatNode); line += 64) __builtin_prefetch(address + line);
    // A packet of triangles is one cache line longer than a node.
    __builtin_prefetch(address + ((link & link::node) != 0 ? 0 : sizeof(FloatNode)));
  }

  /// No hit that is farther than this can win.
  template <bool AnyHit>
  [[nodiscard]] CUTRACE_FN Floats8 t_max(const Context& context, int slot) const {
    const Floats8 closest = broadcast(context.hits[ray_[slot]].distance);
    return AnyHit ? closest : closest * tie_limit(1);
  }

  template <bool AnyHit>
  CUTRACE_FN void visit_node(const Context& context, int slot) {
    const auto& node = in_buffer<FloatNode>(context.scene, offset_of(next_[slot]))[0];
    const TraversalRay ray = prepared[column_[slot]];
    const auto [entry, exit] = intersect_children(node, ray, t_max<AnyHit>(context, slot));
    Stack& stack = stacks_[slot];
    const uint32_t size = size_[slot];
    assert(size + bvh_width <= stack_size);
    if constexpr (AnyHit) {
      const uint32_t met = move_mask(entry <= exit);
      compress_store(&stack.links[size], load<Words8>(&node.links), met);
      size_[slot] = size + std::popcount(met);
    } else {
      size_[slot] = size + push_children(node, load<Words8>(&node.links), ray.order_shift, entry, exit,
                                         &stack.links[size], &stack.distances[size]);
    }
  }

  /// Stores a closer hit, and drops from the stack what lies behind it, so that `pop` need not check distances.
  template <bool AnyHit>
  CUTRACE_FN void record(const Context& context, int slot, const Hit& hit) {
    context.hits.set(ray_[slot], hit);
    if constexpr (AnyHit) {
      size_[slot] = 1;
    } else {
      Stack& stack = stacks_[slot];
      const uint32_t size = size_[slot];
      uint32_t kept = 0;
      for (uint32_t first = 0; first < size; first += bvh_width) {
        const auto distances = load<Floats8>(&stack.distances[first]);
        const uint32_t near =
            move_mask(distances <= tie_limit(hit.distance)) & ((1U << std::min(size - first, 8U)) - 1);
        compress_store(&stack.links[kept], load<Words8>(&stack.links[first]), near);
        compress_store(&stack.distances[kept], Words8(distances), near);
        kept += std::popcount(near);
      }
      size_[slot] = kept;
    }
  }

  /// Leaves its hits for `commit_triangles`, since a branch on them here would hold up the next slot.
  template <bool AnyHit>
  CUTRACE_FN bool intersect_triangles(const Context& context, int slot) {
    const auto& leaf = in_buffer<TrianglePacket>(context.scene, offset_of(next_[slot]))[0];
    const ShearedRay ray = prepared[column_[slot]].sheared;
    return (triangle_hits_[slot] = PacketCorners(leaf, ray).intersect(ray, t_max<AnyHit>(context, slot))).lanes != 0;
  }

  template <bool AnyHit, Features F>
  CUTRACE_FN void commit_triangles(const Context& context, int slot) {
    const auto& leaf = in_buffer<TrianglePacket>(context.scene, offset_of(next_[slot]))[0];
    RayQuery<F> query = make_query<AnyHit, F>(context.rays, context.hits, context.alpha, ray_[slot]);
    if (triangle_hits_[slot].commit(context.scene, leaf, instance_[slot], query))
      record<AnyHit>(context, slot, query.closest);
  }

  template <bool AnyHit, Features F>
  CUTRACE_FN void visit_other_leaves(const Context& context) {
    std::uint64_t candidates = at(tag_of(PrimitiveKind::quad));
    for_bits(at(tag_of(PrimitiveKind::sphere)),
             [&](int slot) { candidates |= std::uint64_t{may_hit_sphere(context, slot)} << slot; });
    if (context.scene.instances.size > 0) {
      for_bits(at(instance_done), [&](int slot) { enter_world(slot); });
      candidates |= at(tag_of(PrimitiveKind::instance));
    }
    for_bits(candidates, [&](int slot) { visit_leaf<AnyHit, F>(context, slot); });
  }

  CUTRACE_FN bool may_hit_sphere(const Context& context, int slot) const {
    const ClosestApproach line =
        closest_approach(sphere_of(context.scene, next_[slot] >> link::tag_bits), context.rays[ray_[slot]]);
    return min(line.half2, max(line.middle, -line.product)) >= 0;
  }

  template <bool AnyHit, Features F>
  CUTRACE_FN void visit_leaf(const Context& context, int slot) {
    const uint32_t index = next_[slot] >> link::tag_bits;
    RayQuery<F> query = make_query<AnyHit, F>(context.rays, context.hits, context.alpha, ray_[slot]);
    const Hit before = query.closest;
    const uint32_t root =
        query.intersect_leaf(context.scene, static_cast<PrimitiveKind>(next_[slot] & link::tag_mask), index);
    if (root == none) {
      if (query.closest.primitive != before.primitive || query.closest.instance != before.instance)
        record<AnyHit>(context, slot, query.closest);
      return;
    }
    assert(size_[slot] + 2 <= stack_size);
    column_[slot] = soa_size - slots + slot;
    prepared.set(column_[slot], make_traversal_ray(query.instance_ray(context.scene, index)));
    instance_[slot] = index;
    stacks_[slot].distances[size_[slot]] = 0;
    stacks_[slot].links[size_[slot]++] = instance_done;
    stacks_[slot].links[size_[slot]++] = root;
  }

  using PerSlot = std::array<uint32_t, slots>;
  alignas(64) PerSlot next_;
  PerSlot size_;
  PerSlot ray_;
  PerSlot column_;  // The slot's entry in `prepared`.
  PerSlot instance_;
  std::array<Stack, slots> stacks_;
  std::array<TriangleHits, slots> triangle_hits_;
};

}  // namespace cutrace::cpu
