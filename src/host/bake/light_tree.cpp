#include "host/bake/light_tree.h"

#include <algorithm>

#include "device/arithmetic.h"
#include "host/accel/wide_bvh.h"

namespace cutrace {
namespace {

using device::LightNode;

class LightTreeBuilder {
 public:
  LightTreeBuilder(std::span<const Cluster> clusters, std::span<device::Light> lights)
      : clusters_(clusters), lights_(lights) {}

  std::vector<LightNode> build(std::size_t root_width) && {
    std::vector<LightTreeChild> root;
    std::vector<PrimitiveRef> near;
    const bool few = clusters_.size() <= device::bvh_width;
    for (std::uint32_t i = 0; i < clusters_.size(); ++i) {
      if (few || clusters_[i].box.empty()) {
        root.push_back({clusters_[i], i});
      } else {
        near.emplace_back(clusters_[i].box, i);
      }
    }
    if (!near.empty()) {
      const std::vector<LightTreeChild> top = children_of(build_wide_bvh(with_volume(std::move(near)), {}), 0);
      if (root.empty()) {
        root = top;
      } else {
        root.push_back(gather(top));
      }
    }
    // The last children move down a level, as few as will do.
    while (root.size() > root_width) {
      const auto rest = root.end() - std::min<std::ptrdiff_t>(device::bvh_width, root.size() - root_width + 1);
      *rest = gather({rest, root.end()});
      root.erase(rest + 1, root.end());
    }
    set_children(0, root, nodes_, lights_);
    return std::move(nodes_);
  }

 private:
  /// Points in a row have boxes with no area, which no split would seem to lessen.
  static std::vector<PrimitiveRef> with_volume(std::vector<PrimitiveRef> items) {
    Aabb all;
    for (const PrimitiveRef& item : items) all.add(item.box);
    const Float4 margin = to_lanes(glm::vec3(device::max_component(from_lanes(all.high - all.low)) / items.size()));
    for (PrimitiveRef& item : items) item.box = item.box.grown(margin);
    return items;
  }

  std::vector<LightTreeChild> children_of(const WideBvh& tree, std::uint32_t node) {
    std::vector<LightTreeChild> children;
    for (const WideChild& child : tree.nodes[node].children()) {
      const std::uint32_t light = child.count > 0 ? tree.items[child.first] : 0;
      children.push_back(child.count > 0 ? LightTreeChild{clusters_[light], light}
                                         : gather(children_of(tree, child.first)));
    }
    return children;
  }

  LightTreeChild gather(std::span<const LightTreeChild> children) {
    const auto index = static_cast<std::uint32_t>(nodes_.size());
    nodes_.emplace_back();
    set_children(index, children, nodes_, lights_);
    return {merge_clusters(children), index | LightNode::inner_bit};
  }

  std::span<const Cluster> clusters_;
  std::span<device::Light> lights_;
  std::vector<LightNode> nodes_ = std::vector<LightNode>(1);
};

}  // namespace

Cluster merge_clusters(std::span<const LightTreeChild> children) {
  Cluster all;
  glm::dvec3 center(0);
  glm::vec3 axis(0);
  for (const auto& [one, link] : children) {
    all.box.add(one.box);
    all.power += one.power;
    all.two_sided |= one.two_sided;
    center += glm::dvec3(one.center) * static_cast<double>(one.power);
    axis += one.two_sided && glm::dot(axis, one.axis) < 0 ? -one.axis : one.axis;
  }
  if (all.box.empty()) return all_around(all.power);
  all.center = center / static_cast<double>(all.power);
  all.axis = device::normalize(axis);
  all.cone_offset = -1;
  for (const auto& [one, link] : children) {
    all.radius = std::max(all.radius, glm::distance(one.center, all.center) + one.radius);
    all.variance +=
        (one.variance + glm::dot(one.center - all.center, one.center - all.center)) * (one.power / all.power);
    const float turn = glm::distance(one.axis, all.axis);
    all.cone_offset = std::max(
        all.cone_offset, one.cone_offset + (one.two_sided ? std::min(turn, glm::distance(-one.axis, all.axis)) : turn));
  }
  all.radius = std::min(
      all.radius, glm::length(glm::max(from_lanes(all.box.high) - all.center, all.center - from_lanes(all.box.low))));
  if (all.cone_offset >= 1) return {all.box, all.center, all.radius, all.variance, all.power};
  return all;
}

LightNode make_light_node(std::span<const LightTreeChild> children) {
  LightNode node{.parent_slot = device::none};
  node.variance.fill(1);
  for (const LightTreeChild& child : children) set_child(node, node.count++, child);
  return node;
}

void set_child(LightNode& node, std::uint32_t slot, const LightTreeChild& child) {
  const auto& [cluster, link] = child;
  for (int axis = 0; axis < 3; ++axis) {
    node.center[axis][slot] = cluster.center[axis];
    node.axis[axis][slot] = cluster.axis[axis];
  }
  node.finite[slot] = cluster.box.empty() ? 0 : 1;
  node.radius[slot] = cluster.radius;
  node.smoothing[slot] = cluster.radius > 1e-20F ? 0.25F / cluster.radius : 0;
  node.variance[slot] = cluster.variance;
  node.cone_radius[slot] = cluster.radius * (1 + std::max(cluster.cone_offset, -2 * cluster.cone_offset));
  node.power[slot] = cluster.power;
  node.cone_offset[slot] = cluster.cone_offset;
  node.two_sided[slot] = cluster.two_sided ? 1 : 0;
  node.children[slot] = link;
}

LightTreeChild get_child(const LightNode& node, std::uint32_t slot) {
  const auto vector = [slot](const auto& lanes) { return glm::vec3(lanes[0][slot], lanes[1][slot], lanes[2][slot]); };
  const glm::vec3 center = vector(node.center);
  const float radius = node.radius[slot];
  const Aabb box = node.finite[slot] > 0 ? Aabb{to_lanes(center - radius), to_lanes(center + radius)} : Aabb{};
  return {{box, center, radius, node.variance[slot], node.power[slot], vector(node.axis), node.cone_offset[slot],
           node.two_sided[slot] > 0},
          node.children[slot]};
}

void set_children(std::uint32_t index, std::span<const LightTreeChild> children, std::span<LightNode> nodes,
                  std::span<device::Light> lights) {
  nodes[index] = make_light_node(children);
  for (std::uint32_t slot = index * device::bvh_width; const auto& [cluster, link] : children)
    (link < LightNode::inner_bit ? lights[link].parent_slot : nodes[link - LightNode::inner_bit].parent_slot) = slot++;
}

std::vector<LightNode> build_light_tree(std::span<const Cluster> clusters, std::span<device::Light> lights,
                                        bool spare_slot) {
  return LightTreeBuilder(clusters, lights).build(device::bvh_width - (spare_slot ? 1 : 0));
}

}  // namespace cutrace
