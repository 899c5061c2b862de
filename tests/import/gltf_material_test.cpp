#include "gltf_writer.h"

namespace cutrace {
namespace {

class GltfMaterial : public GltfFile {
 public:
  /// Texture 0 is one pixel.
  const Material& material(const std::string& text) {
    json["images"][0]["bufferView"] = view(tga_bytes(1, {{10, 20, 30, 102}}));
    set("/textures/0", R"({"extensions": {"EXT_texture_webp": {"source": 0}}, "sampler": 0})");
    set("/samplers/0", R"({"wrapS": 33071, "wrapT": 33648, "magFilter": 9728})");
    set("/materials/0", text);
    primitive()["material"] = 0;
    return *faces().at(0).material;
  }
};

TEST_F(GltfMaterial, CoreTexturesKeepTheirChannelsAndSamplers) {
  const Material& own = material(R"({"emissiveFactor": [1, 0.5, 0], "emissiveTexture": {"index": 0},
      "normalTexture": {"index": 0, "scale": 0.5, "texCoord": 1},
      "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicRoughnessTexture": {"index": 0}},
      "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}}})");
  EXPECT_EQ(scene.bitmaps.size(), 1);
  EXPECT_THAT(own.emission.at(0), near(4, 2, 0));
  EXPECT_EQ(texel(own, Slot::emission).x, 10);
  EXPECT_EQ(own.texture(Slot::roughness).channel, 1);
  EXPECT_EQ(own.texture(Slot::metallic).channel, 2);
  const Texture& normal = own.texture(Slot::normal);
  EXPECT_TRUE(normal.second_uvs && normal.nearest && normal.wrap_u == Wrap::clamp && normal.wrap_v == Wrap::mirror);
  EXPECT_EQ(normal.strength, 0.5);
}

TEST_F(GltfMaterial, AlphaCountsOnlyInItsModes) {
  primitive()["attributes"]["COLOR_0"] = accessor(std::vector<float>(12, 0.5F), "VEC4");
  for (const std::string mode : {"OPAQUE", "MASK", "BLEND"}) {
    const Material& own = material(R"({"alphaMode": ")" + mode + R"(", "alphaCutoff": 0.25,
        "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0.75], "baseColorTexture": {"index": 0}}})");
    EXPECT_EQ(own.opacity.at(0), mode == "OPAQUE" ? 1 : 0.75);
    EXPECT_EQ(own.texture(Slot::opacity).bitmap, mode == "OPAQUE" ? -1 : 0);
    EXPECT_EQ(scene.meshes[0].colors.at(0).w, mode == "OPAQUE" ? 1 : 0.5);
    EXPECT_EQ(own.alpha_cutoff, mode == "MASK" ? 0.25 : 0);
  }
}

TEST_F(GltfMaterial, ATextureTransformActsWithVRunningDown) {
  const Material& own = material(R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "extensions":
      {"KHR_texture_transform": {"scale": [2, 4], "rotation": 1.5707963268, "offset": [0.5, 0.25]}}}}})");
  // In the file's terms (1, 0.25) is scaled to (2, 1), turned to (1, -2) and moved to (1.5, -1.75).
  EXPECT_THAT(own.texture(Slot::color).transform * glm::vec3(1, 1 - 0.25, 1), near(1.5, 1 + 1.75));
}

