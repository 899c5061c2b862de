// The CPU's traversal. One ray's walk is a chain of loads and branches that cannot be predicted, so 64 rays walk at
// once: all that are at a node take one step, then all that are at a leaf, and so on. A step tests 8 children in a
// vector and has no branch (Fuetterling et al. 2017, "Accelerated single ray tracing for wide vector units"), and the
// other rays' steps hide the time for which its next node is fetched.
#pragma once

#include "device/accel/query.h"
#include "host/backend/cpu/columns.h"

namespace cutrace::cpu {

using namespace device;  // NOLINT(google-build-using-namespace): the tile renderer is the device code's driver

/// What node and leaf tests need of a ray. The distance to a plane at x is x inverse + offset.
struct WalkRay {
  vec3 inverse;
  vec3 near_offset;
  vec3 far_offset;
  glm::uvec3 near_side;  ///< In bytes from an axis's low bounds.
  uint32_t order_shift;
  ShearedRay sheared;
};

CUTRACE_FN WalkRay make_walk_ray(const Ray& ray) {
  const vec3 inverse(safe_inverse(ray.direction.x), safe_inverse(ray.direction.y), safe_inverse(ray.direction.z));
  const vec3 offset = -ray.origin * inverse;
  const vec3 error = absolute(offset) * (4 * epsilon);
  const glm::uvec3 backward(as_bits(inverse.x) >> 31, as_bits(inverse.y) >> 31, as_bits(inverse.z) >> 31);
  return {inverse,
          offset - error,
          offset + error,
          backward * static_cast<uint32_t>(sizeof(Floats8)),
          4 * backward.x + 8 * backward.y + 16 * backward.z,
          shear(ray)};
}

class BvhTraversal {
 public:
  /// The first `batch_paths` and some hold the rays in the world, and the last, each walker's ray in its instance.
  Columns<WalkRay> prepared;

  template <bool AnyHit, Features F>
  CUTRACE_FN void run(const SceneView& scene, const Columns<Ray>& rays, Columns<Hit>& hits, const Selection& chosen,
                      Veils veils) {
    Context context{scene, scene.buffer.data, rays, hits, veils};
    const uint32_t* waiting = chosen.begin();
    next_.fill(finished);
    while (true) {
      std::uint64_t idle = at(finished);
      for (; idle != 0 && waiting != chosen.end(); idle &= idle - 1) start(scene, std::countr_zero(idle), *waiting++);
      if (idle == ~std::uint64_t{0}) return;
      for_bits(at(link::node), [&](int walker) { visit_node<AnyHit>(context, walker); });
      std::uint64_t pierced = 0;
      for_bits(at(tag_of(Kind::triangle)),
               [&](int walker) { pierced |= std::uint64_t{test_triangles(context, walker)} << walker; });
      for_bits(pierced, [&](int walker) { take_triangle<AnyHit, F>(context, walker); });
      pierced = 0;
      for_bits(at(tag_of(Kind::sphere)),
               [&](int walker) { pierced |= std::uint64_t{test_sphere(context, walker)} << walker; });
      for_bits(pierced | at(tag_of(Kind::quad)), [&](int walker) { visit_shape<AnyHit, F>(context, walker); });
      if (scene.instances.size > 0) {
        for_bits(at(instance_done), [&](int walker) { leave_instance(walker); });
        for_bits(at(tag_of(Kind::instance)), [&](int walker) { enter_instance<AnyHit, F>(context, walker); });
      }
      for_bits(~idle, [&](int walker) { pop(context, walker); });
    }
  }

 private:
  static constexpr int walkers = 64;
  static_assert(batch_paths + max_groups * chunk <= column_size - walkers);

  // Links beside those of the tree.
  static constexpr uint32_t instance_done = link::node + 1;
  static constexpr uint32_t finished = link::node + 2;

  /// Seven children wait on each level of two trees. An odd count of cache lines spreads the stacks over the sets.
  static constexpr int stack_size = 232;
  static_assert(stack_size >= 2 * max_bvh_depth * (bvh_width - 1) + kind_count + 2 + bvh_width);

  struct Stack {
    std::array<uint32_t, stack_size> links;
    std::array<float, stack_size> distances;
  };

  struct Piercing {
    Floats8 distances;
    Corners<Floats8> shares;
    uint32_t lanes;
  };

