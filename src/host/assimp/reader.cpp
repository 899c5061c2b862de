#include "host/assimp/reader.h"

#include <assimp/config.h>
#include <assimp/scene.h>
#include <malloc.h>
#include <tbb/global_control.h>

#include <algorithm>
#include <assimp/IOSystem.hpp>
#include <assimp/Importer.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <map>
#include <memory>

#include "host/assimp/collada/collada.h"
#include "host/assimp/fbx/fbx.h"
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

/// Copies and triangulates a mesh. Its colours stay as the file stores them. With a deformer, the point of each vertex
/// is added to `point_of`.
Mesh read_assimp_mesh(const aiMesh& source, const Deformer* deformer, std::vector<std::uint32_t>& point_of,
                      Import& import) {
  if ((source.mPrimitiveTypes & aiPrimitiveType_POINT) != 0) import.leave_out("points");
  if ((source.mPrimitiveTypes & aiPrimitiveType_LINE) != 0) import.leave_out("lines");
  Mesh mesh{.positions = copied<glm::vec3>(source.mVertices, source.mNumVertices),
            .normals = copied<glm::vec3>(source.mNormals, source.mNumVertices),
            .uvs = copied<glm::vec2>(source.mTextureCoords[0], source.mNumVertices),
            .second_uvs = copied<glm::vec2>(source.mTextureCoords[1], source.mNumVertices),
            .colors = copied<glm::vec4>(source.mColors[0], source.mNumVertices)};
  if (deformer != nullptr) std::ranges::copy(replace_tags(*deformer, mesh, import), std::back_inserter(point_of));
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
  AssimpTree(const aiScene& scene, AssimpFile& file, Import& import)
      : scene_(scene),
        file_(file),
        import_(import),
        grey_(append(import.scene.materials, default_material(false))),
        white_(append(import.scene.materials, default_material(true))) {}

  void place_all() {
    const int root = add_matrix_node(file_.read_space(), -1, import_);
    if (scene_.mRootNode != nullptr) place(*scene_.mRootNode, root, 0);
    for (const auto& [parts, content] : skinned_) place_skinned(parts, content);
    if (any_hidden_ && import_.scene.meshes.empty()) import_.refuse("all of its meshes are hidden");
  }

 private:
  void place(const aiNode& node, int parent, std::size_t depth) {
    if (depth > limits::nesting) import_.refuse("nodes nest deeper than the limit of {}", limits::nesting);
    const std::vector<unsigned> parts(node.mMeshes, node.mMeshes + node.mNumMeshes);
    for (const unsigned index : parts) {
      if (index >= scene_.mNumMeshes) import_.refuse("mesh {} is out of range: there are {}", index, scene_.mNumMeshes);
    }
    const NodeContent content = file_.read_node(scene_, node);
    const int object = content.motion.empty() ? add_matrix_node(content.matrix, parent, import_)
                                              : add_nodes(content.motion, parent, import_.model);
    objects_.try_emplace(content.number, object);
    any_hidden_ |= !parts.empty() && content.hidden();
    const bool shown = !parts.empty() && !content.hidden();
    if (shown && content.deformer != nullptr && !content.deformer->skin.joints.empty()) {
      skinned_.emplace_back(parts, content);
    } else if (shown) {
      // Assimp splits a mesh by its materials, but coincident faces are found only within one mesh.
      const auto [entry, is_new] = meshes_.try_emplace({parts, content.materials});
      if (is_new) entry->second = append(import_.scene.meshes, joined(parts, content).first);
      const bool offset = content.mesh_matrix != glm::dmat4(1);
      const int holder = offset ? add_matrix_node(content.mesh_matrix, object, import_) : object;
      add_node_shape(with_visibility(content, holder), MeshInstance{entry->second}, import_.model);
    }
    for (const aiNode* child : std::span(node.mChildren, node.mNumChildren)) place(*child, object, depth + 1);
  }

  /// Returns the object that is to carry a node's mesh: `parent`, or a new child of that if the mesh comes and goes.
  int with_visibility(const NodeContent& content, int parent) {
    if (!content.visibility.animated()) return parent;
    return append(import_.model.objects, {.transform = {.scale = content.visibility}, .parent = parent});
  }

  /// A skinned mesh waits until all nodes have their objects, since its joints alone place it. Its own node is one more
  /// joint, which carries the vertices that have no weight.
  void place_skinned(const std::vector<unsigned>& parts, const NodeContent& content) {
    auto [mesh, point_of] = joined(parts, content);
    FileSkin skin{content.deformer->skin.joints, vertex_weights(*content.deformer, point_of)};
    skin.default_joint = append(skin.joints, {content.number});
    for (Joint& joint : skin.joints) {
      if (!objects_.contains(joint.bone)) joint = {content.number};
      joint = {objects_.at(joint.bone), joint.inverse_bind * content.mesh_matrix};
    }
    const int carrier = bind_skin(std::move(skin), mesh, import_);
    const MeshInstance instance{append(import_.scene.meshes, std::move(mesh))};
    import_.model.objects.push_back({.shape = instance, .parent = with_visibility(content, carrier)});
  }

  /// Returns the mesh with its morph targets, and if it has a deformer, the point of each vertex.
  std::pair<Mesh, std::vector<std::uint32_t>> joined(const std::vector<unsigned>& parts, const NodeContent& content) {
    Mesh whole{.name = content.name};
    std::vector<std::uint32_t> point_of;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      Mesh part = read_assimp_mesh(*scene_.mMeshes[parts[i]], content.deformer, point_of, import_);
      check_triangle_count(triangles_ += part.triangles.size(), import_);
      // A vertex's alpha is a mask for some game's shader far more often than an opacity.
      for (glm::vec4& color : part.colors) color = linear_from_srgb({glm::vec3(color), 1});
      const int material = content.materials[i];
      // A set of colours that was made and never painted is black, and would blacken the material.
      const auto is_black = [](const glm::vec4& color) { return glm::vec3(color) == glm::vec3(0); };
      if (material >= 0 && std::ranges::all_of(part.colors, is_black)) part.colors.clear();
      part.materials.assign(part.triangles.size(), material >= 0 ? material : part.colors.empty() ? grey_ : white_);
      join_meshes(whole, std::move(part));
      if (content.deformer != nullptr) point_of.resize(whole.positions.size());  // A part with no faces is left out.
    }
    if (content.deformer != nullptr) {
      check_morph_offsets(morph_offsets_ += point_of.size() * content.deformer->targets.size(), import_);
      add_morph_targets(*content.deformer, point_of, whole);
    }
    return {std::move(whole), std::move(point_of)};
  }

  const aiScene& scene_;
  AssimpFile& file_;
  Import& import_;
  int grey_;   ///< The default material.
  int white_;  ///< The default material under vertex colours.
  std::map<std::pair<std::vector<unsigned>, std::vector<int>>, int> meshes_;  ///< The key: parts and their materials.
  std::map<int, int> objects_;  ///< The first object of each of the file's nodes.
  std::vector<std::pair<std::vector<unsigned>, NodeContent>> skinned_;
  std::size_t triangles_ = 0;
  std::size_t morph_offsets_ = 0;
  bool any_hidden_ = false;
};

}  // namespace

