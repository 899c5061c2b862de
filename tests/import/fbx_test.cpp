// FBX as Maya, 3ds Max and Blender save it.
#include <fmt/core.h>

#include "cutrace/load.h"
#include "fbx_writer.h"
#include "host/import/staging/framing.h"

namespace cutrace {
namespace {

using testing::DoubleNear;

/// Builds a text FBX in metres. Its one mesh is the triangle from the origin to 1 along X and Y.
class SavedFbx : public FbxObjects {
 public:
  SavedFbx() {
    objects =
        "Geometry: 1, \"Geometry::\", \"Mesh\" {\nVertices: *9 {\na: 0,0,0,1,0,0,0,1,0\n}\nPolygonVertexIndex: *3 "
        "{\na: "
        "0,1,-3\n}\n}\n";
  }

  int add_group(const FbxValues& values, int parent = 0, const std::string& type = "Null") {
    return add("Model", type, properties(values), parent);
  }

  int add_triangle(const FbxValues& values = {}, int parent = 0) {
    connect(1, add_group(values, parent, "Mesh"));
    return last_id;
  }

  int add_material(const FbxValues& values) { return add("Material", "", properties(values), add_triangle()); }

  int add_texture(int to, const std::string& property, const FbxValues& values = {}) {
    folder.write("image.tga", tga_bytes(1, {{50, 50, 250, 255}}));
    return add("Texture", "", "RelativeFilename: \"image.tga\"\n" + properties(values), to, property);
  }

  [[nodiscard]] std::string text() const {
    return fmt::format(
        "FBXHeaderExtension: {{\nFBXVersion: 7400\nCreator: \"{}\"\n}}\nGlobalSettings: {{\n{}}}\n"
        "Objects: {{\n{}}}\nConnections: {{\n{}}}\n",
        creator, properties(settings), objects, connections);
  }

  std::vector<Face> faces() { return load("a.fbx", text()); }
  const Material& material() { return *faces().back().material; }

  void set_axes(int right, int up, int front) {
    for (const auto& [name, axis] : {std::pair("Coord", right), std::pair("Up", up), std::pair("Front", front)}) {
      settings.emplace_back(fmt::format("{}Axis", name), std::to_string(std::abs(axis) - 1));
      settings.emplace_back(fmt::format("{}AxisSign", name), axis < 0 ? "-1" : "1");
    }
  }

