// The node hierarchies of glTF, FBX and COLLADA.
#pragma once

#include <glm/glm.hpp>

#include "host/import/import.h"

namespace cutrace {

/// Adds a group with that matrix to the import's model, and returns its index. A shear takes two groups.
int add_matrix_node(const glm::dmat4& matrix, int parent, Import& import);

/// Gives a node its shape: in the group itself if that has none yet, or else in a new child.
void add_node_shape(int node, Shape shape, Model& model);

}  // namespace cutrace
