// Camera rays go through a BVH in beams: the 16 samples of a pixel take each step together. A box is tested once for
// all of them, by interval arithmetic (Boulos et al. 2006, "Geometric and arithmetic culling methods for entire ray
// packets"). Each ray still has its own triangle test, so it finds the hit that it would find alone.
#pragma once

#include <span>

#include "host/backend/cpu/bvh_traversal.h"

namespace cutrace::cpu {

class BeamTraversal {
 public:
  CUTRACE_FN BeamTraversal(const SceneView& scene, const Soa<Ray>& rays, Soa<Hit>& hits, Soa<TraversalRay>& prepared,
                           AlphaRule alpha, Lane first)
      : scene_(scene), rays_(rays), hits_(hits), prepared_(prepared), alpha_(alpha), first_(first) {}

  /// Returns false if the rays turn out too unlike, or the triangles too small, for a beam to pay. The hits are then
  /// only those found so far.
  CUTRACE_FN bool run() {
    return traverse<false>(first_, std::span(scene_.accel.roots).first(scene_.accel.root_count), none);
  }

 private:
  /// Past this many nodes, leaves and triangles, single rays would have been faster.
  static constexpr int max_steps = 128;

  /// So many rays are tested against a whole leaf in the time that all are tested against one triangle.
  static constexpr int rays_per_triangle = 2 * chunk / vector_lanes;

  struct Interval {
    float low;
    float high;
  };

  /// The beam's rays, with the members of a ShearedRay.
  struct ShearedRays {
    struct {
      Floats16 x, y, z;
    } origin;
    Floats16 x_slope, y_slope, z_inverse;
  };

  /// Bounds on all the rays. The arrays are by their sheared axes.
  struct Beam {
    TraversalRay first;  ///< All have its axes and its signs.
    std::array<int, 3> axes;
    std::array<float, 3> near_origin, far_origin, near_inverse, far_inverse;
    std::array<Interval, 3> origin;
    std::array<Interval, 2> slope;
    bool one_origin;
  };

  template <class Column>
  static CUTRACE_FN Interval interval(const Column& column, int word, Lane lane) {
    const Floats8 a = load<Floats8>(&column.words[word][lane]);
    const Floats8 b = load<Floats8>(&column.words[word][lane + 8]);
    return {least_lane(lesser(a, b)), -least_lane(-greater(a, b))};
  }

  static CUTRACE_FN bool is_uniform(const uint32_t* words) {
    return move_mask(load<Words16>(words) == words[0]) == 0xffff;
  }

  [[nodiscard]] CUTRACE_FN Beam make_beam(Lane lane) const {
    Soa<ShearedRay>& sheared = prepared_.part(&TraversalRay::sheared);
    Beam beam{prepared_[lane]};
    beam.axes = {beam.first.sheared.x_axis, beam.first.sheared.y_axis, beam.first.sheared.z_axis};
    for (int i = 0; i < 3; ++i) {
      const Interval origin = beam.origin[i] = interval(sheared.part(&ShearedRay::origin), i, lane);
      const Interval inverse = interval(prepared_.part(&TraversalRay::inverse), beam.axes[i], lane);
      const bool backward = inverse.low < 0;
      beam.near_origin[i] = backward ? origin.low : origin.high;
      beam.far_origin[i] = backward ? origin.high : origin.low;
      beam.near_inverse[i] = backward ? inverse.high : inverse.low;
      beam.far_inverse[i] = backward ? inverse.low : inverse.high;
    }
    beam.slope = {interval(sheared.part(&ShearedRay::x_slope), 0, lane),
                  interval(sheared.part(&ShearedRay::y_slope), 0, lane)};
    beam.one_origin = std::ranges::all_of(beam.origin, [](const Interval& range) { return range.low == range.high; });
    return beam;
  }

  [[nodiscard]] CUTRACE_FN float farthest_hit() const {
    return tie_limit(interval(hits_.part(&Hit::distance), 0, first_).high);
  }

