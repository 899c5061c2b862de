#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "host/scene/pose.h"

namespace cutrace::scene_file {

/// Finds the boxes that meet a given one, among boxes that keep coming. It is a few balanced trees, each at most half
/// as large as the one before, so that a box is built into a tree only a logarithmic number of times.
class BoxTree {
 public:
  /// The item is found only after the next build().
  void add(const Bounds& box, std::size_t item) { nodes_.push_back({box, box, item}); }

  void build() {
    if (starts_.back() == nodes_.size()) return;
    while (starts_.size() > 1 && tree(starts_.size() - 2).size() < 2 * (nodes_.size() - starts_.back()))
      starts_.pop_back();
    arrange(std::span(nodes_).subspan(starts_.back()));
    starts_.push_back(nodes_.size());
  }

  /// Whether `test` holds for an item whose box meets this one.
  template <class Test>
  [[nodiscard]] bool any(const Bounds& box, const Test& test) const {
    for (std::size_t i = 0; i + 1 < starts_.size(); ++i) {
      if (any_in(tree(i), box, test)) return true;
    }
    return false;
  }

 private:
  /// A tree's root is its middle node, and its halves are trees.
  struct Node {
    Bounds box;
    Bounds subtree;
    std::size_t item;
  };

  [[nodiscard]] std::span<const Node> tree(std::size_t i) const {
    return std::span(nodes_).subspan(starts_[i], starts_[i + 1] - starts_[i]);
  }

  static bool overlap(const Bounds& a, const Bounds& b) {
    return glm::all(glm::lessThanEqual(glm::max(a.min, b.min), glm::min(a.max, b.max)));
  }

  static void arrange(std::span<Node> nodes) {
    if (nodes.empty()) return;
    Bounds all;
    Bounds centers;
    for (const Node& node : nodes) {
      all.add(node.box);
      centers.add(node.box.center());
    }
    const glm::dvec3 sides = centers.max - centers.min;
    const int axis = sides.x > std::max(sides.y, sides.z) ? 0 : sides.y > sides.z ? 1 : 2;
    const std::size_t middle = nodes.size() / 2;
    std::ranges::nth_element(nodes, nodes.begin() + std::ssize(nodes) / 2, {},
                             [axis](const Node& node) { return node.box.min[axis] + node.box.max[axis]; });
    nodes[middle].subtree = all;
    arrange(nodes.first(middle));
    arrange(nodes.subspan(middle + 1));
  }

  template <class Test>
  static bool any_in(std::span<const Node> nodes, const Bounds& box, const Test& test) {
    const std::size_t middle = nodes.size() / 2;
    if (nodes.empty() || !overlap(nodes[middle].subtree, box)) return false;
    return (overlap(nodes[middle].box, box) && test(nodes[middle].item)) || any_in(nodes.first(middle), box, test) ||
           any_in(nodes.subspan(middle + 1), box, test);
  }

  std::vector<Node> nodes_;
  std::vector<std::size_t> starts_{0};  ///< Where each tree starts in `nodes_`, and where the last one ends.
};

}  // namespace cutrace::scene_file
