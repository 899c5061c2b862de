// The node trees of glTF, FBX and COLLADA.
#pragma once

#include <glm/glm.hpp>
#include <string>
#include <vector>

#include "host/import/import.h"

namespace cutrace {

struct NodeLinks {
  std::string name;
  std::vector<std::size_t> children;
};

/// Refuses a cycle, deep nesting, and shared nodes that multiply past the limit, so that the tree is safe to walk.
void check_node_links(const std::vector<NodeLinks>& nodes, const Import& import);

/// Adds a group with that matrix to the import's model, and returns its index. A shear takes two groups.
int add_matrix_node(const glm::dmat4& matrix, int parent, Import& import);

/// Gives a node its shape: in the group itself if that has none yet, or else in a new child.
void add_node_shape(int node, Shape shape, Model& model);

}  // namespace cutrace
