// Which parts of a glTF file show: variants, hidden nodes, back faces and outline shells.
#include "gltf_writer.h"
#include "host/import/scene_file/scene_file.h"

namespace cutrace {
namespace {

class GltfRules : public GltfFile {
 public:
  void add_variants() {
    set("/materials", R"([{"name": "plain"}, {"name": "green"}, {"name": "blue"}])");
    set("/extensionsRequired", R"(["KHR_materials_variants"])");
    set("/extensions/KHR_materials_variants/variants", R"([{"name": "moss"}, {"name": "sea"}, {"name": "unmapped"}])");
    primitive()["material"] = 0;
    set("/meshes/0/primitives/0/extensions/KHR_materials_variants/mappings",
        R"([{"material": 2, "variants": [1]}, {"material": 1, "variants": [0]}])");
  }

  /// Adds a box about the origin with flat faces, as a mesh and a node of its own unless it joins the first mesh.
  void add_box(const glm::vec3& half, bool inside_out, int material, bool joins = false) {
    std::vector<float> points;
    for (int face = 0; face < 6; ++face) {
      const float side = face < 3 ? 1 : -1;
      for (const int corner : {0, 1, 3, 0, 3, 2}) {
        glm::vec3 point(side);
        point[(face + 1) % 3] = ((corner & 1) != 0) != inside_out ? side : -side;
        point[(face + 2) % 3] = (corner & 2) != 0 ? 1 : -1;
        point *= half;
        points.insert(points.end(), {point.x, point.y, point.z});
      }
    }
    add_triangles(points, material, joins);
  }

  /// Adds a hemisphere that stands on the origin and faces inward.
  void add_dome(float radius, int material) {
    std::vector<float> points;
    for (int cell = 0; cell < 12 * 3; ++cell) {
      for (const int corner : {0, 1, 3, 0, 3, 2}) {
        const glm::vec2 angles = glm::radians(30.0F) * glm::vec2(cell % 12 + corner % 2, cell / 12 + corner / 2);
        const float ring = radius * std::cos(angles.y);
        points.insert(points.end(),
                      {ring * std::cos(angles.x), radius * std::sin(angles.y), ring * std::sin(angles.x)});
      }
    }
    add_triangles(points, material, false);
  }

  void add_triangles(const std::vector<float>& points, int material, bool joins) {
    const nlohmann::json part{{"attributes", {{"POSITION", accessor(points, "VEC3")}}}, {"material", material}};
    if (joins) return json["meshes"][0]["primitives"].push_back(part);
    json["scenes"][0]["nodes"].push_back(json["nodes"].size());
    json["nodes"].push_back({{"mesh", json["meshes"].size()}});
    json["meshes"].push_back({{"primitives", {part}}});
  }

  /// Leaves only a box of half-width 1 with material 0. Material 1 is for a shell.
  void start_with_body() {
    json["nodes"] = json["meshes"] = json["scenes"][0]["nodes"] = nlohmann::json::array();
    set("/materials", R"([{"name": "body"}, {"name": "shell"}])");
    add_box(glm::vec3(1), false, 0);
  }

  std::ptrdiff_t shell_triangles() {
    return std::ranges::count_if(faces(), [](const Face& face) { return face.material->camera_only; });
  }
};

TEST_F(GltfRules, AVariantIsChosenByName) {
  add_variants();
  EXPECT_EQ(faces().at(0).material->name, "plain");
  for (const auto& [variant, name] : {std::pair("moss", "green"), {"sea", "blue"}, {"unmapped", "plain"}}) {
    options.variant = variant;
    EXPECT_EQ(faces().at(0).material->name, name);
  }
  options.variant = "sand";
  EXPECT_THAT(refusal("a.glb", glb()), HasSubstr("no variant 'sand'; it has 'moss', 'sea', 'unmapped'"));
  options.variant = "sea";
  EXPECT_THAT(refusal_with("/meshes/0/primitives/0/extensions/KHR_materials_variants/mappings/0/material", "9"),
              HasSubstr("material 9 is out of range"));
}

TEST_F(GltfRules, AFileWithNoVariantsIsRefusedOne) {
  const std::filesystem::path file = folder.write("a.glb", glb());
  EXPECT_THAT(message_of([&] { load_models({file}, {.variant = "sea"}); }), HasSubstr("it has none"));
  const auto place = [&] {
    parse_scene(R"({"objects": [{"type": "mesh", "file": "a.glb", "variant": "sea"}]})", folder.path() / "a.json");
  };
  EXPECT_THAT(message_of(place), HasSubstr("it has none"));
}

TEST_F(GltfRules, ASceneFilePlacesOneModelInSeveralWays) {
  add_variants();
  folder.write("a.glb", glb());
  const std::string text = R"({"objects": [{"type": "mesh", "file": "a.glb", "variant": "sea"},
      {"type": "mesh", "file": "a.glb", "two_sided": true}]})";
  scene = parse_scene(text, folder.path() / "a.json");
  ASSERT_EQ(scene.materials.size(), 2U);
  EXPECT_TRUE(scene.materials[0].name == "blue" && scene.materials[0].backface_culling);
  EXPECT_TRUE(scene.materials[1].name == "plain" && !scene.materials[1].backface_culling);
  EXPECT_FALSE(parse_scene(text, folder.path() / "a.json", {}, true).materials.at(0).backface_culling);
}

