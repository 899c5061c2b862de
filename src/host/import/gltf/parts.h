// The steps of reading a glTF file that have files of their own.
#pragma once

#include <array>
#include <glm/glm.hpp>
#include <map>
#include <optional>
#include <vector>

#include "host/import/geometry/skins.h"
#include "host/import/gltf/document.h"

namespace cutrace {

/// A glTF mesh in the shape that a node gives it.
struct GltfPose {
  int mesh = 0;
  std::vector<Number> weights;  ///< The weights of its morph targets.
  /// The mesh-to-model matrices of a skin that never moves, which is applied at once. Otherwise it is null.
  const std::vector<glm::dmat4>* still_joints = nullptr;
  std::vector<Joint> joints;  ///< Those of a skin that may move, as in FileSkin.
};

struct GltfMesh {
  Mesh mesh;
  int carrier = -1;  ///< What bind_skin returns, if the pose has `joints`.
};

/// Returns the number of triangles that a mesh's accessors claim, without reading them.
std::size_t count_triangles(const Gltf& gltf, int mesh);

/// Returns the number of vertices times that of the morph targets whose weights have keys, likewise.
std::size_t count_morph_offsets(const Gltf& gltf, const GltfPose& pose);

/// Joins the primitives. Materials keep the file's numbers, and those of read_gltf_materials() follow them.
GltfMesh read_gltf_mesh(const Gltf& gltf, const GltfPose& pose);

/// Lists the file's material variants in the model, and gives the primitives the materials of the one that is chosen.
void choose_gltf_variant(Gltf& gltf);

/// Stores the file's materials in the import's scene, with their textures, and after them the default for faces
/// without vertex colours and the one for faces with them.
void read_gltf_materials(const Gltf& gltf);

/// The numbers of the TEXCOORD sets that a material's meshes hold as their `uvs` and their `second_uvs`.
std::array<int, 2> gltf_uv_sets(const Gltf& gltf, int material);

struct NodeTracks {
  std::optional<Vector> scale;
  std::optional<Keyed<glm::dquat>> orientation;
  std::optional<Vector> translate;
  std::vector<Number> weights;
};

/// The tracks of each node that the chosen clips move. Sets the model's clips and its duration.
std::map<int, NodeTracks> read_gltf_animations(const Gltf& gltf);

/// Normalises a quaternion that is in glTF's order: x, y, z, w.
glm::dquat unit_rotation(const glm::dvec4& value);

}  // namespace cutrace
