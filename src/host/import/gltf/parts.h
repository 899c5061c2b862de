// The steps of reading a glTF file that have files of their own.
#pragma once

#include <array>
#include <glm/glm.hpp>
#include <map>
#include <optional>
#include <vector>

#include "host/import/gltf/document.h"

namespace cutrace {

/// A glTF mesh in the shape that a node gives it.
struct GltfPose {
  int mesh = 0;
  std::vector<double> weights;            ///< The weights of its morph targets.
  const std::vector<glm::dmat4>* joints;  ///< Mesh-to-model matrices, or null without a skin.
};

/// Returns the number of triangles that a mesh's accessors claim, without reading them.
std::size_t count_triangles(const Gltf& gltf, int mesh);

/// Joins the primitives. Materials keep the file's numbers, and those of read_gltf_materials() follow them.
Mesh read_gltf_mesh(const Gltf& gltf, const GltfPose& pose);

/// Stores the file's materials in the import's scene, with their textures, and after them the default for faces
/// without vertex colours and the one for faces with them.
void read_gltf_materials(const Gltf& gltf);

/// The numbers of the TEXCOORD sets that a material's meshes hold as their `uvs` and their `second_uvs`.
std::array<int, 2> gltf_uv_sets(const Gltf& gltf, int material);

struct NodeTracks {
  std::optional<Vector> scale;
  std::optional<Keyed<glm::dquat>> orientation;
  std::optional<Vector> translate;
};

/// The tracks of each moving node. Animations play together, but not one that moves what an earlier one does.
/// The nodes marked `held` keep their default pose. Sets the model's duration.
std::map<int, NodeTracks> read_gltf_animations(const Gltf& gltf, const std::vector<bool>& held);

/// Normalises a quaternion that is in glTF's order: x, y, z, w.
glm::dquat unit_rotation(const glm::dvec4& value);

}  // namespace cutrace
