#include "cutrace/load.h"
#include "host/scene/pose.h"
#include "host/scene/validate.h"
#include "scene_file/scene_text.h"
#include "support/scratch_folder.h"

namespace cutrace {
namespace {

class SceneFiles : public testing::Test {
 protected:
  void SetUp() override {
    folder.write("parts/red.mtl", "newmtl red\nKd 1 0 0\nKs 0 0 0\n");
    folder.write("parts/a b.obj", "mtllib red.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    folder.write("painted.obj", "v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 0 1\nf 1 2 3\n");
    folder.write("solid.tga", tga_bytes(1, {{0x30, 0x20, 0x10, 0xFF}}));
    folder.write("clear.tga", tga_bytes(1, {{0x30, 0x20, 0x10, 0x80}}));
  }

  [[nodiscard]] Scene load(const std::string& text) const {
    Scene scene = parse_scene(text, folder.path() / "scene.json");
    validate(scene);
    return scene;
  }

  static const Mesh& mesh_of(const Scene& scene, int object) {
    return scene.meshes.at(std::get<MeshInstance>(scene.objects.at(object).shape).mesh);
  }

  ScratchFolder folder;
};

TEST_F(SceneFiles, AFileNamedManyTimesIsStoredOnce) {
  const Scene scene = load(with_objects(R"(
    {"type": "mesh", "file": "parts/a b.obj", "material": {"type": "diffuse", "color": {"file": "solid.tga"}}},
    {"type": "mesh", "file": "./parts//../parts/a b.obj"},
    {"type": "mesh", "file": "parts\\a b.obj", "material": {"type": "metal", "color": {"file": "./solid.tga"}}})"));
  ASSERT_EQ(scene.meshes.size(), 1);
  EXPECT_EQ(scene.bitmaps.size(), 1);
  EXPECT_EQ(scene.bitmaps.at(0).pixels.at(0), glm::u8vec4(0x30, 0x20, 0x10, 0xFF));
  EXPECT_EQ(scene.objects.at(1).material, -1);
  EXPECT_EQ(scene.materials.at(mesh_of(scene, 1).materials.at(0)).color.at(0), glm::dvec3(1, 0, 0));
  EXPECT_EQ(scene.materials.at(scene.objects.at(2).material).type, MaterialType::metal);
  EXPECT_EQ(scene.objects.at(2).id, 3);
  EXPECT_THAT(scene.sources, testing::Contains(folder.path() / "solid.tga"));
}

TEST_F(SceneFiles, AMaterialReplacesVertexColoursOnlyWhereItIsGiven) {
  const Scene scene = load(with_objects(R"({"type": "mesh", "file": "painted.obj"},
    {"type": "mesh", "file": "painted.obj", "material": {"type": "mirror"}})"));
  EXPECT_EQ(mesh_of(scene, 0).colors.size(), 3);
  EXPECT_TRUE(mesh_of(scene, 1).colors.empty());
}

TEST_F(SceneFiles, AModelsPartsShareAnIdAndMoveOnlyInAnAnimation) {
  // Two copies of a triangle, of which the second goes from x = 0 to 4 in 2 s.
  folder.write("slide.gltf",
               R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0, 1]}],
    "nodes": [{"mesh": 0}, {"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "animations": [{"samplers": [{"input": 1, "output": 2}],
                    "channels": [{"sampler": 0, "target": {"node": 1, "path": "translation"}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
                  {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 2, "type": "SCALAR"},
                  {"bufferView": 0, "byteOffset": 44, "componentType": 5126, "count": 2, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 68}], "buffers": [{"byteLength": 68, "uri": )"
               R"("data:application/octet-stream;base64,)"
               R"(AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAAAAAAAAAAAEAAAAAAAAAAAAAAAAAAAIBAAAAAAAAAAAA="}]})");
  const std::string objects = R"("objects": [{"type": "sun"}, {"type": "mesh", "file": "slide.gltf", "scale": 2}]})";
  EXPECT_EQ(scene_bounds(load("{" + objects), 1).max.x, 2);
  const Scene scene = load(R"({"animation": {"duration": 2}, )" + objects);
  EXPECT_EQ(scene_bounds(scene, 1).max.x, 6);
  for (const Object& object : std::span(scene.objects).subspan(1)) EXPECT_EQ(object.id, 2);
}

TEST_F(SceneFiles, ReadsTextures) {
  const Scene scene = load(R"({"materials": {"m": {"type": "principled",
    "color": {"file": "solid.tga", "repeat": [2, 3], "rotate": 90, "offset": [5, 7], "wrap": "mirror",
              "filter": "nearest", "second_uvs": true},
    "emission": {"file": "solid.tga", "factor": 9}, "metallic": {"file": "solid.tga"},
    "roughness": {"file": "clear.tga", "channel": "a"}, "normal": {"file": "solid.tga", "strength": 0.5},
    "opacity": {"file": "clear.tga"}, "specular": {"file": "solid.tga"}}}})");
  const Material& own = scene.materials.at(0);
  const Texture& color = own.texture(Slot::color);
  EXPECT_LT(glm::distance(color.transform * glm::vec3(1, 1, 1), glm::vec2(5 - 3, 7 + 2)), 1e-6);
  EXPECT_TRUE(color.wrap_u == Wrap::mirror && color.wrap_v == Wrap::mirror && color.nearest && color.second_uvs);
  EXPECT_EQ(own.color.at(0), glm::dvec3(1));
  EXPECT_EQ(own.emission.at(0), glm::dvec3(9));
  EXPECT_EQ(own.metallic.at(0), 1);
  EXPECT_EQ(own.texture(Slot::metallic).channel, 2);
  EXPECT_EQ(own.texture(Slot::roughness).channel, 3);
  EXPECT_EQ(own.texture(Slot::normal).strength, 0.5);
  EXPECT_EQ(own.texture(Slot::opacity).channel, 3);
  EXPECT_EQ(own.texture(Slot::specular).channel, 0) << "a mask with no alpha is read as grey";
}