  struct Context {
    const SceneView& scene;
    const std::byte* buffer;
    const Columns<Ray>& rays;
    Columns<Hit>& hits;
    Veils veils;

    [[nodiscard]] CUTRACE_FN const std::byte* address(uint32_t link) const {
      return buffer + std::size_t{link & ~link::tag_mask} * (64 >> link::tag_bits);
    }
    template <Features F>
    [[nodiscard]] CUTRACE_FN Query<F> query(uint32_t ray) const {
      return {rays[ray], hits[ray], veils};
    }
  };

  static constexpr uint32_t tag_of(Kind kind) { return static_cast<uint32_t>(kind); }

  /// The walkers whose next link has the tag.
  [[nodiscard]] CUTRACE_FN std::uint64_t at(uint32_t tag) const {
    std::uint64_t bits = 0;
    for (int first = 0; first < walkers; first += chunk) {
      bits |= std::uint64_t{bits_of((load<Words16>(&next_[first]) & link::tag_mask) == tag)} << first;
    }
    return bits;
  }

  CUTRACE_FN void start(const SceneView& scene, int walker, uint32_t ray) {
    Stack& stack = stacks_[walker];
    stack.links[0] = finished;
    store(&stack.links[1], scene.accel.roots);
    store(stack.distances.data(), Floats8{});
    size_[walker] = scene.accel.root_count;
    next_[walker] = scene.accel.roots[scene.accel.root_count - 1];
    ray_[walker] = column_[walker] = ray;
    instance_[walker] = none;
  }

  CUTRACE_FN void pop(const Context& context, int walker) {
    const uint32_t link = stacks_[walker].links[--size_[walker]];
    next_[walker] = link;
    const std::byte* address = context.address(link);
    for (std::size_t line = 0; line < sizeof(FloatNode); line += 64) __builtin_prefetch(address + line);
  }

  template <bool AnyHit>
  CUTRACE_FN void visit_node(const Context& context, int walker) {
    const auto& node = *reinterpret_cast<const FloatNode*>(context.address(next_[walker]));
    const WalkRay ray = prepared[column_[walker]];
    const auto near = [&](int axis) {
      return load<Floats8>(reinterpret_cast<const std::byte*>(&node.bounds[axis]) + ray.near_side[axis]) *
                 ray.inverse[axis] +
             ray.near_offset[axis];
    };
    const auto far = [&](int axis) {
      return load<Floats8>(reinterpret_cast<const std::byte*>(&node.bounds[axis][1]) - ray.near_side[axis]) *
                 ray.inverse[axis] +
             ray.far_offset[axis];
    };
    Floats8 entry = greater(greater(near(0), near(1)), greater(Floats8{}, near(2)));
    Floats8 exit =
        lesser(lesser(far(0), far(1)), lesser(spread(context.hits[ray_[walker]].distance), far(2))) * (1 + box_slack);
    auto links = load<Words8>(&node.links);
    if constexpr (!AnyHit) {
      const Words8 order = load<Words8>(&node.order) >> ray.order_shift;
      entry = permute(entry, order);
      exit = permute(exit, order);
      links = permute(links, order);
    }
    const uint32_t met = bits_of(entry <= exit);
    Stack& stack = stacks_[walker];
    const uint32_t size = size_[walker];
    store_packed(&stack.links[size], links, met);
    if constexpr (!AnyHit) store_packed(&stack.distances[size], Words8(entry), met);
    size_[walker] = size + std::popcount(met);
  }

  /// Ends a visit to a leaf. After a hit, what lies behind it leaves the stack at once, so that `pop` need not ask.
  template <bool AnyHit>
  CUTRACE_FN void record(const Context& context, int walker, const Hit& hit) {
    context.hits.set(ray_[walker], hit);
    if constexpr (AnyHit) {
      size_[walker] = 1;
    } else {
      Stack& stack = stacks_[walker];
      const uint32_t size = size_[walker];
      uint32_t kept = 0;
      for (uint32_t first = 0; first < size; first += bvh_width) {
        const auto distances = load<Floats8>(&stack.distances[first]);
        const uint32_t near =
            bits_of(distances <= hit.distance * (1 + box_slack)) & ((1U << std::min(size - first, 8U)) - 1);
        store_packed(&stack.links[kept], load<Words8>(&stack.links[first]), near);
        store_packed(&stack.distances[kept], Words8(distances), near);
        kept += std::popcount(near);
      }
      size_[walker] = kept;
    }
  }

