// The tree of an FBX file's nodes, and their transforms. Assimp gets pivots, offsets and the inheritance of scale
// wrong.
#pragma once

#include <functional>

#include "host/assimp/fbx/document.h"

namespace cutrace {

struct FbxNode {
  const FbxObject* model = nullptr;
  int parent = -1;            ///< An earlier node; -1 for the root, which is the first.
  bool switched_off = false;  ///< Its meshes are never drawn, whatever its property Visibility says.
  bool inherits_visibility = false;
};

/// Lists the nodes, each after its parent. Throws Error if they nest too deep.
std::vector<FbxNode> fbx_nodes(const FbxDocument& document, const Import& import);

/// These two convert between a node's three angles, which apply in its own order, and their matrix.
glm::dmat4 fbx_rotation(const FbxObject& model, const glm::dvec3& degrees);
glm::dvec3 fbx_angles(const FbxObject& model, const glm::dmat4& matrix);

/// Gives the value of a node's property, whose value in the file is `stored`. An animation gives another.
using FbxAnimatedValue =
    std::function<glm::dvec3(const FbxObject& model, std::string_view property, const glm::dvec3& stored)>;

/// A node's transform, from its own space to its parent's. It scales, rotates, undoes its parent's scale and
/// translates.
struct FbxTransform {
  glm::dvec3 scale{1};      ///< It is along the node's own axes.
  glm::dvec3 inherited{1};  ///< The part of the scale that the node took from above.
  glm::dmat4 rotate{1};
  glm::dvec3 undone{1};
  glm::dvec3 translate{0};

  [[nodiscard]] glm::dmat4 matrix() const;
};

/// Of the parent, only the two scales count. Without `animated`, the values are those of the file.
FbxTransform fbx_transform(const FbxObject& model, const FbxTransform& parent, const FbxAnimatedValue& animated = {});

/// Returns each node's matrix as the file stores it.
std::vector<glm::dmat4> fbx_matrices(std::span<const FbxNode> nodes);

/// The geometric transform, which places a node's own meshes but not its children.
glm::dmat4 fbx_geometry_matrix(const FbxObject& model);

/// Sets the model's up and front axes. Returns the matrix that makes the file's space right-handed and in metres.
glm::dmat4 read_fbx_space(const FbxDocument& document, Model& model);

}  // namespace cutrace