  /// `lane` is where the rays lie in `prepared_`, in the space of the BVHs.
  template <bool InInstance>
  bool traverse(Lane lane, std::span<const uint32_t> roots, uint32_t instance) {
    if (!is_uniform(&prepared_.part(&TraversalRay::order_shift).words[0][lane]) ||
        !is_uniform(&prepared_.part(&TraversalRay::sheared).part(&ShearedRay::z_axis).words[0][lane]))
      return false;
    const Beam beam = make_beam(lane);
    constexpr int stack_size = max_bvh_depth * (bvh_width - 1) + primitive_kind_count + bvh_width;
    std::array<uint32_t, stack_size> children;  // Each is the link of a node, with a child's number for its tag.
    std::array<float, stack_size> distances;
    std::size_t size = 0;
    bool met_leaf = false;
    for (float t_max = farthest_hit(); size > 0 || !roots.empty();) {
      uint32_t next = 0;
      uint32_t inside = 0xffff;
      if (size == 0) {
        next = roots.back();
        roots = roots.first(roots.size() - 1);
      } else {
        const FloatNode& parent = in_buffer<FloatNode>(scene_, offset_of(children[--size]))[0];
        const uint32_t child = children[size] & link::tag_mask;
        next = parent.links[child];
        if (distances[size] > t_max) continue;
        // On the way down to the first leaf, the beam's own test is nearly as tight.
        met_leaf |= (next & link::tag_mask) != link::node;
        if (met_leaf) inside = rays_in_box(parent, child, beam, lane);
        if (inside == 0) continue;
      }
      if (++steps_ > max_steps) return false;
      const uint32_t tag = next & link::tag_mask;
      if (tag == link::node) {
        size += visit_node(next, beam, t_max, &children[size], &distances[size]);
        continue;
      }
      if (tag == tag_of(PrimitiveKind::triangle)) {
        visit_triangles(in_buffer<TrianglePacket>(scene_, offset_of(next))[0], beam, lane, instance, inside);
      } else if constexpr (!InInstance) {
        if (!visit_other(static_cast<PrimitiveKind>(tag), next >> link::tag_bits, inside)) return false;
      }
      t_max = farthest_hit();
    }
    return true;
  }

  /// Pushes the children that any ray may meet, the nearest last, and returns their number.
  CUTRACE_FN int visit_node(uint32_t node_link, const Beam& beam, float t_max, uint32_t* children,
                            float* distances) const {
    const FloatNode& node = in_buffer<FloatNode>(scene_, offset_of(node_link))[0];
    Floats8 entry{};
    Floats8 exit = broadcast(t_max);
    for (int i = 0; i < 3; ++i) {
      const auto& bounds = node.bounds[beam.axes[i]];
      const int near = beam.near_inverse[i] < 0 ? 1 : 0;
      entry = greater(entry, (load<Floats8>(&bounds[near]) - beam.near_origin[i]) * beam.near_inverse[i]);
      exit = lesser(exit, (load<Floats8>(&bounds[1 - near]) - beam.far_origin[i]) * beam.far_inverse[i]);
    }
    const Words8 names = Words8{0, 1, 2, 3, 4, 5, 6, 7} | (node_link & ~link::tag_mask);
    return push_children(node, names, beam.first.order_shift, entry, exit * (1 + box_slack), children, distances);
  }

  /// Returns a bit for each ray that meets a child's box before its closest hit.
  [[nodiscard]] CUTRACE_FN uint32_t rays_in_box(const FloatNode& node, uint32_t child, const Beam& beam,
                                                Lane lane) const {
    Floats16 entry{};
    Floats16 exit = load<Floats16>(&hits_.part(&Hit::distance).words[0][first_]) * tie_limit(1);
    for (int axis = 0; axis < 3; ++axis) {
      const auto column = [&](auto member) { return load<Floats16>(&prepared_.part(member).words[axis][lane]); };
      const int near = beam.first.near_side[axis] != 0 ? 1 : 0;
      const Floats16 inverse = column(&TraversalRay::inverse);
      entry = greater(entry, node.bounds[axis][near][child] * inverse + column(&TraversalRay::near_offset));
      exit = lesser(exit, node.bounds[axis][1 - near][child] * inverse + column(&TraversalRay::far_offset));
    }
    return move_mask(entry <= exit * (1 + box_slack));
  }

