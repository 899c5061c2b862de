#include "host/bake/probe.h"

#include "device/accel/intersect.h"

namespace cutrace {
namespace {

using namespace device;  // NOLINT(google-build-using-namespace): this is a driver of the device code

struct PlainProbe {
  const SceneView& scene;
  RayQuery<feature::all>& query;
  Ray ray;
  uint32_t instance;
  BvhRay prepared = make_bvh_ray(ray);

  void visit(uint32_t child) {
    const uint32_t number = child >> link::tag_bits;
    const auto kind = static_cast<PrimitiveKind>(child & link::tag_mask);
    if ((child & link::tag_mask) == link::node) return visit(in_buffer<FloatNode>(scene, std::size_t{number} * 64)[0]);
    if (kind == PrimitiveKind::triangle) return visit(in_buffer<TrianglePacket>(scene, std::size_t{number} * 64)[0]);
    if (const uint32_t root = query.intersect_leaf(scene, kind, number); root != none)
      PlainProbe{scene, query, query.instance_ray(scene, number), number}.visit(root);
  }

  void visit(const FloatNode& node) {
    FloatNode::Lanes entry{};
    FloatNode::Lanes exit;
    exit.fill(far_away);
    int octant = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const int back = prepared.inverse[axis] < 0 ? 1 : 0;
      octant |= back << axis;
      for (int i = 0; i < bvh_width; ++i) {
        entry[i] = max(entry[i], (node.bounds[axis][back][i] - ray.origin[axis]) * prepared.inverse[axis]);
        exit[i] = min(exit[i], (node.bounds[axis][1 - back][i] - ray.origin[axis]) * prepared.inverse[axis]);
      }
    }
    for (int rank = bvh_width - 1; rank >= 0; --rank) {
      const uint32_t i = node.order[rank] >> 4 * octant & 7;
      if (entry[i] <= min(query.closest.distance, exit[i]) * (1 + box_slack)) visit(node.links[i]);
    }
  }

  void visit(const TrianglePacket& leaf) {
    const ShearedRay& sheared = prepared.sheared;
    for (int i = 0; i < bvh_width && leaf.primitives[i] != 0; ++i) {
      const auto along = [&](int axis) {
        return Corners<float>{leaf.corners[axis][0][i], leaf.corners[axis][1][i], leaf.corners[axis][2][i]};
      };
      query.commit_hit(scene, intersect_triangle(sheared, along(sheared.x_axis), along(sheared.y_axis),
                                                 along(sheared.z_axis), leaf.primitives[i], instance));
    }
  }
};

}  // namespace

device::Hit probe(const SceneView& scene, BvhLayout format, const device::Ray& ray) {
  std::array<StackEntry, CUTRACE_SHARED_STACK> stack{};
  if (format == BvhLayout::compressed) return intersect_closest<feature::all>(scene, ray, {stack.data(), 1});
  RayQuery<feature::all> query{ray, no_hit(far_away), AlphaMode::stochastic};
  intersect_brute_force(scene, query);
  for (uint32_t i = 0; i < scene.accel.root_count; ++i) PlainProbe{scene, query, ray, none}.visit(scene.accel.roots[i]);
  return query.closest;
}

}  // namespace cutrace
