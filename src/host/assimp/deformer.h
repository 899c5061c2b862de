// The skins and morphs of FBX and COLLADA. Both files bind them to a mesh's points, but Assimp gives each corner of a
// face a vertex of its own, and forgets its point. So Assimp is shown tags in place of the points of a mesh that
// deforms.
#pragma once

#include <span>
#include <vector>

#include "host/import/geometry/skins.h"

namespace cutrace {

/// A node of the file, which is known by its place in a list of these.
struct NodeMotion {
  int parent = -1;
  glm::dmat4 matrix{1};               ///< As the file stores it.
  std::vector<Transform> transforms;  ///< If it is animated, these replace the matrix. The first is the outermost.
};

/// The vertices that the targets and the weights name are points, and a joint's `bone` is a node of the file.
struct Deformer {
  std::vector<glm::dvec3> points;
  std::vector<MorphTarget> targets;
  FileSkin skin;
};

/// Groups numbers in threes.
std::vector<glm::dvec3> as_points(std::span<const double> numbers);

/// The coordinates that Assimp is shown for so many points.
std::vector<double> point_tags(std::size_t count);

/// Puts the deformer's points in place of the tags among a mesh's positions, and returns each vertex's point.
std::vector<std::uint32_t> replace_tags(const Deformer& deformer, Mesh& mesh, const Import& import);

/// Whether the skin ever takes a node's mesh away from where it would be without it.
bool skin_matters(const FileSkin& skin, int node, std::span<const NodeMotion> nodes,
                  std::span<const glm::dvec3> points);

/// Gives the mesh the deformer's targets. Files seldom hold their normals, so those are found from the faces.
void add_morph_targets(const Deformer& deformer, std::span<const std::uint32_t> point_of, Mesh& mesh);

/// Returns the weights of the mesh's vertices.
std::vector<VertexWeight> vertex_weights(const Deformer& deformer, std::span<const std::uint32_t> point_of);

}  // namespace cutrace
