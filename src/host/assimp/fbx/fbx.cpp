#include "host/assimp/fbx/fbx.h"

#include <assimp/scene.h>

#include <charconv>

#include "host/assimp/fbx/rewrite.h"
#include "host/assimp/fbx/shaders.h"
#include "host/import/words.h"

namespace cutrace {
namespace {

/// Reads a name that rewrite_fbx gave. Any other name, such as that of Assimp's root or default material, gives 0.
std::size_t number_in(const aiString& name) {
  std::size_t number = 0;
  std::from_chars(name.data, name.data + name.length, number);
  return number;
}

/// Whether two matrices differ by no more than Assimp's arithmetic in floats explains.
bool is_rounding_of(const glm::dmat4& rounded, const glm::dmat4& exact) {
  constexpr double least_offset = 4e-4;  // Assimp leaves out a smaller translation, and a scale that is as near to 1.
  for (int column = 0; column < 4; ++column) {
    const double size = glm::length(exact[column]);
    if (!(glm::distance(rounded[column], exact[column]) <=
          (column < 3 ? least_offset * size : least_offset + 1e-5 * size)))
      return false;
  }
  return true;
}

std::string_view second_uv_set(const FbxObject& model) {
  for (const FbxObject* geometry : model.sources_of_kind("Geometry")) {
    for (const FbxRecord& layer : geometry->record->children) {
      if (layer.name == "LayerElementUV" && layer.value().integer() == 1) return layer.child("Name").value().string();
    }
  }
  return "";
}

/// Warns of what the file asks for and does not get.
void name_omissions(const FbxDocument& document, Import& import) {
  bool cached = false;
  bool subdivided = false;
  bool dual_quaternions = false;
  for (const FbxObject& object : document.objects) {
    cached |= object.type == "VertexCacheDeformer";
    const std::string_view skinning = object.record->child("SkinningType").value().string();
    dual_quaternions |= skinning == "DualQuaternion" || skinning == "Blend";
    if (object.kind != "Geometry") continue;
    // The two lower values show only the coarse mesh.
    subdivided |= object.record->child("Smoothness").value().integer() >= 2;
    if (object.type == "Line" || object.type == "NurbsCurve") import.leave_out("lines");
    if (object.type.ends_with("NurbsSurface") || object.type == "Nurbs" || object.type == "Patch")
      import.leave_out("NURBS surfaces");
  }
  if (cached) import.warn("its vertex cache is not played");
  if (subdivided) import.warn("its subdivision surfaces are drawn as their coarse meshes");
  if (dual_quaternions && import.options.posed) import.warn("its skin is blended linearly, not by dual quaternions");
}

}  // namespace

FbxFile::FbxFile(std::string_view bytes, Import& import)
    : document(bytes, import),
      nodes(fbx_nodes(document, import)),
      import_(import),
      animation_(document, import),
      textures_(document, import) {
  motions_ = animation_.node_motions(nodes);
  visibilities_ = animation_.visibilities(nodes);
  if (import.options.posed) deformers_ = read_fbx_deformers(nodes, motions_, animation_);
  name_omissions(document, import);
}

std::string FbxFile::for_assimp() { return rewrite_fbx(document, nodes, deformers_); }

glm::dmat4 FbxFile::read_space() { return read_fbx_space(document, import_.model); }

NodeContent FbxFile::read_node(const aiScene& scene, const aiNode& source) {
  const std::size_t number = number_in(source.mName);
  const FbxObject& model = *nodes.at(number).model;
  NodeContent node{std::string(model.name), matrix_of(source), fbx_geometry_matrix(model), visibilities_[number]};
  // Where Assimp's matrix is right or moves nothing that is drawn, it is kept, since stored checkpoints hash its bits.
  const bool unseen = (model.type == "Camera" || model.type == "Light") && source.mNumChildren == 0;
  if (!unseen && !is_rounding_of(node.matrix, motions_[number].matrix)) node.matrix = motions_[number].matrix;
  node.number = static_cast<int>(number);
  node.motion = motions_[number].transforms;
  for (const FbxObject* geometry : model.sources_of_kind("Geometry")) {
    if (deformers_.contains(geometry)) node.deformer = &deformers_.at(geometry);
    if (source.mNumMeshes == 0 && !geometry->record->child("PolygonVertexIndex").value().numbers().empty())
      import_.warn("the mesh of '{}' is damaged, and is left out", printable(model.name));
  }
  const std::vector<const FbxObject*> slots = model.sources_of_kind("Material");
  node.materials.reserve(source.mNumMeshes);
  for (const unsigned mesh : std::span(source.mMeshes, source.mNumMeshes)) {
    const std::size_t slot = number_in(scene.mMaterials[scene.mMeshes[mesh]->mMaterialIndex]->GetName());
    const bool wanted = slot < slots.size() && !node.hidden() && import_.options.materials;
    node.materials.push_back(wanted ? read_material(*slots[slot], second_uv_set(model)) : -1);
  }
  return node;
}

int FbxFile::read_material(const FbxObject& source, std::string_view second_uv_set) {
  const auto [entry, is_new] = materials_.try_emplace(&source);
  if (!is_new) return entry->second;
  std::optional<FbxShader> shader = read_physical_shader(source);
  if (!shader) shader = read_phong_shader(source, document.from_blender, animation_, import_);
  const int material = entry->second = append(import_.scene.materials, std::move(shader->material));
  for (const FbxMap& map : shader->maps) {
    std::optional<TextureRequest> request = textures_.request(map, second_uv_set);
    if (!request) continue;
    request->material = material;
    requests.push_back(std::move(*request));
  }
  return material;
}

}  // namespace cutrace
