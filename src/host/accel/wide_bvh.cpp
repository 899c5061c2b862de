// Collapses a binary BVH to the wide one that costs a ray the least, by the dynamic programme of Ylitie, Karras and
// Laine 2017, "Efficient incoherent ray traversal on GPUs through compressed wide BVHs".
#include "host/accel/wide_bvh.h"

#include <tbb/parallel_invoke.h>

#include <algorithm>

#include "host/accel/reinsertion.h"

namespace cutrace {
namespace {

using device::bvh_width;

constexpr std::uint32_t binary_levels = 3;  // So many levels of the binary BVH fit in one wide node.
constexpr std::uint32_t parallel_height = 12;

/// The nodes of the binary BVH that become the children of one wide node.
struct Members {
  std::array<std::uint32_t, bvh_width> nodes{};
  std::uint32_t count = 0;
};

class Collapser {
 public:
  Collapser(const BinaryBvh& binary, std::span<const PrimitiveRef> items, const LeafRule& rule)
      : binary_(binary),
        items_(items),
        rule_(rule),
        choices_(std::make_unique_for_overwrite<Choice[]>(binary.nodes().size())) {}

  WideBvh run() && {
    solve(0);
    bvh_.box = binary_[0].box;
    bvh_.items.reserve(items_.size());
    bvh_.nodes.reserve(items_.size() / rule_.max_items / 2 + 1);
    add_node(0, device::max_bvh_depth - 1);
    return std::move(bvh_);
  }

 private:
  /// Entry i is the least cost of a subtree that may take i + 1 slots of a wide node. A node and a test of items cost
  /// about the same, so each counts by the area of its box.
  struct Solution {
    std::array<float, bvh_width> costs;
    std::uint32_t items;
  };

  /// Entry i says how many of i + 1 slots go to a subtree's first child, or is 0 if the subtree should take only one.
  /// Entry 0 says so for the eight slots of a wide node of its own, or is 0 if the subtree should be one leaf.
  using Choice = std::array<std::uint8_t, bvh_width>;

  Solution solve(std::uint32_t index) {
    const BinaryBvh::Node& node = binary_[index];
    const float area = node.box.finite_half_area();
    const auto leaf_cost = [&](std::uint32_t count) {
      return area * static_cast<float>(rule_.tested_together ? 1 : count);
    };
    Solution own{{}, node.count};
    Choice& choice = choices_[index] = {};
    if (node.count > 0) {
      own.costs.fill(leaf_cost(node.count));
      return own;
    }
    Solution first;
    Solution second;
    const auto solve_first = [&] { first = solve(node.first); };
    const auto solve_second = [&] { second = solve(node.first + 1); };
    if (node.height > parallel_height) {
      tbb::parallel_invoke(solve_first, solve_second);
    } else {
      solve_first();
      solve_second();
    }
    for (int i = 1; i < bvh_width; ++i) {
      float least = Aabb::endless;
      std::uint8_t best = 1;
      for (int given = 1; given <= i; ++given) {
        const float cost = first.costs[given - 1] + second.costs[i - given];
        best = cost < least ? given : best;
        least = std::min(least, cost);
      }
      own.costs[i] = least;
      choice[i] = best;
    }
    own.items = first.items + second.items;
    const float as_node = area + own.costs.back();
    const bool as_leaf = own.items <= rule_.max_items && leaf_cost(own.items) <= as_node;
    own.costs[0] = as_leaf ? leaf_cost(own.items) : as_node;
    choice[0] = as_leaf ? 0 : choice.back();
    for (int i = 1; i < bvh_width; ++i) {
      if (own.costs[0] <= own.costs[i]) own.costs[i] = own.costs[0], choice[i] = 0;
    }
    return own;
  }

  /// Gives `first_slots` of the slots to a node's first child, and the rest to its second.
  void share_slots(std::uint32_t index, int slots, int first_slots, Members& members) const {
    for (const std::uint32_t side : {0, 1}) {
      const std::uint32_t child = binary_[index].first + side;
      const int own = side == 0 ? first_slots : slots - first_slots;
      if (own > 1 && choices_[child][own - 1] != 0) {
        share_slots(child, own, choices_[child][own - 1], members);
      } else {
        members.nodes[members.count++] = child;
      }
    }
  }

  /// Takes the nodes so many levels down, which is sure to end within the levels that the stacks have room for.
  void take_level(std::uint32_t index, std::uint32_t levels, Members& members) const {
    if (levels == 0 || choices_[index][0] == 0) {
      members.nodes[members.count++] = index;
      return;
    }
    take_level(binary_[index].first, levels - 1, members);
    take_level(binary_[index].first + 1, levels - 1, members);
  }

  [[nodiscard]] Members members_of(std::uint32_t root, std::uint32_t levels_below) const {
    Members members;
    if (choices_[root][0] != 0) share_slots(root, bvh_width, choices_[root][0], members);
    const auto too_tall = [&](std::uint32_t index) { return binary_[index].height > binary_levels * levels_below; };
    if (members.count == 0 || std::ranges::any_of(std::span(members.nodes).first(members.count), too_tall))
      take_level(root, binary_levels, members = {});
    return members;
  }

  void add_items(std::uint32_t index) {
    const BinaryBvh::Node& node = binary_[index];
    if (node.count == 0) {
      add_items(node.first);
      add_items(node.first + 1);
      return;
    }
    for (const PrimitiveRef& item : items_.subspan(node.first, node.count)) bvh_.items.push_back(item.number());
  }

  void add_node(std::uint32_t root, std::uint32_t levels_below) {
    const Members members = members_of(root, levels_below);
    const std::size_t index = bvh_.nodes.size();
    bvh_.nodes.push_back({binary_[root].box, {}, members.count});
    for (std::uint32_t i = 0; i < members.count; ++i) {
      const std::uint32_t member = members.nodes[i];
      const bool leaf = choices_[member][0] == 0;
      const auto first = static_cast<std::uint32_t>(leaf ? bvh_.items.size() : bvh_.nodes.size());
      if (leaf) {
        add_items(member);
      } else {
        add_node(member, levels_below - 1);
      }
      bvh_.nodes[index].slots[i] = {binary_[member].box, first,
                                    leaf ? static_cast<std::uint32_t>(bvh_.items.size()) - first : 0};
    }
  }

  const BinaryBvh& binary_;
  std::span<const PrimitiveRef> items_;
  LeafRule rule_;
  std::unique_ptr<Choice[]> choices_;
  WideBvh bvh_;
};

}  // namespace

WideBvh build_wide_bvh(std::vector<PrimitiveRef> items, const LeafRule& rule) {
  constexpr std::uint32_t max_height = binary_levels * device::max_bvh_depth;
  BinaryBvh binary(items, rule, max_height);
  reinsert_subtrees(binary, max_height);
  return Collapser(binary, items, rule).run();
}

}  // namespace cutrace
