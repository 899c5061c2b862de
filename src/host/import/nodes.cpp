#include "host/import/nodes.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "host/import/words.h"
#include "host/system/limits.h"

namespace cutrace {
namespace {

class LinkChecker {
 public:
  LinkChecker(const std::vector<NodeLinks>& nodes, const Import& import)
      : nodes_(nodes), import_(import), subtrees_(nodes.size()) {}

  /// The number of nodes that one copy of this node places.
  std::size_t measure(std::size_t node, std::size_t depth) {
    Subtree& subtree = subtrees_[node];
    if (subtree.open) import_.refuse("the node {} is its own ancestor", printable(nodes_[node].name));
    if (subtree.size == 0 && depth <= limits::nesting) {
      subtree = {.size = 1, .open = true};
      for (const std::size_t child : nodes_[node].children) {
        subtree.size += measure(child, depth + 1);
        subtree.height = std::max(subtree.height, subtrees_[child].height + 1);
        check_size(subtree.size);
      }
      subtree.open = false;
    }
    if (depth + subtree.height > limits::nesting) {
      import_.refuse("at the node {}, nodes nest deeper than the limit of {}", printable(nodes_[node].name),
                     limits::nesting);
    }
    return subtree.size;
  }

  void check_size(std::size_t size) const {
    if (size > nodes_.size() + limits::repeated_nodes) {
      import_.refuse("shared nodes make more copies than the limit of {}", limits::repeated_nodes);
    }
  }

 private:
  struct Subtree {
    std::size_t size = 0;
    std::size_t height = 0;
    bool open = false;
  };

  const std::vector<NodeLinks>& nodes_;
  const Import& import_;
  std::vector<Subtree> subtrees_;
};

/// One-sided Jacobi: turns the columns until they are at right angles. Returns V, where `columns` has become M V.
glm::dmat3 make_orthogonal(glm::dmat3& columns) {
  constexpr double rounding_of_floats = 1e-6;
  glm::dmat3 turns(1);
  for (int step = 0; step < 30; ++step) {
    const int i = step % 3;
    const int j = (step + 1) % 3;
    const double a = glm::dot(columns[i], columns[i]);
    const double b = glm::dot(columns[j], columns[j]);
    const double overlap = glm::dot(columns[i], columns[j]);
    if (std::abs(overlap) <= rounding_of_floats * std::sqrt(a * b)) continue;
    const double angle = std::atan(2 * overlap / (a - b)) / 2;
    glm::dmat3 turn(1);
    turn[i][i] = turn[j][j] = std::cos(angle);
    turn[i][j] = std::sin(angle);
    turn[j][i] = -turn[i][j];
    columns = columns * turn;
    turns = turns * turn;
  }
  return turns;
}

/// The rotation whose axes lie along the columns, which are at right angles and may be zero.
glm::dmat3 axes_along(const glm::dmat3& columns) {
  std::array<int, 3> order{0, 1, 2};
  std::ranges::sort(order, std::greater{}, [&](int i) { return glm::length(columns[i]); });
  const auto [first, second, third] = order;
  glm::dmat3 axes(1);
  if (glm::length(columns[first]) == 0) return axes;
  axes[first] = glm::normalize(columns[first]);
  const glm::dvec3 spare = std::abs(axes[first].x) < 0.5 ? glm::dvec3(1, 0, 0) : glm::dvec3(0, 1, 0);
  const bool lost = glm::length(columns[second]) <= 1e-14 * glm::length(columns[first]);
  const glm::dvec3 toward = lost ? spare : glm::normalize(columns[second]);
  axes[second] = glm::normalize(toward - glm::dot(toward, axes[first]) * axes[first]);
  axes[third] = glm::cross(axes[(third + 1) % 3], axes[(third + 2) % 3]);
  return axes;
}

}  // namespace

void check_node_links(const std::vector<NodeLinks>& nodes, const Import& import) {
  std::vector<bool> has_parent(nodes.size());
  for (const NodeLinks& node : nodes) {
    for (const std::size_t child : node.children) has_parent[child] = true;
  }
  LinkChecker checker(nodes, import);
  std::size_t placed = 0;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const std::size_t size = checker.measure(i, 1);
    if (!has_parent[i]) checker.check_size(placed += size);
  }
}

int add_matrix_node(const glm::dmat4& matrix, int parent, Import& import) {
  for (int i = 0; i < 4; ++i) {
    if (!(glm::length(matrix[i]) < 1e30)) import.refuse("a node's transform is not finite, or is beyond 1e30");
  }
  glm::dmat3 columns(matrix);
  const glm::dmat3 turns = make_orthogonal(columns);
  const glm::dmat3 axes = axes_along(columns);
  const glm::dmat3 scales = glm::transpose(axes) * columns;
  std::vector<Object>& objects = import.model.objects;
  const int node = append(objects, {.transform = {.scale = glm::dvec3(scales[0][0], scales[1][1], scales[2][2]),
                                                  .orientation = glm::quat_cast(axes),
                                                  .translate = glm::dvec3(matrix[3])},
                                    .parent = parent});
  if (turns == glm::dmat3(1)) return node;
  return append(objects, {.transform = {.orientation = glm::quat_cast(glm::transpose(turns))}, .parent = node});
}

void add_node_shape(int node, Shape shape, Model& model) {
  if (std::holds_alternative<Group>(model.objects[node].shape)) {
    model.objects[node].shape = std::move(shape);
  } else {
    model.objects.push_back({.shape = std::move(shape), .parent = node});
  }
}

}  // namespace cutrace