glm::dmat4 matrix_of(const aiNode& node) { return glm::transpose(glm::make_mat4(&node.mTransformation.a1)); }

void set_opacity(Material& material, double opacity, bool masked, Import& import) {
  if (opacity > 0) {
    material.opacity = opacity;
  } else if (!masked) {
    import.warn("the material '{}' is wholly transparent, which is taken for opaque", printable(material.name));
  }
}

std::vector<TextureRequest> read_with_assimp(std::string_view bytes, Import& import) {
  const bool fbx = is_fbx_file(import.file);
  std::unique_ptr<AssimpFile> file;
  if (fbx) file = std::make_unique<FbxFile>(bytes, import);
  if (!fbx) file = std::make_unique<ColladaFile>(bytes, import);
  const std::string prepared = file->for_assimp();
  Assimp::Importer importer;
  importer.SetIOHandler(new NoFiles);  // The importer deletes it.
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, true);
  importer.SetPropertyBool("AI_CONFIG_IMPORT_FBX_IGNORE_UP_DIRECTION", true);  // Older versions never turn.
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, false);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_WEIGHTS, false);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, false);  // Each FBX node is then one of Assimp's.
  const aiScene* scene = importer.ReadFileFromMemory(prepared.data(), prepared.size(), 0, fbx ? "fbx" : "dae");
  if (scene == nullptr) import.refuse("cannot be read: {}", printable(importer.GetErrorString()));
  AssimpTree(*scene, *file, import).place_all();
  return std::move(file->requests);
}

void answer_assimp_request(const Message& request, const Descriptor& socket) {
  // The model is copied several times, and most of that time would go to fresh pages. These make malloc use freed ones.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  Import import;
  int threads = 1;
  Serializer::unpack(request.text(0), import.file, import.options, threads);
  const tbb::global_control thread_limit(tbb::global_control::max_allowed_parallelism, threads);
  const std::vector<TextureRequest> textures = read_with_assimp(request.text(1), import);
  Message::send(socket, {bytes_of(Serializer::pack(import.scene, import.model, import.left_out, textures))});
}

}  // namespace cutrace
