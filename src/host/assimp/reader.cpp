#include "host/assimp/reader.h"

#include <assimp/config.h>
#include <assimp/scene.h>
#include <malloc.h>
#include <tbb/global_control.h>

#include <assimp/IOSystem.hpp>
#include <assimp/Importer.hpp>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <map>

#include "host/import/formats.h"
#include "host/import/geometry/polygons.h"
#include "host/import/geometry/vertices.h"
#include "host/import/image_file.h"
#include "host/import/nodes.h"
#include "host/import/words.h"
#include "host/system/limits.h"
#include "host/system/read_file.h"

namespace cutrace {
namespace {

/// Keeps Assimp from reading any file but the one that it is given.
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

/// Copies and triangulates a mesh. Its colours stay as the file stores them.
Mesh read_assimp_mesh(const aiMesh& source, const Import& import) {
  Mesh mesh{.positions = copied<glm::vec3>(source.mVertices, source.mNumVertices),
            .normals = copied<glm::vec3>(source.mNormals, source.mNumVertices),
            .uvs = copied<glm::vec2>(source.mTextureCoords[0], source.mNumVertices),
            .second_uvs = copied<glm::vec2>(source.mTextureCoords[1], source.mNumVertices),
            .colors = copied<glm::vec4>(source.mColors[0], source.mNumVertices)};
  Faces faces;
  faces.corners.reserve(source.mNumVertices);
  faces.sizes.reserve(source.mNumFaces);
  for (const aiFace& face : std::span(source.mFaces, source.mNumFaces)) {
    for (const unsigned corner : std::span(face.mIndices, face.mNumIndices)) {
      if (corner >= mesh.positions.size()) {
        import.refuse("face {}: vertex {} is out of range: there are {}", faces.sizes.size(), corner,
                      mesh.positions.size());
      }
      faces.corners.push_back(corner);
    }
    faces.sizes.push_back(face.mNumIndices);
  }
  triangulate(faces, mesh, import);
  return mesh;
}

/// Turns Assimp's nodes into the model's objects.
class AssimpTree {
 public:
  AssimpTree(const aiScene& scene, Import& import) : scene_(scene), import_(import) {}

  void place(const aiNode& node, int parent, std::size_t depth) {
    if (depth > limits::nesting) import_.refuse("nodes nest deeper than the limit of {}", limits::nesting);
    const glm::dmat4 matrix = glm::transpose(glm::make_mat4(&node.mTransformation.a1));
    const int object = add_matrix_node(matrix, parent, import_);
    if (node.mNumMeshes > 0) {
      // Assimp splits a mesh by its materials, but coincident faces are found only within one mesh.
      const auto [entry, is_new] = meshes_.try_emplace({node.mMeshes, node.mMeshes + node.mNumMeshes});
      if (is_new) entry->second = append(import_.scene.meshes, joined(entry->first, node.mName.C_Str()));
      add_node_shape(object, MeshInstance{entry->second}, import_.model);
    }
    for (const aiNode* child : std::span(node.mChildren, node.mNumChildren)) place(*child, object, depth + 1);
  }

 private:
  Mesh joined(const std::vector<unsigned>& parts, std::string name) {
    Mesh whole{.name = std::move(name)};
    for (const unsigned index : parts) {
      if (index >= scene_.mNumMeshes) import_.refuse("mesh {} is out of range: there are {}", index, scene_.mNumMeshes);
      const aiMesh& source = *scene_.mMeshes[index];
      Mesh part = read_assimp_mesh(source, import_);
      check_triangle_count(triangles_ += part.triangles.size(), import_);
      // A vertex's alpha is a mask for some game's shader far more often than an opacity.
      for (glm::vec4& color : part.colors) color = linear_from_srgb({glm::vec3(color), 1});
      const bool named = source.mMaterialIndex < scene_.mNumMaterials &&
                         scene_.mMaterials[source.mMaterialIndex]->GetName() != aiString(AI_DEFAULT_MATERIAL_NAME);
      const unsigned material = named ? source.mMaterialIndex : scene_.mNumMaterials + (part.colors.empty() ? 0 : 1);
      part.materials.assign(part.triangles.size(), static_cast<std::int32_t>(material));
      join_meshes(whole, std::move(part));
    }
    return whole;
  }

  const aiScene& scene_;
  Import& import_;
  std::map<std::vector<unsigned>, int> meshes_;
  std::size_t triangles_ = 0;
};

}  // namespace

std::vector<TextureRequest> read_with_assimp(std::string_view bytes, Import& import) {
  const bool fbx = lower_case(import.file.extension().string()) == ".fbx";
  const std::string prepared = fbx ? prepare_fbx(bytes, import) : prepare_collada(bytes, import);
  Assimp::Importer importer;
  importer.SetIOHandler(new NoFiles);  // The importer deletes it.
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, true);
  importer.SetPropertyBool("AI_CONFIG_IMPORT_FBX_IGNORE_UP_DIRECTION", true);  // Older versions never turn.
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, false);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_WEIGHTS, false);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, false);
  const aiScene* scene = importer.ReadFileFromMemory(prepared.data(), prepared.size(), 0, fbx ? "fbx" : "dae");
  if (scene == nullptr) import.refuse("cannot be read: {}", printable(importer.GetErrorString()));
  if (scene->mNumMeshes == 0) import.refuse("the file has no faces");

  const double metres = fbx ? read_fbx_settings(*scene, import.model) : 1;  // Assimp has applied COLLADA's unit.
  const int root = add_matrix_node(glm::scale(glm::dmat4(1), glm::dvec3(metres)), -1, import);
  if (scene->mRootNode != nullptr) AssimpTree(*scene, import).place(*scene->mRootNode, root, 0);
  return import.options.materials ? read_assimp_materials(*scene, import) : std::vector<TextureRequest>();
}

void answer_assimp_request(const Message& request, const Descriptor& socket) {
  // The model is copied several times, and most of that time would go to fresh pages. These make malloc use freed ones.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  Import import;
  int threads = 1;
  Serializer::unpack(request.text(0), import.file, import.options.materials, threads);
  const tbb::global_control thread_limit(tbb::global_control::max_allowed_parallelism, threads);
  const std::vector<TextureRequest> textures = read_with_assimp(request.text(1), import);
  Message::send(socket, {bytes_of(Serializer::pack(import.scene, import.model.objects, import.model.up, textures))});
}

}  // namespace cutrace