TEST_F(GltfMaterial, Extensions) {
  const Material& own = material(R"({"extensions": {"KHR_materials_ior": {"ior": 1.25},
      "KHR_materials_transmission": {"transmissionFactor": 0.5},
      "KHR_materials_volume": {"thicknessFactor": 1, "attenuationDistance": 3, "attenuationColor": [1, 0.5, 0.25]},
      "KHR_materials_specular": {"specularFactor": 0.75, "specularColorFactor": [2, 1, 0]},
      "KHR_materials_clearcoat": {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.25},
      "KHR_materials_anisotropy": {"anisotropyStrength": 0.5, "anisotropyRotation": 1.5707963268}}})");
  EXPECT_THAT(glm::dvec3(own.ior.at(0), own.transmission.at(0), own.attenuation_distance.at(0)), near(1.25, 0.5, 3));
  EXPECT_THAT(own.attenuation_color.at(0), near(1, 0.5, 0.25));
  EXPECT_THAT(own.specular_color.at(0), near(2, 1, 0));
  EXPECT_THAT(glm::dvec3(own.specular.at(0), own.clearcoat.at(0), own.clearcoat_roughness.at(0)), near(0.75, 1, 0.25));
  EXPECT_THAT(glm::dvec2(own.anisotropy.at(0), own.anisotropy_rotation.at(0)), near(0.5, 90));
  EXPECT_FALSE(own.thin || own.unlit);
  EXPECT_TRUE(material(R"({"extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}})").thin);
  EXPECT_TRUE(material(R"({"extensions": {"KHR_materials_unlit": {}}})").unlit);
  EXPECT_THAT(scene.warnings, IsEmpty());
  set("/extensionsUsed", R"(["KHR_materials_unheard_of"])");
  faces();
  EXPECT_THAT(scene.warnings, Contains(HasSubstr("KHR_materials_unheard_of")));
}

TEST_F(GltfMaterial, SheenIridescenceDispersionAndDiffuseTransmission) {
  const Material& own = material(R"({"extensions": {
      "KHR_materials_sheen": {"sheenColorFactor": [1, 0.5, 0], "sheenRoughnessFactor": 0.25,
        "sheenColorTexture": {"index": 0}, "sheenRoughnessTexture": {"index": 0}},
      "KHR_materials_iridescence": {"iridescenceFactor": 0.5, "iridescenceIor": 2, "iridescenceThicknessMinimum": 50,
        "iridescenceTexture": {"index": 0}, "iridescenceThicknessTexture": {"index": 0}},
      "KHR_materials_diffuse_transmission": {"diffuseTransmissionFactor": 0.75,
        "diffuseTransmissionColorFactor": [0, 1, 0.5], "diffuseTransmissionTexture": {"index": 0},
        "diffuseTransmissionColorTexture": {"index": 0}},
      "KHR_materials_volume": {"thicknessFactor": 1}, "KHR_materials_dispersion": {"dispersion": 3}}})");
  EXPECT_THAT(own.sheen_color.at(0), near(1, 0.5, 0));
  EXPECT_THAT(own.diffuse_transmission_color.at(0), near(0, 1, 0.5));
  EXPECT_THAT(glm::dvec3(own.sheen_roughness.at(0), own.iridescence.at(0), own.diffuse_transmission.at(0)),
              near(0.25, 0.5, 0.75));
  EXPECT_THAT(glm::dvec2(own.iridescence_thickness_min.at(0), own.iridescence_thickness.at(0)), near(50, 400));
  EXPECT_THAT(glm::dvec2(own.iridescence_ior.at(0), own.dispersion.at(0)), near(2, 3));
  for (const auto& [slot, channel] : {std::pair(Slot::sheen_color, 0),
                                      {Slot::sheen_roughness, 3},
                                      {Slot::iridescence, 0},
                                      {Slot::iridescence_thickness, 1},
                                      {Slot::diffuse_transmission, 3},
                                      {Slot::diffuse_transmission_color, 0}}) {
    EXPECT_EQ(texel(own, slot).x, 10);
    EXPECT_EQ(own.texture(slot).channel, channel);
  }
}

TEST_F(GltfMaterial, GlossinessBecomesRoughness) {
  const Material& own = material(R"({"extensions": {"KHR_materials_pbrSpecularGlossiness":
      {"specularFactor": [1, 0.04, 0], "glossinessFactor": 0.5, "specularGlossinessTexture": {"index": 0}}}})");
  EXPECT_THAT(own.specular_color.at(0), near(25, 1, 0));
  EXPECT_THAT(glm::dvec2(own.metallic.at(0), own.roughness.at(0)), near(0, 1));
  EXPECT_EQ(texel(own, Slot::roughness).w, 255 - 51);
  const Material& mirror =
      material(R"({"extensions": {"KHR_materials_pbrSpecularGlossiness": {"diffuseTexture": {"index": 0}}}})");
  EXPECT_EQ(mirror.metallic.at(0), 1);
  EXPECT_EQ(mirror.texture(Slot::color).bitmap, -1);
}

