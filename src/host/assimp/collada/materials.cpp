#include <assimp/scene.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "host/assimp/collada/collada.h"

namespace cutrace {
namespace {

/// Of two textures for one slot the later wins.
constexpr std::array<std::pair<aiTextureType, Slot>, 5> assimp_slots{{{aiTextureType_DIFFUSE, Slot::color},
                                                                      {aiTextureType_EMISSIVE, Slot::emission},
                                                                      {aiTextureType_OPACITY, Slot::opacity},
                                                                      {aiTextureType_HEIGHT, Slot::normal},
                                                                      {aiTextureType_NORMALS, Slot::normal}}};

/// The arguments after the fallback are what an AI_MATKEY_ macro expands to.
template <class T>
T property_or(const aiMaterial& source, T fallback, const char* key, unsigned type, unsigned index) {
  source.Get(key, type, index, fallback);
  return fallback;
}

glm::dvec3 color_or(const aiMaterial& source, float fallback, const char* key, unsigned type, unsigned index) {
  const aiColor3D color = property_or(source, aiColor3D(fallback), key, type, index);
  return {color.r, color.g, color.b};
}

std::string texture_name(const aiMaterial& source, aiTextureType type) {
  return property_or(source, aiString(), AI_MATKEY_TEXTURE(type, 0)).C_Str();
}

Texture texture_settings(const aiMaterial& source, aiTextureType type) {
  const auto wrap = [](int mode) {
    return mode == aiTextureMapMode_Mirror ? Wrap::mirror : mode == aiTextureMapMode_Wrap ? Wrap::repeat : Wrap::clamp;
  };
  const aiUVTransform move = property_or(source, aiUVTransform(), AI_MATKEY_UVTRANSFORM(type, 0));
  return {.transform = {move.mScaling.x, 0, 0, move.mScaling.y, move.mTranslation.x, move.mTranslation.y},
          .wrap_u = wrap(property_or(source, 0, AI_MATKEY_MAPPINGMODE_U(type, 0))),
          .wrap_v = wrap(property_or(source, 0, AI_MATKEY_MAPPINGMODE_V(type, 0))),
          .second_uvs = property_or(source, 0, AI_MATKEY_UVWSRC(type, 0)) == 1,
          .channel = 1};
}

Material plain_values(const aiMaterial& source, Import& import) {
  Material material = matte(source.GetName().C_Str(), color_or(source, 0.8F, AI_MATKEY_COLOR_DIFFUSE));
  material.emission = color_or(source, 0, AI_MATKEY_COLOR_EMISSIVE);
  // For a Lambert surface Assimp makes up a highlight, and calls the shading Gouraud's.
  const int shading = property_or(source, int{aiShadingMode_Phong}, AI_MATKEY_SHADING_MODEL);
  if (shading != aiShadingMode_Gouraud && color_or(source, 0, AI_MATKEY_COLOR_SPECULAR) != glm::dvec3(0)) {
    material.specular = 1.0;
  }
  const float exponent = std::max(0.0F, property_or(source, 0.0F, AI_MATKEY_SHININESS));
  material.roughness = std::pow(2 / (exponent + 2), 0.25F);
  const bool masked = !texture_name(source, aiTextureType_OPACITY).empty();
  set_opacity(material, property_or(source, 1.0F, AI_MATKEY_OPACITY), masked, import);
  return material;
}

}  // namespace

int ColladaFile::read_material(const aiScene& scene, unsigned index) {
  if (index >= scene.mNumMaterials || scene.mMaterials[index]->GetName() == aiString(AI_DEFAULT_MATERIAL_NAME))
    return -1;
  const auto [entry, is_new] = materials_.try_emplace(index);
  if (!is_new) return entry->second;
  const aiMaterial& source = *scene.mMaterials[index];
  const int material = entry->second = append(import_.scene.materials, plain_values(source, import_));
  for (const auto& [type, slot] : assimp_slots) {
    const std::string name = texture_name(source, type);
    if (name.empty()) continue;
    const aiTexture* image = scene.GetEmbeddedTexture(name.c_str());
    const bool embedded = image != nullptr && image->mHeight == 0 && image->mWidth > 0;
    requests.push_back({material, slot, texture_settings(source, type), name, embedded});
    if (embedded && sent_.insert(name).second) {
      requests.back().bytes.assign(reinterpret_cast<const char*>(image->pcData), image->mWidth);
    }
  }
  return material;
}

}  // namespace cutrace
