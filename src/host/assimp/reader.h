// Reads FBX and COLLADA with Assimp. Only a worker process may call it.
#pragma once

#include "host/assimp/deformer.h"
#include "host/import/assimp_import.h"
#include "host/system/message.h"

// NOLINTBEGIN(readability-identifier-naming): the names are Assimp's
struct aiNode;
struct aiScene;
// NOLINTEND(readability-identifier-naming)

namespace cutrace {

/// Stores the nodes, meshes, materials and animation of an FBX or COLLADA file in the import, in metres and with no
/// axis turned. The model's first object carries all others.
std::vector<TextureRequest> read_with_assimp(std::string_view bytes, Import& import);

/// Answers one request of the `assimp_service`.
void answer_assimp_request(const Message& request, const Descriptor& socket);

struct NodeContent {
  std::string name;
  glm::dmat4 matrix{1};
  glm::dmat4 mesh_matrix{1};          ///< It places the node's meshes in the node, and does not move its children.
  Vector visibility = glm::dvec3(1);  ///< The scale of its meshes, which is 0 while they are hidden.
  std::vector<int> materials;         ///< For each of its meshes, one of the import's materials, or -1 for the default.
  int number = -1;                    ///< What a deformer's joints call it.
  std::span<const Transform> motion;  ///< If it is animated, these replace the matrix.
  const Deformer* deformer = nullptr;  ///< If it has one, the positions of its meshes are tags.

  [[nodiscard]] bool hidden() const { return !visibility.animated() && visibility.at(0).x == 0; }
};

/// What differs between the two formats.
class AssimpFile {
 public:
  AssimpFile() = default;
  AssimpFile(const AssimpFile&) = delete;
  AssimpFile& operator=(const AssimpFile&) = delete;
  virtual ~AssimpFile() = default;

  /// Returns the file, rewritten so that Assimp reads it rightly.
  virtual std::string for_assimp() = 0;

  /// Sets the model's axes, and returns the matrix that takes Assimp's root to metres.
  virtual glm::dmat4 read_space() = 0;

  /// Stores the node's materials in the import, each once, and adds their textures to `requests`.
  virtual NodeContent read_node(const aiScene& scene, const aiNode& source) = 0;

  std::vector<TextureRequest> requests;
};

glm::dmat4 matrix_of(const aiNode& node);

/// Exporters disagree on which end of the scale is clear, so a material that is wholly so is taken for opaque.
/// If it is `masked`, a texture will take the place of the value.
void set_opacity(Material& material, double opacity, bool masked, Import& import);

}  // namespace cutrace