TEST_F(GltfRules, AHiddenNodeHidesAllBelowItButItsCameras) {
  set("/extensionsRequired", R"(["KHR_node_visibility"])");
  set("/extensions/KHR_lights_punctual/lights", R"([{"type": "point"}])");
  set("/cameras", R"([{"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}])");
  set("/nodes", R"([{"mesh": 0, "children": [1]},
      {"mesh": 0, "children": [2], "extensions": {"KHR_node_visibility": {"visible": false}}},
      {"mesh": 0, "camera": 0,
       "extensions": {"KHR_node_visibility": {"visible": true}, "KHR_lights_punctual": {"light": 0}}}])");
  const auto lamps = [&] {
    return std::ranges::count_if(scene.objects, [](const Object& object) { return bulb_of(object.shape) != nullptr; });
  };
  EXPECT_EQ(faces().size(), 1U);
  EXPECT_EQ(lamps(), 0);
  EXPECT_EQ(model.cameras.size(), 1U);
  set("/nodes/1/extensions/KHR_node_visibility/visible", "true");
  EXPECT_EQ(faces().size(), 3U);
  EXPECT_EQ(lamps(), 1);
}

TEST_F(GltfRules, OnlyASingleSidedMaterialIsCulled) {
  EXPECT_FALSE(faces().at(0).material->backface_culling) << "with no material";
  primitive()["material"] = 0;
  set("/materials", R"([{"doubleSided": true}])");
  EXPECT_FALSE(faces().at(0).material->backface_culling);
  set("/materials/0/doubleSided", "false");
  EXPECT_TRUE(faces().at(0).material->backface_culling);
  options.two_sided = true;
  EXPECT_FALSE(faces().at(0).material->backface_culling);
}

TEST_F(GltfRules, AFaceThatStandsForTwoOppositeOnesShowsFromBothSides) {
  set("/materials", R"([{"name": "leaf"}])");
  primitive()["material"] = 0;
  primitive()["indices"] = accessor<std::uint16_t>({0, 1, 2, 2, 1, 0}, "SCALAR");
  const std::vector<Face> left = faces();
  ASSERT_EQ(left.size(), 1U);
  EXPECT_FALSE(left[0].material->backface_culling);
}

TEST_F(GltfRules, AnOutlineShellIsFoundHoweverItIsStored) {
  for (const bool joins : {false, true}) {
    for (const int material : {0, 1}) {
      for (const float size : {1.002F, 1.15F}) {
        start_with_body();
        add_box(glm::vec3(size), true, material, joins);
        EXPECT_EQ(shell_triangles(), 12) << joins << ", " << material << ", " << size;
      }
    }
  }
  start_with_body();
  add_box(glm::vec3(1), true, 1);
  set("/nodes/1/scale", "[-1.05, 1.05, 1.05]");
  EXPECT_EQ(shell_triangles(), 12) << "sized and mirrored by its node";
  options.two_sided = true;
  EXPECT_EQ(shell_triangles(), 0);
}

TEST_F(GltfRules, WhatOnlyResemblesAnOutlineShellKeepsItsShadow) {
  const auto with_second_box = [&](const glm::vec3& half, bool inside_out, const std::string& material = "{}") {
    start_with_body();
    set("/materials/1", material);
    add_box(half, inside_out, 1);
    return shell_triangles();
  };
  EXPECT_EQ(with_second_box(glm::vec3(1.5F), true), 0) << "a room";
  EXPECT_EQ(with_second_box({20, 1.05F, 20}, true), 0) << "a low hall";
  EXPECT_EQ(with_second_box(glm::vec3(1.05F), false), 0) << "a case";
  EXPECT_EQ(with_second_box(glm::vec3(0.95F), true), 0) << "the inside of a hollow body";
  EXPECT_EQ(with_second_box(glm::vec3(1.05F), true, R"({"doubleSided": true})"), 0);
  EXPECT_EQ(with_second_box(glm::vec3(1.05F), true,
                            R"({"extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}})"),
            0);

  start_with_body();
  add_box(glm::vec3(1.05F), true, 1, true);
  add_box(glm::vec3(9), true, 1, true);
  EXPECT_EQ(shell_triangles(), 12) << "a room of the shell's own material";
}

TEST_F(GltfRules, OnlyAPaintedDomeAroundAModelWithNoLightShines) {
  json["images"][0]["bufferView"] = view(red_image);
  set("/textures", R"([{"source": 0}])");
  const auto shines = [&](const auto& add_enclosure, const std::string& pointer = "/asset/copyright",
                          const std::string& value = R"("")") {
    start_with_body();
    set("/materials/1/pbrMetallicRoughness/baseColorTexture/index", "0");
    add_enclosure();
    set(pointer, value);
    const std::vector<Face> all = faces();
    EXPECT_FALSE(all.front().material->unlit);
    return all.back().material->unlit;
  };
  const auto dome = [&] { add_dome(20, 1); };
  EXPECT_TRUE(shines(dome));
  EXPECT_FALSE(shines(dome, "/materials/0/emissiveFactor", "[1, 1, 1]")) << "with a light";
  EXPECT_FALSE(shines(dome, "/materials/1", "{}")) << "not painted";
  EXPECT_FALSE(shines(dome, "/nodes/0/translation", "[40, 0, 0]")) << "beside the model";
  EXPECT_FALSE(shines(dome, "/nodes/1/scale", "[1, -1, 1]")) << "a bowl";
  EXPECT_FALSE(shines([&] { add_box(glm::vec3(20), true, 1); })) << "a room";
}

}  // namespace
}  // namespace cutrace
