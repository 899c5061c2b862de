#include "host/import/assimp/assimp_scene.h"

#include <assimp/config.h>

#include <assimp/IOSystem.hpp>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <map>

#include "host/import/formats.h"
#include "host/import/geometry/polygons.h"
#include "host/import/geometry/vertices.h"
#include "host/import/nodes.h"
#include "host/import/srgb.h"
#include "host/import/words.h"
#include "host/system/limits.h"

namespace cutrace {
namespace {

class NoFiles : public Assimp::IOSystem {
 public:
  bool Exists(const char* /*file*/) const override { return false; }
  [[nodiscard]] char getOsSeparator() const override { return '/'; }
  Assimp::IOStream* Open(const char* /*file*/, const char* /*mode*/) override { return nullptr; }
  void Close(Assimp::IOStream* /*stream*/) override {}
};

template <class T, class Source>
std::vector<T> copied(const Source* values, std::size_t count) {
  std::vector<T> copy(values != nullptr ? count : 0);
  for (std::size_t i = 0; i < copy.size(); ++i) {
    for (int k = 0; k < T::length(); ++k) copy[i][k] = reinterpret_cast<const ai_real*>(values + i)[k];
  }
  return copy;
}

class AssimpTree {
 public:
  AssimpTree(const aiScene& scene, Import& import) : scene_(scene), import_(import) {}

  void place(const aiNode& node, int parent) {
    const glm::dmat4 matrix = glm::transpose(glm::make_mat4(&node.mTransformation.a1));
    const int object = add_matrix_node(matrix, parent, import_);
    if (node.mNumMeshes > 0) {
      // Assimp parts a mesh by its materials, and coincident faces are found only within one.
      const auto [entry, is_new] = meshes_.try_emplace({node.mMeshes, node.mMeshes + node.mNumMeshes});
      if (is_new) entry->second = append(import_.scene.meshes, joined(entry->first, node.mName.C_Str()));
      add_node_shape(object, MeshInstance{entry->second}, import_.model);
    }
    for (const aiNode* child : std::span(node.mChildren, node.mNumChildren)) place(*child, object);
  }

 private:
  Mesh joined(const std::vector<unsigned>& parts, std::string name) {
    Mesh whole{.name = std::move(name)};
    for (const unsigned index : parts) {
      if (index >= scene_.mNumMeshes) import_.refuse("mesh {} is out of range: there are {}", index, scene_.mNumMeshes);
      const aiMesh& source = *scene_.mMeshes[index];
      Mesh part = vertices_of(source);
      check_faces(source, import_);
      add_faces(source, part);
      check_triangle_count(triangles_ += part.triangles.size(), import_);
      // Their alpha is a mask for some game's shader far more often than an opacity.
      for (glm::vec4& color : part.colors) color = linear_from_srgb({glm::vec3(color), 1});
      const bool named = source.mMaterialIndex < scene_.mNumMaterials &&
                         scene_.mMaterials[source.mMaterialIndex]->GetName() != aiString(AI_DEFAULT_MATERIAL_NAME);
      const unsigned material = named ? source.mMaterialIndex : scene_.mNumMaterials + (part.colors.empty() ? 0 : 1);
      part.materials.assign(part.triangles.size(), static_cast<std::int32_t>(material));
      join_meshes(whole, std::move(part));
    }
    if (import_.options.materials) prefer_textures_to_colors(whole, import_.scene.materials);
    return whole;
  }

  const aiScene& scene_;
  Import& import_;
  std::map<std::vector<unsigned>, int> meshes_;
  std::size_t triangles_ = 0;
};

}  // namespace

AssimpScene::AssimpScene(std::string_view bytes, const char* extension, const Import& import) {
  importer_.SetIOHandler(new NoFiles);  // The importer deletes it.
  importer_.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  importer_.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, true);
  importer_.SetPropertyBool("AI_CONFIG_IMPORT_FBX_IGNORE_UP_DIRECTION", true);  // Older versions never turn.
  importer_.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, false);
  importer_.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_WEIGHTS, false);
  importer_.SetPropertyBool(AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, false);
  if (importer_.ReadFileFromMemory(bytes.data(), bytes.size(), 0, extension) == nullptr) {
    import.refuse("cannot be read: {}", printable(importer_.GetErrorString()));
  }
  if (importer_.GetScene()->mNumMeshes == 0) import.refuse("the file has no faces");
}

Mesh vertices_of(const aiMesh& source) {
  return {.positions = copied<glm::vec3>(source.mVertices, source.mNumVertices),
          .normals = copied<glm::vec3>(source.mNormals, source.mNumVertices),
          .uvs = copied<glm::vec2>(source.mTextureCoords[0], source.mNumVertices),
          .second_uvs = copied<glm::vec2>(source.mTextureCoords[1], source.mNumVertices),
          .colors = copied<glm::vec4>(source.mColors[0], source.mNumVertices)};
}

void check_faces(const aiMesh& source, const Import& import) {
  if (source.mNumFaces > 0 && (source.mFaces == nullptr || source.mVertices == nullptr))
    import.refuse("a mesh lacks its faces or its vertices");
  for (unsigned i = 0; i < source.mNumFaces; ++i) {
    const std::span corners(source.mFaces[i].mIndices, source.mFaces[i].mNumIndices);
    if (corners.size() > limits::polygon_corners) {
      import.refuse("face {} has {} corners, past the limit of {}", i, corners.size(), limits::polygon_corners);
    }
    for (const unsigned corner : corners) {
      if (corner >= source.mNumVertices)
        import.refuse("face {}: vertex {} is out of range: there are {}", i, corner, source.mNumVertices);
    }
  }
}

void add_faces(const aiMesh& source, Mesh& mesh) {
  std::vector<Polygon> polygons;
  mesh.triangles.reserve(source.mNumFaces);
  for (const aiFace& face : std::span(source.mFaces, source.mNumFaces)) {
    const unsigned* corners = face.mIndices;
    if (face.mNumIndices > 3) polygons.push_back({static_cast<std::uint32_t>(mesh.triangles.size()), face.mNumIndices});
    for (unsigned k = 2; k < face.mNumIndices; ++k) mesh.triangles.emplace_back(corners[0], corners[k - 1], corners[k]);
  }
  recut_polygons(mesh, polygons);
}

void read_assimp_tree(const aiScene& scene, double metres_per_unit, Import& import) {
  if (import.options.materials) read_assimp_materials(scene, import);
  const int root = add_matrix_node(glm::scale(glm::dmat4(1), glm::dvec3(metres_per_unit)), -1, import);
  if (scene.mRootNode != nullptr) AssimpTree(scene, import).place(*scene.mRootNode, root);
}

}  // namespace cutrace