TEST_F(SceneFiles, ReadsASkyImage) {
  folder.write("sky.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n\x80\x80\x80\x83\x80\x80\x80\x81");
  const Scene scene = load(R"({"environment": {"type": "image", "file": "sky.hdr", "scale": 2, "rotate": 40}})");
  const auto& sky = std::get<ImageSky>(scene.environment);
  EXPECT_EQ(std::tuple(sky.image.pixels.at(0).r, sky.scale.at(0).g, sky.rotate.at(0)), std::tuple(4, 2, 40));
}

TEST_F(SceneFiles, ABadImageIsNamedWithItsPlace) {
  const std::string message =
      message_of([&] { return load("{\"environment\": {\"type\": \"image\",\n\"file\": \"painted.obj\"}}"); });
  EXPECT_THAT(message, testing::HasSubstr("scene.json:2:9: " + (folder.path() / "painted.obj").string()));
}

TEST_F(SceneFiles, NamedMaterialsAreReplacedInThatObjectAlone) {
  folder.write("sofa.mtl", "newmtl seat\nKd 1 0 0\nnewmtl legs\nKd 0 1 0\n");
  folder.write("sofa.obj",
               "mtllib sofa.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nusemtl seat\nf 1 2 3\nusemtl legs\nf 1 2 4\n");
  const Scene scene = load(R"({"materials": {"denim": {"type": "diffuse"}, "steel": {"type": "metal"}}, "objects": [
    {"type": "mesh", "file": "sofa.obj", "materials": {"seat": "denim"}},
    {"type": "mesh", "file": "sofa.obj"},
    {"type": "mesh", "file": "sofa.obj", "materials": {"seat": "denim"}, "material": "steel"},
    {"type": "mesh", "file": "sofa.obj", "materials": {"seat": "denim"}},
    {"type": "mesh", "file": "painted.obj", "materials": {"default": "steel"}}]})");
  const auto names_in = [&](int object) {
    EXPECT_EQ(scene.objects.at(object).material, -1);
    std::vector<std::string> names;
    for (const int material : mesh_of(scene, object).materials) names.push_back(scene.materials.at(material).name);
    return names;
  };
  EXPECT_THAT(names_in(0), testing::ElementsAre("denim", "legs"));
  EXPECT_THAT(names_in(1), testing::ElementsAre("seat", "legs"));
  EXPECT_THAT(names_in(2), testing::ElementsAre("denim", "steel"));
  EXPECT_EQ(&mesh_of(scene, 3), &mesh_of(scene, 0));
  EXPECT_THAT(mesh_of(scene, 4).colors, testing::ElementsAre(glm::vec4(1), glm::vec4(1), glm::vec4(1)));

  const std::string misspelt = R"({"type": "mesh", "file": "sofa.obj", "materials": {"leg": {"type": "glass"}}})";
  EXPECT_THAT(message_of([&] { std::ignore = load(with_objects(misspelt)); }),
              testing::HasSubstr(R"(:1:65: unknown material of this model "leg"; did you mean "legs"?)"));
}

TEST_F(SceneFiles, AScatterInstancesAMesh) {
  const Scene scene = load(with_objects(R"({"type": "scatter", "count": 50, "min": [0, 0, 0], "max": [30, 0, 30],
    "object": {"type": "mesh", "file": "parts/a b.obj"}})"));
  EXPECT_EQ(scene.meshes.size(), 1);
  ASSERT_EQ(scene.objects.size(), 51);
  EXPECT_EQ(mesh_of(scene, 50).triangles.size(), 1);
  EXPECT_EQ(scene.objects[50].transform.translate.at(0).y, 0);
}

TEST(SceneFileSize, IsCheckedBeforeTheFileIsRead) {
  ScratchFolder folder;
  const std::filesystem::path file = folder.write("long.json", "");
  resize_file(file, std::uintmax_t{1} << 40);
  EXPECT_THAT(message_of([&] { load_scene(file); }), testing::HasSubstr("long.json: a scene file may have at most"));
}

TEST_F(SceneFiles, AFilmsTextureGoesUpToTheDefaultThickness) {
  const Scene scene = load(R"({"materials": {"film": {"type": "principled", "iridescence": {"file": "solid.tga"},
      "iridescence_thickness": {"file": "solid.tga"}}}})");
  EXPECT_EQ(scene.materials.at(0).iridescence.at(0), 1);
  EXPECT_EQ(scene.materials.at(0).iridescence_thickness.at(0), 400);
}

}  // namespace
}  // namespace cutrace
