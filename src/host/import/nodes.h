// The node hierarchies of glTF, FBX and COLLADA.
#pragma once

#include <glm/glm.hpp>
#include <span>
#include <vector>

#include "host/import/import.h"

namespace cutrace {

/// Returns one transform, or for a shear two, of which the first is the outer. The matrix is finite and affine.
std::vector<Transform> split_matrix(const glm::dmat4& matrix);

/// The same for the matrix of a model's node, which may not be finite. Throws Error.
std::vector<Transform> split_matrix(const glm::dmat4& matrix, const Import& import);

/// Adds a group for each transform, each under the one before it, and returns the index of the last.
int add_nodes(std::span<const Transform> transforms, int parent, Model& model);

/// Adds a group with that matrix to the import's model, and returns its index. A shear takes two groups.
int add_matrix_node(const glm::dmat4& matrix, int parent, Import& import);

/// Gives a node its shape: in the group itself if that has none yet, or else in a new child.
void add_node_shape(int node, Shape shape, Model& model);

}  // namespace cutrace