TEST_F(GltfMaterial, AMissingImageLeavesTheFactor) {
  set("/images/0/uri", R"("absent%20one.png")");
  set("/textures/0/source", "0");
  set("/materials/0/pbrMetallicRoughness", R"({"baseColorFactor": [0, 1, 0, 1], "baseColorTexture": {"index": 0}})");
  primitive()["material"] = 0;
  EXPECT_THAT(faces().at(0).material->color.at(0), near(0, 1, 0));
  EXPECT_THAT(scene.warnings, Contains(HasSubstr("absent one.png")));
}

TEST_F(GltfMaterial, ASpotLightShinesAlongMinusZ) {
  set("/extensions/KHR_lights_punctual/lights/0",
      R"({"type": "spot", "color": [1, 0.5, 0], "intensity": 4, "spot": {}})");
  set("/nodes/0/extensions/KHR_lights_punctual/light", "0");
  EXPECT_EQ(faces().size(), 1);
  const auto& spot = std::get<SpotLight>(scene.objects.at(1).shape);
  EXPECT_THAT(spot.bulb.intensity.at(0), near(4, 2, 0));
  EXPECT_THAT(spot.direction.at(0), near(0, 0, -1));
  EXPECT_NEAR(spot.angle.at(0), 45, 1e-6);
}

TEST_F(GltfMaterial, ATextureReadsTheSetThatItNames) {
  for (int set = 0; set < 4; ++set) {
    primitive()["attributes"]["TEXCOORD_" + std::to_string(set)] =
        accessor(std::vector(6, static_cast<float>(set)), "VEC2");
  }
  const auto on = [](int set) { return R"({"index": 0, "texCoord": )" + std::to_string(set) + "}"; };
  const auto set_of = [&](const Texture& texture) {
    return (texture.second_uvs ? scene.meshes[0].second_uvs : scene.meshes[0].uvs).at(0).x;
  };
  for (int color = 0; color < 4; ++color) {
    for (int normal = 0; normal < 4; ++normal) {
      const Material& own = material(R"({"normalTexture": )" + on(normal) +
                                     R"(, "pbrMetallicRoughness": {"baseColorTexture": )" + on(color) + "}}");
      EXPECT_EQ(set_of(own.texture(Slot::color)), color);
      EXPECT_EQ(set_of(own.texture(Slot::normal)), normal);
      EXPECT_THAT(scene.warnings, IsEmpty());
    }
  }
  const Material& own =
      material(R"({"normalTexture": )" + on(0) + R"(, "pbrMetallicRoughness": {"baseColorTexture": )" + on(3) +
               R"(, "metallicRoughnessTexture": )" + on(1) + "}}");
  EXPECT_EQ(set_of(own.texture(Slot::color)), 3);
  EXPECT_EQ(own.texture(Slot::normal).bitmap, -1);
  EXPECT_THAT(scene.warnings, Contains(HasSubstr("TEXCOORD_0 are left out")));
  material(R"({"normalTexture": )" + on(7) + "}");
  EXPECT_THAT(scene.warnings, Contains(HasSubstr("TEXCOORD_7, which a mesh lacks")));
}

TEST_F(GltfMaterial, AnIntegerMayHaveAPoint) {
  material(R"({"extensions": {"KHR_materials_clearcoat": {"clearcoatFactor": 1, "clearcoatTexture": {"index": 0}}}})");
  json = json.flatten();
  for (nlohmann::json& value : json) {
    if (value.is_number()) value = value.get<double>();
  }
  json = json.unflatten();
  const Material& own = *faces().at(0).material;
  EXPECT_EQ(own.clearcoat.at(0), 1);
  EXPECT_EQ(texel(own, Slot::clearcoat).x, 10);
  EXPECT_EQ(own.texture(Slot::clearcoat).wrap_u, Wrap::clamp);
}

}  // namespace
}  // namespace cutrace