  /// Leaves what it finds for `take_triangle`, since a branch on it here would hold up the next walker.
  CUTRACE_FN bool test_triangles(const Context& context, int walker) {
    const auto& leaf = *reinterpret_cast<const TrianglePacket*>(context.address(next_[walker]));
    const ShearedRay ray = prepared[column_[walker]].sheared;
    const auto along = [&](int axis) {
      return Corners<Floats8>{load<Floats8>(&leaf.corners[axis][0]), load<Floats8>(&leaf.corners[axis][1]),
                              load<Floats8>(&leaf.corners[axis][2])};
    };
    const Corners<Floats8> x = along(ray.x_axis);
    const Corners<Floats8> y = along(ray.y_axis);
    const Corners<Floats8> z = along(ray.z_axis);
    const Corners<Floats8> shares = corner_shares(ray, x, y, z);
    const uint32_t inside = bits_of(lesser(lesser(shares.a, shares.b), shares.c) < 0) ^
                            bits_of(greater(greater(shares.a, shares.b), shares.c) > 0);
    const Floats8 distances = plane_distance(ray, x, y, z);
    const uint32_t ahead = inside & bits_of(distances > 0) & bits_of(distances <= context.hits[ray_[walker]].distance);
    piercings_[walker] = {distances, shares, ahead};
    return ahead != 0;
  }

  template <bool AnyHit, Features F>
  CUTRACE_FN void take_triangle(const Context& context, int walker) {
    const auto& leaf = *reinterpret_cast<const TrianglePacket*>(context.address(next_[walker]));
    const Piercing& found = piercings_[walker];
    Query<F> query = context.query<F>(ray_[walker]);
    bool better = false;
    for_bits(found.lanes, [&](int lane) {
      const auto of = [lane](const Floats8& lanes) { return reinterpret_cast<const float*>(&lanes)[lane]; };
      better |= query.offer(
          context.scene, triangle_hit(of(found.distances), {of(found.shares.a), of(found.shares.b), of(found.shares.c)},
                                      leaf.primitives[lane], instance_[walker]));
    });
    if (better) record<AnyHit>(context, walker, query.best);
  }

  CUTRACE_FN bool test_sphere(const Context& context, int walker) const {
    const Approach line =
        approach(sphere_of(context.scene, next_[walker] >> link::tag_bits), context.rays[ray_[walker]]);
    return min(line.half2, max(line.middle, -line.product)) >= 0;
  }

  template <bool AnyHit, Features F>
  CUTRACE_FN void visit_shape(const Context& context, int walker) {
    const uint32_t number = next_[walker] >> link::tag_bits;
    Query<F> query = context.query<F>(ray_[walker]);
    const bool quad = (next_[walker] & link::tag_mask) == tag_of(Kind::quad);
    if (quad ? query.try_quad(context.scene, number) : query.try_sphere(context.scene, query.ray, number, none)) {
      record<AnyHit>(context, walker, query.best);
    }
  }

  template <bool AnyHit, Features F>
  CUTRACE_FN void enter_instance(const Context& context, int walker) {
    const uint32_t number = next_[walker] >> link::tag_bits;
    const uint32_t root = context.scene.instances[number].root;
    Query<F> query = context.query<F>(ray_[walker]);
    const Ray local = query.in_space_of(context.scene, number);
    if (root == sphere_root) {
      if (query.try_sphere(context.scene, local, unit_sphere(context.scene), number))
        record<AnyHit>(context, walker, query.best);
      return;
    }
    column_[walker] = column_size - walkers + walker;
    prepared.set(column_[walker], make_walk_ray(local));
    instance_[walker] = number;
    stacks_[walker].distances[size_[walker]] = 0;
    stacks_[walker].links[size_[walker]++] = instance_done;
    stacks_[walker].links[size_[walker]++] = root;
  }

  CUTRACE_FN void leave_instance(int walker) {
    column_[walker] = ray_[walker];
    instance_[walker] = none;
  }

  using PerWalker = std::array<uint32_t, walkers>;
  alignas(64) PerWalker next_;
  PerWalker size_;
  PerWalker ray_;
  PerWalker column_;  // of `prepared`
  PerWalker instance_;
  std::array<Stack, walkers> stacks_;
  std::array<Piercing, walkers> piercings_;
};

}  // namespace cutrace::cpu
