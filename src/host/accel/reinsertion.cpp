#include "host/accel/reinsertion.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <queue>
#include <vector>

namespace cutrace {
namespace {

constexpr int max_rounds = 12;
constexpr double min_round_gain = 0.002;

Aabb united(Aabb a, const Aabb& b) {
  a.add(b);
  return a;
}

/// Makes the subtree `from` the sibling of `to`, which saves `gain` of the summed area of the nodes.
struct Move {
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  float gain = 0;
};

/// A copy of the largest nodes of a BVH, where nearly all of the gain is. They are numbered by size, so that ties
/// between them are settled alike on any number of threads. Nodes 2 i + 1 and 2 i + 2 are siblings.
class TopOfBvh {
 public:
  TopOfBvh(const BinaryBvh& bvh, std::size_t size) : nodes_{{bvh[0].box, 0, bvh[0].height, 0}}, places_{0} {
    std::priority_queue<std::pair<float, std::uint32_t>> closed;
    if (bvh[0].count == 0) closed.emplace(0, 0);
    while (!closed.empty() && nodes_.size() < size) {
      const std::uint32_t parent = closed.top().second;
      closed.pop();
      nodes_[parent].first = static_cast<std::uint32_t>(nodes_.size());
      for (const std::uint32_t side : {0, 1}) {
        const std::uint32_t place = bvh[places_[parent]].first + side;
        if (bvh[place].count == 0) closed.emplace(bvh[place].box.finite_half_area(), nodes_.size());
        nodes_.push_back({bvh[place].box, 0, bvh[place].height, place});
        places_.push_back(place);
        parents_.push_back(parent);
      }
    }
  }

  [[nodiscard]] std::uint32_t height() const { return nodes_[0].height; }

  [[nodiscard]] double summed_area() const {
    double sum = 0;
    for (const Node& node : nodes_) sum += node.box.half_area();
    return sum;
  }

  void write_to(BinaryBvh& bvh) const {
    std::vector<BinaryBvh::Node> moved;
    moved.reserve(nodes_.size());
    for (const Node& node : nodes_)
      moved.push_back(node.first == 0 ? bvh[node.source]
                                      : BinaryBvh::Node{node.box, places_[node.first], 0, node.height});
    for (std::size_t i = 0; i < moved.size(); ++i) bvh.nodes()[places_[i]] = moved[i];
  }

  /// Finds a move for every node at once, and makes the best of those that do not touch one another.
  void reinsert() {
    std::vector<Move> moves(nodes_.size() - 1);
    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, moves.size(), 64), [&](const auto& range) {
      std::vector<Move> stack;
      for (std::size_t i = range.begin(); i != range.end(); ++i) moves[i] = best_move(i + 1, stack);
    });
    std::erase_if(moves, [](const Move& move) { return move.to == 0; });
    std::ranges::sort(moves, {}, [](const Move& move) { return std::pair(-move.gain, move.from); });

    std::vector<bool> touched(nodes_.size());
    for (const Move& move : moves) {
      const std::array involved{move.from, sibling_of(move.from), parents_[move.from], move.to, parents_[move.to]};
      if (std::ranges::any_of(involved, [&](std::uint32_t i) { return touched[i]; }) || lies_below(move.to, move.from))
        continue;
      for (const std::uint32_t index : involved) touched[index] = true;
      make(move);
    }
  }

 private:
  struct Node {
    Aabb box;
    std::uint32_t first;  // It is 0 for a subtree that moves only as a whole.
    std::uint32_t height;
    std::uint32_t source;  // The index of such a subtree in the BVH.
  };

  static std::uint32_t sibling_of(std::uint32_t index) { return index % 2 == 1 ? index + 1 : index - 1; }

  /// Climbs from the node to the root, and searches the subtree beside each step by branch and bound.
  [[nodiscard]] Move best_move(std::uint32_t from, std::vector<Move>& stack) const {
    const Aabb box = nodes_[from].box;
    const float area = box.half_area();
    Move best{from};
    float saved = nodes_[parents_[from]].box.half_area();  // By taking the node out, up to this step.
    Aabb rest;
    for (std::uint32_t step = from; step != 0; step = parents_[step]) {
      for (stack.push_back({from, sibling_of(step), saved}); !stack.empty();) {
        const Move place = stack.back();
        stack.pop_back();
        if (!(place.gain - area > best.gain)) continue;
        const Node& node = nodes_[place.to];
        const float gain = place.gain - united(node.box, box).half_area();
        if (gain > best.gain && place.to != sibling_of(from)) best = {from, place.to, gain};
        if (node.first == 0) continue;
        stack.push_back({from, node.first, gain + node.box.half_area()});
        stack.push_back({from, node.first + 1, gain + node.box.half_area()});
      }
      rest.add(nodes_[sibling_of(step)].box);
      if (step != from) saved += nodes_[parents_[step]].box.half_area() - rest.half_area();
    }
    return best;
  }

  [[nodiscard]] bool lies_below(std::uint32_t index, std::uint32_t ancestor) const {
    while (index != 0 && index != ancestor) index = parents_[index];
    return index == ancestor;
  }

  /// The sibling takes its parent's place. That frees a place beside the subtree for the node that it joins.
  void make(const Move& move) {
    const std::uint32_t sibling = sibling_of(move.from);
    const std::uint32_t parent = parents_[move.from];
    nodes_[parent] = nodes_[sibling];
    nodes_[sibling] = nodes_[move.to];
    nodes_[move.to] = {{}, std::min(move.from, sibling), 0, 0};
    for (const std::uint32_t index : {parent, sibling, move.to}) adopt_children(index);
    refit_upward(move.to);
    if (parent != 0) refit_upward(parents_[parent]);
  }

  void adopt_children(std::uint32_t index) {
    if (nodes_[index].first != 0) parents_[nodes_[index].first] = parents_[nodes_[index].first + 1] = index;
  }

  void refit_upward(std::uint32_t index) {
    for (;; index = parents_[index]) {
      Node& node = nodes_[index];
      node.box = united(nodes_[node.first].box, nodes_[node.first + 1].box);
      node.height = 1 + std::max(nodes_[node.first].height, nodes_[node.first + 1].height);
      if (index == 0) return;
    }
  }

  std::vector<Node> nodes_;
  std::vector<std::uint32_t> places_;  // The index in the BVH that each of these nodes takes.
  std::vector<std::uint32_t> parents_{0};
};

}  // namespace

void reinsert_subtrees(BinaryBvh& bvh, std::uint32_t max_height) {
  const std::size_t size = bvh.nodes().size();
  TopOfBvh top(bvh, size / 128 + static_cast<std::size_t>(4 * std::sqrt(size)));
  double area = top.summed_area();
  for (int round = 0; round < max_rounds; ++round) {
    top.reinsert();
    const double before = std::exchange(area, top.summed_area());
    if (!(area < before * (1 - min_round_gain))) break;
  }
  if (top.height() <= max_height) top.write_to(bvh);
}

}  // namespace cutrace
