// FBX. Assimp reads the meshes. It loses or mistakes much of the nodes, materials and animation, so those are read
// here.
#pragma once

#include "host/assimp/fbx/deformers.h"
#include "host/assimp/fbx/textures.h"
#include "host/assimp/reader.h"

namespace cutrace {

class FbxFile : public AssimpFile {
 public:
  /// The bytes must outlive this. Throws Error.
  FbxFile(std::string_view bytes, Import& import);

  std::string for_assimp() override;
  glm::dmat4 read_space() override;
  NodeContent read_node(const aiScene& scene, const aiNode& source) override;

  FbxDocument document;
  std::vector<FbxNode> nodes;  ///< Assimp's nodes are named by their places in this list.

 private:
  int read_material(const FbxObject& source, std::string_view second_uv_set);

  Import& import_;
  FbxAnimation animation_;
  std::vector<NodeMotion> motions_;
  std::vector<Vector> visibilities_;
  FbxDeformers deformers_;
  FbxTextures textures_;
  std::map<const FbxObject*, int> materials_;
};

}  // namespace cutrace