  /// Returns a bit for each triangle that does not lie wholly to one side of the beam.
  static CUTRACE_FN uint32_t cull_triangles(const TrianglePacket& leaf, const Beam& beam) {
    const auto half = [](const Interval& range) { return 0.5F * (range.high - range.low); };
    const auto size = [](const Interval& range) { return max(range.high, -range.low); };
    uint32_t near = 0xff;
    for (int i = 0; i < 2; ++i) {
      const float slope = beam.slope[i].low + half(beam.slope[i]);
      // The margin grows with the depth. It covers all the rays' own projections, with their rounding.
      const float spread = half(beam.slope[i]) + 16 * epsilon;
      const float width = 2 * (half(beam.origin[i]) + size(beam.slope[i]) * half(beam.origin[2])) * (1 + 16 * epsilon);
      uint32_t before = 0;
      uint32_t after = 0;
      for (int corner = 0; corner < 3; ++corner) {
        const Floats8 depth = load<Floats8>(&leaf.corners[beam.axes[2]][corner]) - beam.origin[2].low;
        const Floats8 side = load<Floats8>(&leaf.corners[beam.axes[i]][corner]) - beam.origin[i].low - depth * slope;
        const Floats8 margin = greater(depth, -depth) * spread + width;
        before |= move_mask(side <= margin);
        after |= move_mask(side >= -margin);
      }
      near &= before & after;
    }
    return near;
  }

  /// Tests each of the rays against the whole leaf, which is sooner done where they are few and the triangles small.
  CUTRACE_FN void test_rays(const TrianglePacket& leaf, const Beam& beam, Lane lane, uint32_t instance, uint32_t rays) {
    steps_ += 2;
    const PacketCorners corners(leaf, beam.first.sheared);
    std::array<TriangleHits, chunk> found;
    uint32_t candidates = 0;
    // With a copy of the origin, the compiler does all that depends on it alone outside the loop.
    for_bits(rays, [&, origin = beam.first.sheared.origin](int i) {
      ShearedRay ray = prepared_.part(&TraversalRay::sheared)[lane + i];
      ray.origin = origin;
      found[i] = corners.intersect(ray, broadcast(tie_limit(hits_.part(&Hit::distance)[first_ + i])));
      candidates |= static_cast<uint32_t>(found[i].lanes != 0) << i;
    });
    for_bits(candidates, [&](int i) {
      RayQuery<feature::all> query = make_query<false, feature::all>(rays_, hits_, alpha_, first_ + i);
      if (found[i].commit(scene_, leaf, instance, query)) hits_.set(first_ + i, query.closest);
    });
  }

  CUTRACE_FN void visit_triangles(const TrianglePacket& leaf, const Beam& beam, Lane lane, uint32_t instance,
                                  uint32_t inside) {
    const uint32_t triangles = cull_triangles(leaf, beam);
    if (beam.one_origin && std::popcount(inside) < rays_per_triangle * std::popcount(triangles))
      return test_rays(leaf, beam, lane, instance, inside);
    Soa<ShearedRay>& sheared = prepared_.part(&TraversalRay::sheared);
    const auto member = [&](auto pointer, int word = 0) {
      return load<Floats16>(&sheared.part(pointer).words[word][lane]);
    };
    for_bits(triangles, [&](int index) {
      ++steps_;
      const auto along = [&](int i) {
        const auto& corners = leaf.corners[beam.axes[i]];
        // Subtracting zero gives each lane the very same value.
        return Corners<Floats16>{corners[0][index] - Floats16{}, corners[1][index] - Floats16{},
                                 corners[2][index] - Floats16{}};
      };
      const ShearedRays rays{
          {member(&ShearedRay::origin), member(&ShearedRay::origin, 1), member(&ShearedRay::origin, 2)},
          member(&ShearedRay::x_slope),
          member(&ShearedRay::y_slope),
          member(&ShearedRay::z_inverse)};
      commit(edge_functions(rays, along(0), along(1), along(2)), plane_distance(rays, along(0), along(1), along(2)),
             leaf.primitives[index], instance);
    });
  }

