#pragma once

#include <assimp/scene.h>

#include <assimp/Importer.hpp>
#include <string_view>

#include "host/import/import.h"

namespace cutrace {

/// What Assimp reads from the bytes, with no axis turned and no polygon cut. It is given no other file to read.
/// It trusts every count and recurses without limit, so the caller checks the bytes first.
class AssimpScene {
 public:
  /// `extension` names the format. Throws Error.
  AssimpScene(std::string_view bytes, const char* extension, const Import& import);

  const aiScene* operator->() const { return importer_.GetScene(); }
  const aiScene& operator*() const { return *importer_.GetScene(); }

 private:
  Assimp::Importer importer_;
};

/// Only the vertex attributes, with colours as they are stored.
Mesh vertices_of(const aiMesh& source);

/// Throws Error for an index out of range.
void check_faces(const aiMesh& source, const Import& import);

/// Gives the mesh, which has its positions, the source's faces as triangles, in their order.
void add_faces(const aiMesh& source, Mesh& mesh);

/// Stores the scene's nodes, meshes and materials in the import, scaled to metres.
void read_assimp_tree(const aiScene& scene, double metres_per_unit, Import& import);

/// Stores the scene's materials, and after them the two defaults: without vertex colours, and with them.
void read_assimp_materials(const aiScene& scene, Import& import);

}  // namespace cutrace