  std::string creator = "FBX SDK";
  FbxValues settings{{"UnitScaleFactor", "100"}};
};

auto about(double value) { return DoubleNear(value, 1e-6); }

TEST_F(SavedFbx, AGeometricTransformMovesNoChild) {
  const int parent = add_triangle({{"GeometricTranslation", "5,0,0"}, {"GeometricScaling", "2,2,2"}});
  add_triangle({{"Lcl Translation", "0,3,0"}}, parent);
  const std::vector<Face> both = faces();
  EXPECT_THAT(both.at(0).corners[1], near(7, 0, 0));
  EXPECT_THAT(both.at(1).corners[1], near(1, 3, 0));
}

TEST_F(SavedFbx, ANodeTurnsAndScalesAboutItsPivots) {
  add_triangle(
      {{"Lcl Rotation", "0,0,90"}, {"RotationPivot", "1,0,0"}, {"Lcl Scaling", "3,1,1"}, {"ScalingPivot", "1,0,0"}});
  add_triangle({{"PreRotation", "0,0,90"}, {"PostRotation", "90,0,0"}});
  add_triangle({{"PreRotation", "0,0,90"}, {"RotationActive", "0"}});
  const std::vector<Face> all = faces();
  EXPECT_THAT(all.at(0).corners[0], near(1, -3, 0));
  EXPECT_THAT(all.at(1).corners[1], near(0, 1, 0));
  EXPECT_THAT(all.at(1).corners[2], near(0, 0, -1));
  EXPECT_THAT(all.at(2).corners[1], near(1, 0, 0));
}

TEST_F(SavedFbx, AParentsScaleIsInheritedInThreeWays) {
  const int parent = add_group({{"Lcl Scaling", "2,3,1"}});
  for (const char* type : {"0", "1", "2"}) {
    add_triangle({{"InheritType", type}, {"Lcl Rotation", "0,0,90"}, {"Lcl Translation", "1,0,0"}}, parent);
  }
  const std::vector<Face> all = faces();
  EXPECT_THAT(all.at(0).corners[1], near(2, 2, 0));
  EXPECT_THAT(all.at(1).corners[1], near(2, 3, 0));
  EXPECT_THAT(all.at(2).corners[1], near(2, 1, 0));
}

TEST_F(SavedFbx, HiddenNodesAreNotDrawn) {
  const int hidden = add_triangle({{"Visibility", "0"}});
  add_triangle({}, hidden);
  const int on_layer = add_triangle();
  connect(on_layer, add("CollectionExclusive", "DisplayLayer", properties({{"Show", "0"}}), 0));
  EXPECT_THAT(refusal("a.fbx", text()), HasSubstr("all of its meshes are hidden"));
  add_triangle({{"Visibility Inheritance", "0"}, {"Lcl Translation", "4,0,0"}}, hidden);
  ASSERT_EQ(faces().size(), 1);
  EXPECT_THAT(faces()[0].corners[0], near(4, 0, 0));
  creator = "Blender (stable FBX IO)";
  EXPECT_EQ(faces().size(), 2);
}

TEST_F(SavedFbx, OnlyTheFinestLevelOfDetailIsDrawn) {
  const int group = add_group({}, 0, "LodGroup");
  add_triangle({{"Lcl Translation", "4,0,0"}}, add_group({}, group));
  add_triangle({}, add_group({}, group));
  ASSERT_EQ(faces().size(), 1);
  EXPECT_THAT(faces()[0].corners[0], near(4, 0, 0));
}

TEST_F(SavedFbx, BothAxesAreTurnedUnlessUpIsChosen) {
  add_triangle();
  set_axes(-1, 3, 2);
  faces();
  EXPECT_THAT(upright_turn(model) * glm::dvec3(1, 2, 3), near(-1, 3, 2));
  EXPECT_THAT(upright_turn(model, UpAxis::z) * glm::dvec3(1, 2, 3), near(1, 3, -2));
  const Bounds placed =
      scene_bounds(load_scene(folder.write("a.json", R"({"objects": [{"type": "mesh", "file": "a.fbx"}]})")), 0);
  EXPECT_THAT(placed.min, near(-1, 0, 0));
  EXPECT_THAT(placed.max, near(0, 0, 1));
}

TEST_F(SavedFbx, ALeftHandedFileIsMirrored) {
  add_triangle({{"Lcl Translation", "1,2,3"}});
  set_axes(1, 2, -3);
  const glm::dvec3 corner = faces().at(0).corners[0];
  EXPECT_THAT(upright_turn(model) * corner, near(1, 2, -3));
}

TEST_F(SavedFbx, EachInstanceHasItsOwnMaterial) {
  add_material({{"DiffuseColor", "1,0,0"}});
  add_material({{"DiffuseColor", "0,1,0"}, {"DiffuseFactor", "0.5"}});
  const std::vector<Face> both = faces();
  EXPECT_THAT(both.at(0).material->color.at(0), near(1, 0, 0));
  EXPECT_THAT(both.at(1).material->color.at(0), near(0, 0.5, 0));
}

TEST_F(SavedFbx, MayasStandardSurfaceIsRead) {
  const int shader = add_material({{"Maya|base", "0.5"},
                                   {"Maya|baseColor", "1,0.5,0"},
                                   {"Maya|metalness", "0.25"},
                                   {"Maya|specularRoughness", "0.4"},
                                   {"Maya|specularIOR", "1.3"},
                                   {"Maya|coat", "0.7"},
                                   {"Maya|emission", "2"},
                                   {"Maya|emissionColor", "0,0,1"},
                                   {"Maya|opacity", "0.5,0.5,0.5"}});
  const Material plain = material();
  EXPECT_THAT(plain.color.at(0), near(0.5, 0.25, 0));
  EXPECT_THAT(plain.emission.at(0), near(0, 0, 2));
  EXPECT_THAT(plain.metallic.at(0), about(0.25));
  EXPECT_THAT(plain.roughness.at(0), about(0.4));
  EXPECT_THAT(plain.ior.at(0), about(1.3));
  EXPECT_THAT(plain.clearcoat.at(0), about(0.7));
  EXPECT_THAT(plain.opacity.at(0), about(0.5));
  add_texture(shader, "Maya|baseColor");
  add_texture(shader, "Maya|normalCamera");
  const Material mapped = material();
  EXPECT_THAT(mapped.color.at(0), near(0.5, 0.5, 0.5));
  EXPECT_EQ(texel(mapped).z, 250);
  EXPECT_EQ(texel(mapped, Slot::normal).z, 250);
}

TEST_F(SavedFbx, OpenPbrHasFuzzAThinFilmAndSubsurface) {
  add_material({{"Maya|baseColor", "1,0,0"},
                {"Maya|subsurfaceWeight", "0.25"},
                {"Maya|subsurfaceColor", "0,1,0"},
                {"Maya|fuzzWeight", "0.5"},
                {"Maya|fuzzColor", "0,0,1"},
                {"Maya|thinFilmWeight", "1"},
                {"Maya|thinFilmThickness", "0.5"}});
  EXPECT_THAT(material().color.at(0), near(0.75, 0.25, 0));
  EXPECT_THAT(material().sheen_color.at(0), near(0, 0, 0.5));
  EXPECT_EQ(material().iridescence_thickness.at(0), 500);
}

TEST_F(SavedFbx, MaxsPhysicalMaterialHasGlossinessAndSwitches) {
  const std::string group = "3dsMax|Parameters|";
  const int shader = add_material({{"DiffuseColor", "0,0,0"},
                                   {group + "base_color", "0,1,0,1"},
                                   {group + "roughness", "0.9"},
                                   {group + "roughness_inv", "1"},
                                   {group + "base_color_map_on", "0"}});
  add_texture(shader, group + "base_color_map");
  EXPECT_THAT(material().color.at(0), near(0, 1, 0));
  EXPECT_THAT(material().roughness.at(0), about(0.1));
  // The image lies behind another of its shaders.
  add_texture(add("Texture", "", "", shader, group + "roughness_map"), "3dsMax|parameters|sourceMap");
  EXPECT_EQ(texel(material(), Slot::roughness).y, 205);
}

TEST_F(SavedFbx, OnlyBlenderMeansMetalByReflection) {
  const int shader =
      add_material({{"ReflectionFactor", "1"}, {"ShininessExponent", "49"}, {"SpecularFactor", "0.125"}});
  EXPECT_EQ(material().metallic.at(0), 0);
  creator = "Blender (stable FBX IO)";
  EXPECT_EQ(material().metallic.at(0), 1);
  EXPECT_THAT(material().roughness.at(0), about(0.3));
  EXPECT_THAT(material().specular.at(0), about(0.5));
  add_texture(shader, "ShininessExponent");
  EXPECT_EQ(texel(material(), Slot::roughness).y, 50);
}

TEST_F(SavedFbx, ATextureIsPlacedAndClamped) {
  add_texture(add_material({}), "DiffuseColor", {{"Scaling", "2,3,1"}, {"Translation", "0.5,0,0"}, {"WrapModeV", "1"}});
  const Texture texture = material().texture(Slot::color);
  EXPECT_THAT(texture.transform * glm::vec3(1, 1, 1), near(2.5, 3));
  EXPECT_EQ(texture.wrap_u, Wrap::repeat);
  EXPECT_EQ(texture.wrap_v, Wrap::clamp);
}

TEST_F(SavedFbx, NoMeshIsLostInSilence) {
  const std::string card = seed_file("card.fbx");
  EXPECT_EQ(load("a.fbx", replaced(card, "MappingInformationType", "Unknown")).size(), 2);
  add_triangle();
  add("Geometry", "Mesh", "Vertices: *3 {\na: 0,0,0\n}\nPolygonVertexIndex: *3 {\na: 0,1,-3\n}\n", add_group({}));
  EXPECT_EQ(faces().size(), 1);
  EXPECT_THAT(scene.warnings, Contains(HasSubstr("is damaged, and is left out")));
}

TEST_F(SavedFbx, AColourSetThatIsAllBlackIsIgnored) {
  const std::string card = replaced(seed_file("card.fbx"), "Layer: 0 {", R"(LayerElementColor: 0 {
      MappingInformationType: "ByVertice" ReferenceInformationType: "Direct" Colors: *16 { a: RED,0,0,1,0,0,0,1,0,0,0,1,0,0,0,1 } }
      Layer: 0 { LayerElement: { Type: "LayerElementColor" TypedIndex: 0 })");
  EXPECT_THAT(load("a.fbx", replaced(card, "RED", "1")).at(0).mesh->colors.at(0), near(1, 0, 0));
  EXPECT_THAT(load("a.fbx", replaced(card, "RED", "0")).at(0).mesh->colors, IsEmpty());
}

TEST_F(SavedFbx, WhatIsNotDrawnIsNamed) {
  add("Texture", "", "", add_material({}), "DiffuseColor");
  add("Geometry", "NurbsSurface", "Smoothness: 3\n", add_group({}));
  add("Deformer", "Skin", "SkinningType: \"DualQuaternion\"\n", 0);
  faces();
  EXPECT_THAT(scene.warnings,
              AllOf(Contains(HasSubstr("procedural")), Contains(HasSubstr("NURBS surfaces are not drawn")),
                    Contains(HasSubstr("subdivision")), Contains(HasSubstr("dual quaternions"))));
  EXPECT_THAT(refusal("a.fbx", replaced(text(), "7400", "6100")), HasSubstr("6100 is from before 2011"));
}

}  // namespace
}  // namespace cutrace