  /// Takes one triangle's hits. Those that need a rank or an alpha test are offered one by one.
  CUTRACE_FN void commit(const Corners<Floats16>& edges, const Floats16& distances, uint32_t primitive,
                         uint32_t instance) {
    const auto closest = load<Floats16>(&hits_.part(&Hit::distance).words[0][first_]);
    const auto ahead = is_inside(edges) & (distances > 0) & (distances <= closest * tie_limit(1));
    auto nearer = ahead & (distances * tie_limit(1) < closest);
    if (has<feature::all>(scene_, feature::cut_outs) &&
        (scene_.materials[material_of<feature::all>(scene_, {0, primitive, instance, 0, 0})].traits &
         trait::alpha_tested) != 0)
      nearer = decltype(nearer){};
    const auto set = [&](auto member, const Words16& words) {
      uint32_t* stored = &hits_.part(member).words[0][first_];
      store(stored, nearer ? words : load<Words16>(stored));
    };
    const Floats16 scale = 1 / (edges.a + edges.b + edges.c);
    set(&Hit::distance, Words16(distances));
    set(&Hit::primitive, Words16{} + primitive);
    set(&Hit::instance, Words16{} + instance);
    set(&Hit::u, Words16(edges.b * scale));
    set(&Hit::v, Words16(edges.c * scale));
    for_bits(move_mask(ahead & ~nearer), [&](int i) {
      offer(triangle_hit(distances[i], {edges.a[i], edges.b[i], edges.c[i]}, primitive, instance), first_ + i);
    });
  }

  CUTRACE_RARE void offer(const Hit& hit, Lane lane) {
    RayQuery<feature::all> query = make_query<false, feature::all>(rays_, hits_, alpha_, lane);
    if (query.commit_hit(scene_, hit)) hits_.set(lane, query.closest);
  }

  CUTRACE_RARE bool visit_other(PrimitiveKind kind, uint32_t index, uint32_t inside) {
    if (kind == PrimitiveKind::instance && scene_.instances[index].root != sphere_root) {
      constexpr Lane spare = soa_size - chunk;
      const InstanceTransform transform = eval_transform<feature::instances>(scene_, index, 0);
      for_lanes({0, chunk}, [&](Lane i) {
        prepared_.set(spare + i, make_traversal_ray(transform.ray_to_local(rays_[first_ + i])));
      });
      steps_ += 4;
      return traverse<true>(spare, {&scene_.instances[index].root, 1}, index);
    }
    if (kind == PrimitiveKind::sphere && !has<feature::all>(scene_, feature::cut_outs)) {
      visit_sphere(index);
      return true;
    }
    for_bits(inside, [&](int i) {
      RayQuery<feature::all> query = make_query<false, feature::all>(rays_, hits_, alpha_, first_ + i);
      query.intersect_leaf(scene_, kind, index);
      hits_.set(first_ + i, query.closest);
    });
    steps_ += std::popcount(inside);
    return true;
  }

  CUTRACE_FN void visit_sphere(uint32_t primitive) {
    const Sphere sphere = sphere_of(scene_, primitive);
    const Soa<Ray>& rays = rays_;
    Soa<Hit>& hits = hits_;
    const auto first = static_cast<int>(first_);
    for_lanes({first, first + chunk}, [&](Lane lane) {
      const Hit hit{intersect_sphere(sphere, rays[lane]).first(), primitive, none, 0, 0};
      hits.set(lane, hit, hit.distance > 0 && precedes(hit, hits[lane]));
    });
  }

  const SceneView& scene_;
  const Soa<Ray>& rays_;
  Soa<Hit>& hits_;
  Soa<TraversalRay>& prepared_;
  AlphaRule alpha_;
  Lane first_;
  int steps_ = 0;
};

/// Traces each chunk that has `wanted` rays as a beam, and unmarks the rays that are then done. It gives up on a batch
/// in which most beams fail.
inline CUTRACE_STAGE void trace_beams(const SceneView& scene, const Soa<Ray>& rays, Soa<Hit>& hits,
                                      Soa<TraversalRay>& prepared, Soa<uint32_t>& wanted, Range range,
                                      AlphaRule alpha) {
  int credit = 2;
  for (Lane first = range.begin; first < range.end && credit > 0; first += chunk) {
    uint32_t* marks = &wanted.words[0][first];
    if (move_mask(load<Words16>(marks) != 0) == 0) continue;
    const bool done = BeamTraversal(scene, rays, hits, prepared, alpha, first).run();
    if (done) store(marks, Words16{});
    credit += done ? 1 : -1;
  }
}

}  // namespace cutrace::cpu
