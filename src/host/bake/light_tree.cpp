#include "host/bake/light_tree.h"

#include <algorithm>

#include "device/arithmetic.h"
#include "host/accel/wide_bvh.h"

namespace cutrace {
namespace {

using device::LightNode;

struct Member {
  Cluster cluster;
  std::uint32_t link;
};

/// Sends light wherever any member does, and holds them all. Its centre is that of their power.
Cluster merge_clusters(std::span<const Member> members) {
  Cluster all;
  glm::dvec3 center(0);
  glm::vec3 axis(0);
  for (const auto& [one, link] : members) {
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
  for (const auto& [one, link] : members) {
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

class LightTreeBuilder {
 public:
  LightTreeBuilder(std::span<const Cluster> clusters, std::span<device::Light> lights)
      : clusters_(clusters), lights_(lights) {}

  std::vector<LightNode> build() && {
    std::vector<Member> root;
    std::vector<PrimitiveRef> near;
    const bool few = clusters_.size() <= device::bvh_width;
    for (std::uint32_t i = 0; i < clusters_.size(); ++i) {
      if (few || clusters_[i].box.empty()) {
        root.push_back({clusters_[i], i});
      } else {
        near.emplace_back(clusters_[i].box, i);
      }
    }
    while (root.size() + (near.empty() ? 0 : 1) > device::bvh_width) {  // many suns
      const auto rest = root.end() - std::min<std::ptrdiff_t>(device::bvh_width, root.size() - 1);
      *rest = gather({rest, root.end()});
      root.erase(rest + 1, root.end());
    }
    if (!near.empty()) {
      const std::vector<Member> top = members_of(build_wide_bvh(with_volume(std::move(near)), {}), 0);
      if (root.empty()) {
        root = top;
      } else {
        root.push_back(gather(top));
      }
    }
    fill(0, root);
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

  std::vector<Member> members_of(const WideBvh& tree, std::uint32_t node) {
    std::vector<Member> members;
    for (const WideChild& child : tree.nodes[node].children()) {
      const std::uint32_t light = child.count > 0 ? tree.items[child.first] : 0;
      members.push_back(child.count > 0 ? Member{clusters_[light], light} : gather(members_of(tree, child.first)));
    }
    return members;
  }

  Member gather(std::span<const Member> members) {
    const auto index = static_cast<std::uint32_t>(nodes_.size());
    nodes_.emplace_back();
    fill(index, members);
    return {merge_clusters(members), index | LightNode::inner_bit};
  }

  void fill(std::uint32_t index, std::span<const Member> members) {
    LightNode& node = nodes_[index];
    node.count = static_cast<std::uint32_t>(members.size());
    node.parent_slot = device::none;
    node.variance.fill(1);
    for (std::uint32_t i = 0; i < node.count; ++i) {
      const auto& [cluster, link] = members[i];
      for (int axis = 0; axis < 3; ++axis) {
        node.center[axis][i] = cluster.center[axis];
        node.axis[axis][i] = cluster.axis[axis];
      }
      node.finite[i] = cluster.box.empty() ? 0 : 1;
      node.radius[i] = cluster.radius;
      node.smoothing[i] = cluster.radius > 1e-20F ? 0.25F / cluster.radius : 0;
      node.variance[i] = cluster.variance;
      node.cone_radius[i] = cluster.radius * (1 + std::max(cluster.cone_offset, -2 * cluster.cone_offset));
      node.power[i] = cluster.power;
      node.cone_offset[i] = cluster.cone_offset;
      node.two_sided[i] = cluster.two_sided ? 1 : 0;
      node.children[i] = link;
      (link < LightNode::inner_bit ? lights_[link].parent_slot : nodes_[link - LightNode::inner_bit].parent_slot) =
          index * device::bvh_width + i;
    }
  }

  std::span<const Cluster> clusters_;
  std::span<device::Light> lights_;
  std::vector<LightNode> nodes_ = std::vector<LightNode>(1);
};

}  // namespace

std::vector<LightNode> build_light_tree(std::span<const Cluster> clusters, std::span<device::Light> lights) {
  return LightTreeBuilder(clusters, lights).build();
}

}  // namespace cutrace
