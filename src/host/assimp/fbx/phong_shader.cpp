#include <algorithm>
#include <cmath>

#include "host/assimp/fbx/shaders.h"
#include "host/assimp/reader.h"
#include "host/import/words.h"

namespace cutrace {
namespace {

class PhongReader {
 public:
  PhongReader(const FbxObject& source, bool from_blender)
      : source_(source),
        // The file has one template for all materials, which may be Phong's.
        highlight_(lower_case(source.record->child("ShadingModel").value().string()) == "lambert"
                       ? FbxProperties(*source.record, nullptr)
                       : source.properties),
        from_blender_(from_blender) {}

  FbxShader read(const FbxAnimation& animation, Import& import) {
    const FbxProperties& values = source_.properties;
    Material& material = shader_.material = matte(std::string(source_.name), product("Diffuse", 0.8F));
    material.emission = product("Emissive", 0);
    if (const auto color = animation.color(source_, "Diffuse")) material.color = *color;
    if (const auto emission = animation.color(source_, "Emissive")) material.emission = *emission;
    read_highlight();
    const glm::vec3 clear = values.color("TransparentColor", 0) * values.single("TransparencyFactor", 1);
    const float opacity = values.single("Opacity", 1 - (clear.x + clear.y + clear.z) / 3);

    // Some exporters write a factor of 0 beside a texture.
    const auto factor = [&](const char* name) { return values.single(name, 1) > 0 ? values.single(name, 1) : 1; };
    add_maps(Slot::color, {"DiffuseColor", "Maya|DiffuseTexture"}, factor("DiffuseFactor"));
    add_maps(Slot::emission, {"EmissiveColor", "EmissiveFactor"},
             from_blender_ ? values.single("EmissiveFactor", 1) : factor("EmissiveFactor"));
    add_maps(Slot::metallic, {"ReflectionFactor"});
    add_maps(Slot::normal, {"Bump", "NormalMap", "Maya|NormalTexture"},
             from_blender_ ? values.single("BumpFactor", 1) : 1);
    const bool masked = add_maps(Slot::opacity, {"TransparentColor", "TransparencyFactor", "Maya|FalloffTexture"});
    set_opacity(material, opacity, masked, import);
    return std::move(shader_);
  }

 private:
  /// A colour times its factor.
  [[nodiscard]] glm::dvec3 product(const std::string& name, float fallback) const {
    const FbxProperties& values = source_.properties;
    if (values.find(name + "Color") == nullptr) return values.color(name, fallback);
    return values.color(name + "Color", 0) * values.single(name + "Factor", 1);
  }

  void read_highlight() {
    Material& material = shader_.material;
    const float level = highlight_.single("SpecularFactor", 1);
    material.roughness =
        static_cast<float>(1 - std::sqrt(std::max<double>(0, highlight_.single("ShininessExponent", 0))) / 10);
    if (level > 0 && highlight_.color("SpecularColor", 0) != glm::vec3(0)) material.specular = 1.0;
    if (from_blender_) {
      constexpr double ordinary_level = 0.25;
      material.specular = level / ordinary_level;
      material.metallic = highlight_.single("ReflectionFactor", 0);
      add_maps(Slot::specular, {"SpecularFactor"});
    }
    // It is meant for glossiness, but Blender puts roughness there, and so do users who name their image for that.
    if (add_maps(Slot::roughness, {"ShininessExponent"}) && !from_blender_) {
      FbxMap& map = shader_.maps.back();
      const std::string file = lower_case(map.texture->record->child("RelativeFilename").value().string());
      map.inverted = file.find("rough") == std::string::npos;
    }
  }

  /// Returns whether any of the properties has a texture.
  bool add_maps(Slot slot, std::initializer_list<std::string_view> properties, double factor = 1) {
    const std::size_t before = shader_.maps.size();
    for (const std::string_view name : properties) {
      for (const auto& [object, property] : source_.sources) {
        if (property == name && object->kind.ends_with("Texture")) shader_.maps.push_back({slot, object, factor});
      }
    }
    return shader_.maps.size() > before;
  }

  const FbxObject& source_;
  FbxProperties highlight_;
  bool from_blender_;
  FbxShader shader_;
};

}  // namespace

FbxShader read_phong_shader(const FbxObject& source, bool from_blender, const FbxAnimation& animation, Import& import) {
  return PhongReader(source, from_blender).read(animation, import);
}

}  // namespace cutrace
