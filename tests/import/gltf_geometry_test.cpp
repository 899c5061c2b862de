#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <fmt/core.h>
#include <meshoptimizer.h>

#include <random>

#include "gltf_writer.h"

namespace cutrace {
namespace {

using testing::ElementsAre;
using GltfGeometry = GltfFile;

TEST_F(GltfGeometry, InterleavedQuantizedAndSparseAccessors) {
  const int rows = accessor<std::int16_t>({9, 0, 0, 0, 9, -32768, 0, 0, 9, 9, 9, 9}, "VEC3", true);
  json["accessors"][rows].update({{"byteOffset", 2}, {"count", 3}});
  json["bufferViews"][rows]["byteStride"] = 8;
  json["accessors"][rows]["sparse"] = {{"count", 1},
                                       {"indices", {{"bufferView", view("\2")}, {"componentType", 5121}}},
                                       {"values", {{"bufferView", view(packed<std::int16_t>({0, 32767, 0}))}}}};
  primitive()["attributes"] = {{"POSITION", rows},
                               {"TEXCOORD_0", accessor<std::uint8_t>({0, 51, 0, 0, 0, 0}, "VEC2", true)}};
  const Face face = faces().at(0);
  EXPECT_THAT(face.corners, ElementsAre(near(0, 0, 0), near(-1, 0, 0), near(0, 1, 0)));
  EXPECT_THAT(face.mesh->uvs[0], near(0, 0.8));
}

TEST_F(GltfGeometry, StripsAndFansKeepTheirFront) {
  primitive()["attributes"]["POSITION"] = accessor<float>({0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0}, "VEC3");
  for (const int mode : {5, 6}) {
    primitive()["mode"] = mode;
    primitive()["indices"] =
        mode == 5 ? accessor<std::uint8_t>({0, 1, 3, 2}, "SCALAR") : accessor<std::uint32_t>({0, 1, 2, 3}, "SCALAR");
    const std::vector<Face> both = faces();
    ASSERT_EQ(both.size(), 2);
    for (const Face& face : both) EXPECT_THAT(face.area(), near(0, 0, 0.5));
  }
  EXPECT_THAT(refusal_with("/meshes/0/primitives/0/mode", "1"), HasSubstr("no faces"));
}

TEST_F(GltfGeometry, PrimitivesTakeOnlyTheSharedVerticesThatTheyUse) {
  std::vector<float> points(3000);
  points[3 * 500] = points[3 * 999 + 1] = 1;
  points[3 * 7 + 2] = 2;
  primitive() = {{"attributes", {{"POSITION", accessor(points, "VEC3")}}},
                 {"indices", accessor<std::uint16_t>({7, 500, 999}, "SCALAR")}};
  json["meshes"][0]["primitives"].push_back({{"attributes", {{"POSITION", 0}, {"COLOR_0", 0}}}});
  const std::vector<Face> both = faces();
  EXPECT_THAT(both.at(0).corners, ElementsAre(near(0, 0, 2), near(1, 0, 0), near(0, 1, 0)));
  EXPECT_THAT(both[0].mesh->colors,
              ElementsAre(near(1, 1, 1), near(1, 1, 1), near(1, 1, 1), near(0, 0, 0), near(1, 0, 0), near(0, 1, 0)));
}

TEST_F(GltfGeometry, AnyMatrixPlacesTheMeshExactly) {
  std::mt19937 random(3);
  const std::vector<float> points{1, 0, 0, 0, 1, 0, 0, 0, 1};
  primitive()["attributes"]["POSITION"] = accessor(points, "VEC3");
  for (int trial = 0; trial < 200; ++trial) {
    // Small whole numbers make many shears, mirrors and singular matrices.
    std::vector<double> m(16);
    for (int i = 0; i < 16; ++i)
      m[i] = i % 4 == 3 ? static_cast<double>(i == 15) : static_cast<double>(random() % 4) - 1;
    json["nodes"][0]["matrix"] = m;
    const Face face = faces().at(0);
    for (int i = 0; i < 3; ++i) {
      ASSERT_THAT(face.corners[i], near(m[4 * i] + m[12], m[4 * i + 1] + m[13], m[4 * i + 2] + m[14])) << json["nodes"];
    }
  }
}

TEST_F(GltfGeometry, NodesShareOneMesh) {
  set("/nodes", R"([{"children": [1, 2], "scale": [2, 2, 2]}, {"mesh": 0, "rotation": [0, 0, 1, 1]}, {"mesh": 0}])");
  json["nodes"][2]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["TRANSLATION"] =
      accessor<float>({0, 0, 1, 0, 0, 2}, "VEC3");
  const std::vector<Face> all = faces();
  ASSERT_EQ(all.size(), 3);
  EXPECT_EQ(scene.meshes.size(), 1);
  EXPECT_THAT(all[0].corners[1], near(0, 2, 0));
  EXPECT_THAT(all[2].corners[1], near(2, 0, 4));
}

TEST_F(GltfGeometry, MorphsThenSkinsGiveTheDefaultPose) {
  set("/nodes",
      R"([{"children": [1, 2, 3], "translation": [0, 0, 5]}, {"mesh": 0, "skin": 0, "scale": [9, 9, 9], "weights": [0.5]},
                    {"translation": [4, 0, 0]}, {"scale": [3, 3, 3]}])");
  json["skins"][0] = {{"joints", {2, 3}},
                      {"inverseBindMatrices", accessor<float>({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -2, 0, 0, 1,
                                                               1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0,  0, 0, 1},
                                                              "MAT4")}};
  primitive()["targets"][0]["POSITION"] = 0;
  primitive()["attributes"]["JOINTS_0"] = accessor<std::uint8_t>({0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0}, "VEC4");
  primitive()["attributes"]["WEIGHTS_0"] = accessor<float>({1, 0, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0}, "VEC4");
  EXPECT_THAT(faces().at(0).corners, ElementsAre(near(2, 0, 5), near(4.5, 0, 5), near(1, 3, 5)));
  EXPECT_THAT(refusal_with("/skins/0/joints", "[2]"), HasSubstr("joint 1 is out of range"));
}

TEST_F(GltfGeometry, AnimationsPlayByTheirInterpolation) {
  const int times = accessor<float>({0, 2}, "SCALAR");
  set("/animations/0/channels/0", R"({"sampler": 0, "target": {"node": 0, "path": "translation"}})");
  const auto x_at_half_second = [&](const char* kind, const std::vector<float>& values) {
    json["animations"][0]["samplers"][0] = {
        {"input", times}, {"output", accessor(values, "VEC3")}, {"interpolation", kind}};
    return faces(0.5).at(0).corners[0].x;
  };
  EXPECT_DOUBLE_EQ(x_at_half_second("LINEAR", {0, 0, 0, 8, 0, 0}), 2);
  EXPECT_DOUBLE_EQ(x_at_half_second("STEP", {1, 0, 0, 8, 0, 0}), 1);
  // The cube of the time: it leaves 0 level, and reaches 8 at a slope of 12.
  EXPECT_NEAR(x_at_half_second("CUBICSPLINE", {0, 0, 0, 0, 0, 0, 0, 0, 0, 12, 0, 0, 8, 0, 0, 0, 0, 0}), 0.125, 1e-3);
  EXPECT_EQ(model.duration, 2);
}

TEST_F(GltfGeometry, DracoIsDecoded) {
  draco::TriangleSoupMeshBuilder builder;
  builder.Start(1);
  const int id = builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
  const std::array<float, 9> points{0, 0, 0, 4, 0, 0, 0, 3, 0};
  builder.SetAttributeValuesForFace(id, draco::FaceIndex(0), points.data(), &points[3], &points[6]);
  draco::EncoderBuffer encoded;
  ASSERT_TRUE(draco::Encoder().EncodeMeshToBuffer(*builder.Finalize(), &encoded).ok());
  set("/accessors",
      R"([{"componentType": 5126, "type": "VEC3", "count": 3}, {"componentType": 5123, "type": "SCALAR", "count": 3}])");
  primitive()["indices"] = 1;
  primitive()["extensions"]["KHR_draco_mesh_compression"] = {{"bufferView", view({encoded.data(), encoded.size()})},
                                                             {"attributes", {{"POSITION", id}}}};
  EXPECT_THAT(faces().at(0).area(), near(0, 0, 6));
  EXPECT_THAT(refusal_with("/bufferViews/1/byteLength", "15"), HasSubstr("Draco"));
}

TEST_F(GltfGeometry, BuffersComeFromUrisWithinTheRoot) {
  json["buffers"][0]["uri"] = "../my%20mesh+1.bin";
  folder.write("my mesh+1.bin", buffer);
  EXPECT_EQ(load("inner/a.gltf", "\xef\xbb\xbf" + json.dump()).size(), 1);
  options.root = folder.path() / "inner";
  EXPECT_THAT(refusal("inner/a.gltf", json.dump()),
              AllOf(HasSubstr("'../my mesh+1.bin' lies outside"), HasSubstr("--root")));
  json["buffers"][0]["uri"] = "data:application/x-any;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA";
  EXPECT_THAT(load("inner/a.gltf", json.dump()).at(0).area(), near(0, 0, 0.5));
}

TEST_F(GltfGeometry, MeshoptViewsAreDecoded) {
  const auto compress = [&](int index, const std::vector<unsigned char>& bytes, nlohmann::json keys) {
    keys.update(json["bufferViews"][view({bytes.begin(), bytes.end()})]);
    json["bufferViews"][index]["buffer"] = 1;
    json["bufferViews"][index]["extensions"]["EXT_meshopt_compression"] = keys;
  };
  // The exponential filter has an exponent in the top byte, so these are 0, 3 x 2 and 5.
  const std::vector<std::uint32_t> points{0, 0, 0, 0x01000003, 0, 0, 0, 5, 0};
  const std::vector<std::uint32_t> corners{0, 2, 1};
  primitive()["indices"] = accessor<std::uint32_t>({0, 0, 0}, "SCALAR");
  std::vector<unsigned char> bytes(1000);
  bytes.resize(meshopt_encodeVertexBuffer(bytes.data(), bytes.size(), points.data(), 3, 12));
  compress(0, bytes, {{"mode", "ATTRIBUTES"}, {"filter", "EXPONENTIAL"}, {"count", 3}, {"byteStride", 12}});
  bytes.resize(1000);
  bytes.resize(meshopt_encodeIndexBuffer(bytes.data(), bytes.size(), corners.data(), 3));
  compress(1, bytes, {{"mode", "TRIANGLES"}, {"count", 3}, {"byteStride", 4}});
  set("/buffers/1", R"({"uri": "absent.bin", "extensions": {"EXT_meshopt_compression": {"fallback": true}}})");
  set("/extensionsRequired", R"(["EXT_meshopt_compression"])");
  EXPECT_THAT(faces().at(0).area(), near(0, 0, -15));
  const std::string keys = "/bufferViews/0/extensions/EXT_meshopt_compression/";
  EXPECT_THAT(refusal_with(keys + "byteStride", "6"), HasSubstr("elements of 6 bytes"));
  EXPECT_THAT(refusal_with(keys + "count", "2000000000"), HasSubstr("too short"));
  EXPECT_THAT(refusal_with(keys + "byteLength", "20"), HasSubstr("damaged"));
}

TEST_F(GltfGeometry, WhatCannotBeShownIsNamed) {
  EXPECT_THAT(refusal_with("/asset/minVersion", R"("2.1")"), HasSubstr("glTF 2.1"));
  EXPECT_THAT(refusal_with("/extensionsRequired", R"(["KHR_texture_basisu"])"), HasSubstr("KTX2"));
  EXPECT_THAT(refusal_with("/meshes/0/primitives/0/mode", "0"), HasSubstr("only points"));
  set("/meshes/0/primitives/1", R"({"attributes": {"POSITION": 0}, "mode": 3})");
  set("/extensionsRequired", R"(["EXT_lights_image_based"])");
  EXPECT_EQ(faces().size(), 1);
  EXPECT_THAT(scene.warnings, ElementsAre(HasSubstr("EXT_lights_image_based"), HasSubstr("its lines are not drawn")));
  load("a.obj", one_triangle + "p 1\nl 1 2\n");
  EXPECT_THAT(scene.warnings, ElementsAre(HasSubstr("its points and lines are not drawn")));
}

TEST_F(GltfGeometry, BadFilesAreRefusedWithTheirPlaceAndCause) {
  EXPECT_THAT(refusal("a.glb", glb().substr(0, glb().size() - 5)), HasSubstr("cut short"));
  EXPECT_THAT(refusal("a.gltf", "{\n\"asset\": }"), HasSubstr("line 2"));
  EXPECT_THAT(refusal("a.gltf", repeated("[", 100'000)), HasSubstr("limit"));
  EXPECT_THAT(refusal_with("/asset/version", R"("1.0")"), HasSubstr("glTF 1.0"));
  EXPECT_THAT(refusal_with("/extensionsRequired", R"(["ACME_materials_fur"])"), HasSubstr("ACME_materials_fur"));
  EXPECT_THAT(refusal_with("/accessors/0/count", "4"), HasSubstr("accessor 0 has 4 elements"));
  EXPECT_THAT(refusal_with("/accessors/0/count", "18446744073709551615"), HasSubstr("limit"));
  EXPECT_THAT(refusal_with("/accessors/0", R"({"componentType": 5126, "type": "VEC3", "count": 900000000})"),
              HasSubstr("does not hold"));
  EXPECT_THAT(refusal_with("/bufferViews/0/byteOffset", "18446744073709551615"), HasSubstr("buffer view 0"));
  EXPECT_THAT(refusal_with("/meshes/0/primitives/0/material", "3"), HasSubstr("material 3 is out of range"));
  EXPECT_THAT(refusal_with("/nodes/0/children", "[0]"), HasSubstr("its own ancestor"));
  EXPECT_THAT(refusal_with("/nodes/0/scale", "[1e300, 1, 1]"), HasSubstr("beyond"));
  primitive()["indices"] = accessor<std::uint8_t>({0, 1, 3}, "SCALAR");
  EXPECT_THAT(refusal("a.glb", glb()), HasSubstr("mesh 0: vertex 3 is out of range"));
}

TEST_F(GltfGeometry, DeepAndMultiplyingTreesAreRefused) {
  const auto chain = [&](int length, int copies) {
    std::string nodes = "[";
    for (int i = 1; i <= length; ++i)
      nodes += fmt::format(R"({{"children": [{}{}]}},)", repeated(fmt::format("{},", i), copies - 1), i);
    return refusal_with("/nodes", nodes + R"({"mesh": 0}])");
  };
  EXPECT_EQ(chain(200, 1), "accepted");
  EXPECT_THAT(chain(2'000, 1), HasSubstr("nest deeper"));
  EXPECT_THAT(chain(60, 2), HasSubstr("more copies"));
}

}  // namespace
}  // namespace cutrace
