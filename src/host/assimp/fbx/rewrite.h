#pragma once

#include "host/assimp/fbx/deformers.h"

namespace cutrace {

/// Writes the part of a file that Assimp is to read: the nodes, and their meshes, with tags for the points of those
/// that deform. Names in a file need not be unique, so each node is named by its place in `nodes`. Assimp binds
/// materials to a mesh and FBX binds them to a node, so each material is an empty one, named by its place among its
/// node's.
std::string rewrite_fbx(const FbxDocument& document, std::span<const FbxNode> nodes, const FbxDeformers& deformers);

}  // namespace cutrace
