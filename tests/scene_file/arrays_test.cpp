#include "host/import/scene_file/arrays.h"

#include "scene_text.h"

namespace cutrace {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string with_triangle(const std::string& more) {
  return with_objects(R"({"type": "mesh", "positions": [[0, 0, 0], [2, 0, 0], [0, 2, 0]])" + more + "}");
}

TEST(MeshInScene, HasItsVerticesInTheirOrder) {
  const Scene scene = parse_scene(with_triangle(R"(, "name": "sail", "triangles": [[2, 0, 1]], "smooth": true,
      "normals": [[0, 3, 0], [0, 0, 0], [0, 0, 0]], "colors": [[1, 0, 0], [0, 1, 0, 0.5], [0, 0, 1]])"));
  const Mesh& mesh = scene.meshes.at(std::get<MeshInstance>(scene.objects.at(0).shape).mesh);
  EXPECT_EQ(mesh.name, "sail");
  EXPECT_EQ(mesh.positions.at(1), glm::vec3(2, 0, 0));
  EXPECT_THAT(mesh.triangles, ElementsAre(glm::uvec3(2, 0, 1)));
  EXPECT_THAT(mesh.normals, ElementsAre(glm::vec3(0, 1, 0), glm::vec3(0, 0, 1), glm::vec3(0, 0, 1)));
  EXPECT_THAT(mesh.colors, ElementsAre(glm::vec4(1, 0, 0, 1), glm::vec4(0, 1, 0, 0.5), glm::vec4(0, 0, 1, 1)));
}

TEST(MeshInScene, IsRefusedWhereItIsWrong) {
  EXPECT_THAT(refusal_of(with_triangle("")), HasSubstr(R"(needs the key "triangles")"));
  EXPECT_THAT(refusal_of(with_triangle(R"(, "triangles": [[0, 1, 3]])")), HasSubstr("from 0 to 2, found 3"));
  EXPECT_THAT(refusal_of(with_triangle(R"(, "triangles": [0, 1, 2])")), HasSubstr("a list of 3 numbers"));
  EXPECT_THAT(refusal_of(with_triangle(R"(, "triangles": [], "uvs": [[0, 0]])")), HasSubstr("1 of these for 3"));
  EXPECT_THAT(refusal_of(with_triangle(R"(, "file": "a.obj")")), HasSubstr("not both"));
}

TEST(ImageArray, IsAKeyOnlyOfATextThatComesWithArrays) {
  const std::string text = R"({"materials": {"m": {"type": "diffuse", "color": {"image": "a"}}}})";
  EXPECT_THAT(refusal_of(text), HasSubstr(R"(unknown key "image")"));
  const std::array<std::uint8_t, 4> grey_and_alpha{10, 20, 30, 40};
  scene_file::Arrays arrays;
  arrays["a"] = {{2, 1, 2}, grey_and_alpha};
  const Bitmap bitmap = parse_scene_source({"scene", text, &arrays}, {}).bitmaps.at(0);
  EXPECT_EQ(bitmap.height, 2);
  EXPECT_THAT(bitmap.pixels, ElementsAre(glm::u8vec4(10, 10, 10, 20), glm::u8vec4(30, 30, 30, 40)));
}

}  // namespace
}  // namespace cutrace
