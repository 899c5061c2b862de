#include <fmt/core.h>

#include <numbers>
#include <random>

#include "imported.h"

namespace cutrace {
namespace {

using Obj = Importing;

TEST_F(Obj, EverySpellingOfAFileGivesTheSameMesh) {
  const std::string plain = "v 0.5 0 0\nv 2 0 -0.25\nv 0 3 0\nvt 0.5 1\nvn 0 0 1\nf 1/1/1 2/1/1 3/1/1\n";
  for (const std::string& text :
       {plain, replaced(plain, "\n", "\r\n"), replaced(plain, "\n", "\r"), replaced(plain, " ", " \t "),
        replaced(plain, "\n", " # C:\\notes\\\n"), replaced(plain, " ", " \\\r\n"), "\xef\xbb\xbf" + plain,
        replaced(plain, ".", ","), replaced(plain, " ", "\xc2\xa0"), replaced(plain, "0.5", "+5.E-1"),
        replaced(plain, "0.", "."), replaced(plain, "/1/1", "/-1/-1"), plain.substr(0, plain.size() - 1),
        plain + "l 1 2\np 3\nf 1 2\n", plain + std::string(3, '\0')}) {
    SCOPED_TRACE(text);
    const std::vector<Face> faces = load("a.OBJ", text);
    ASSERT_EQ(faces.size(), 1);
    EXPECT_THAT(faces[0].corners, testing::ElementsAre(near(0.5, 0, 0), near(2, 0, -0.25), near(0, 3, 0)));
    EXPECT_THAT(faces[0].mesh->uvs, testing::Each(near(0.5, 1)));
    EXPECT_THAT(faces[0].mesh->normals, testing::Each(near(0, 0, 1)));
  }
}

TEST_F(Obj, SettingsAndRelativeIndicesCarryAcrossTheParallelParts) {
  constexpr int count = 12'000;
  folder.write("a.mtl", "newmtl early\nnewmtl late\n");
  std::string text = "mtllib a.mtl\nusemtl early\n";
  for (int i = 0; i < count; ++i) {
    if (i == 7'000) text += "usemtl late\n";
    text += fmt::format("v {0} 0 \\\n0\nv {0} 1 0\nv {0} 1 1\nv {0} 0 1\nf -4 -3 \\\n-2 -1\n", i);
  }
  const std::vector<Face> faces = load("a.obj", text);
  ASSERT_EQ(faces.size(), 2 * count);
  for (int i = 0; i < 2 * count; ++i) {
    ASSERT_EQ(faces[i].corners[2].x, i / 2);
    ASSERT_EQ(faces[i].material->name, i / 2 < 7'000 ? "early" : "late");
  }
  EXPECT_THAT(refusal("a.obj", text + "v 1 x 1\n"), HasSubstr(fmt::format("a.obj:{}:", 7 * count + 4)));
}

TEST_F(Obj, BadFilesAreRefusedWithTheirLineAndCause) {
  const auto after_triangle = [&](const std::string& line) { return refusal("a.obj", one_triangle + line); };
  EXPECT_THAT(after_triangle("f 1 2 4\n"), HasSubstr(":5: vertex 4 is out of range"));
  EXPECT_THAT(after_triangle("f 1 2 -4\n"), HasSubstr(":5: vertex -4 is out of range"));
  EXPECT_THAT(after_triangle("f 0 1 2\n"), HasSubstr(":5: vertex 0 is out of range"));
  EXPECT_THAT(after_triangle("f 1 2 4294967299\n"), HasSubstr("out of range"));
  EXPECT_THAT(after_triangle("vn 0 0 1\nf 1//1 2//1 3//2\n"), HasSubstr(":6: normal 2 is out of range"));
  EXPECT_THAT(after_triangle("v 1 two 3\n"), HasSubstr(":5: 'two' is not a number"));
  EXPECT_THAT(after_triangle("v 1.5.2 2 3\n"), HasSubstr("not a number"));
  EXPECT_THAT(after_triangle("v 1 2"), HasSubstr("cut short"));
  EXPECT_THAT(after_triangle("f 1 2"), HasSubstr("cut short"));
  EXPECT_THAT(after_triangle("f 1 2" + std::string(99, '\0')), HasSubstr("cut short"));
  EXPECT_THAT(after_triangle("f 1/1 2/1 3/"), HasSubstr("cut short"));
  EXPECT_THAT(after_triangle("f 1//1 2//1 3"), HasSubstr("cut short"));
  EXPECT_EQ(after_triangle("f 1/ 2/ 3/"), "accepted");
  EXPECT_THAT(after_triangle("f" + repeated(" 1", 100'001)), HasSubstr("limit"));
  EXPECT_THAT(refusal("a.obj", ""), HasSubstr("empty"));
  EXPECT_THAT(refusal("a.obj", "Please sign in.\n"), HasSubstr("no faces"));
  EXPECT_THAT(refusal("a.obj", "\xff\xfev"), HasSubstr("UTF-16"));
  EXPECT_THAT(refusal("a.obj", "version https://git-lfs.github.com/spec/v1\n"), HasSubstr("LFS"));
  EXPECT_THAT(refusal("a.obj", "\n<!DOCTYPE html>\n"), HasSubstr("web page"));
  EXPECT_THAT(refusal("a.obj", "PK\3\4"), HasSubstr("archive"));
}

TEST_F(Obj, ConcavePolygonsKeepTheirArea) {
  std::mt19937 random(5);
  for (int trial = 0; trial < 300; ++trial) {
    // A star, or a comb whose corners lie on a grid and so often in line.
    std::vector<glm::dvec2> outline;
    const int count = 4 + static_cast<int>(random() % 30);
    for (int i = 0; i < count; ++i) {
      const double reach = 1 + static_cast<double>(random() % 4);
      const double angle = 2 * std::numbers::pi * i / count;
      if (trial % 2 == 0) outline.emplace_back(reach * std::cos(angle), reach * std::sin(angle));
      if (trial % 2 == 1) outline.insert(outline.end(), {{-i, reach}, {-i - 1, reach}});
    }
    if (trial % 2 == 1) outline.insert(outline.end(), {{-count, 0}, {0, 0}});
    std::ranges::rotate(outline, outline.begin() + static_cast<int>(random() % count));
    std::string text;
    std::string face = "f";
    double area = 0;
    for (std::size_t i = 0; i < outline.size(); ++i) {
      const glm::dvec2 next = outline[(i + 1) % outline.size()];
      area += (outline[i].x * next.y - outline[i].y * next.x) / 2;
      text += fmt::format("v {} 7 {}\n", outline[i].x, outline[i].y);
      face += fmt::format(" {}", i + 1);
    }
    double covered = 0;
    for (const Face& triangle : load("a.obj", text + face)) covered += glm::length(triangle.area());
    ASSERT_NEAR(covered, area, 1e-3) << text;
  }
}

TEST_F(Obj, APolygonKeepsTheHoleThatABridgeLeadsTo) {
  double covered = 0;
  for (const Face& face :
       load("a.obj",
            "v 0 0 0\nv 3 0 0\nv 3 3 0\nv 0 3 0\nv 1 1 0\nv 1 2 0\nv 2 2 0\nv 2 1 0\nf 1 2 3 4 1 5 6 7 8 5\n")) {
    covered += std::abs(face.area().z);
  }
  EXPECT_DOUBLE_EQ(covered, 8);
}

TEST_F(Obj, SmoothingFollowsGroupsAndTheOption) {
  const std::string corners = "v 0 0 0\nv 0 1 0\nv -1 0 -1\nv 1 0 -1\nvt 0 0\nvt 1 1\n";
  const auto ridge_normal = [&](const std::string& faces) {
    const Mesh& mesh = *load("a.obj", corners + faces).at(0).mesh;
    return mesh.normals.empty() ? glm::vec3(0) : mesh.normals[mesh.triangles[0].x];
  };
  EXPECT_THAT(ridge_normal("f 1 2 3\nf 1 4 2\n"), near(0, 0, 0));
  EXPECT_THAT(ridge_normal("s 1\nf 1/1 2/1 3/1\nf 1 1 2\nf 1/2 4/2 2/2\n"), near(0, 0, 1));
  EXPECT_THAT(ridge_normal("s 1\nf 1 2 3\ns 2\nf 1 4 2\n"), near(-std::sqrt(0.5), 0, std::sqrt(0.5)));
  options.smooth = true;
  EXPECT_THAT(ridge_normal("v 0 0 0\nf 1 2 3\nf 5 4 2\n"), near(0, 0, 1));
}

TEST_F(Obj, BadNormalsAndFacesAreRepairedAndListed) {
  const std::vector<Face> faces = load("a.obj",
                                       "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nv nan 0 0\nvn 0 0 -2\nvn -1.#IND 0 0\nf "
                                       "1//1 2//1 3//1\nf 2//2 4//2 3//0\nf 1 1 2\nf 1 2 5\n");
  ASSERT_EQ(faces.size(), 2);
  EXPECT_THAT(faces[0].mesh->normals[faces[0].vertices.x], near(0, 0, 1));
  EXPECT_THAT(faces[1].mesh->normals[faces[1].vertices.x], near(0, 0, 0));
  EXPECT_THAT(scene.repairs, AllOf(Contains(HasSubstr("no area: 2")), Contains(HasSubstr("inverted normals: 3")),
                                   Contains(HasSubstr("zero ones: 1"))));
}

TEST_F(Obj, CoincidentFacesLeaveOneForEachSide) {
  folder.write("a.mtl", "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\nnewmtl glass\nillum 7\n");
  const std::string square = "mtllib a.mtl\n" + repeated("v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n", 2);
  const auto pair = [&](const char* front, const char* back, const char* face) {
    return load("a.obj", fmt::format("{}usemtl {}\nf 1 2 3 4\nusemtl {}\nf {}\n", square, front, back, face));
  };
  const std::vector<Face> faces = pair("red", "blue", "8 7 6 5");
  ASSERT_EQ(faces.size(), 4);
  for (const Face& face : faces) {
    EXPECT_TRUE(face.material->one_sided);
    EXPECT_EQ(face.material->name, face.area().z > 0 ? "red" : "blue");
  }
  EXPECT_EQ(pair("red", "red", "8 7 6 5").size(), 2);
  EXPECT_FALSE(scene.materials.at(0).one_sided);
  EXPECT_EQ(pair("red", "blue", "6 7 8 5").size(), 2);
  EXPECT_EQ(pair("glass", "glass", "4 3 2 1").size(), 2);
  EXPECT_TRUE(scene.materials.at(0).thin);
}

TEST_F(Obj, AFarawayModelKeepsItsShape) {
  const Face face =
      load("a.obj", "v 0 0 0\nv 4000000.01 5300000 1\nv 4000000.03 5300000 1\nv 4000000 5300000.02 1\nf 2 3 4\n").at(0);
  EXPECT_THAT(face.corners, testing::ElementsAre(near(4000000.01, 5300000, 1), near(4000000.03, 5300000, 1),
                                                 near(4000000, 5300000.02, 1)));
}

TEST_F(Obj, VertexColorsAreSrgbOnWhite) {
  for (const char* color : {"1 0.50196 0", "255 128 0"}) {
    const Face face = load("a.obj", fmt::format("v 0 0 0 {0}\nv 1 0 0 {0}\nv 0 1 0 {0}\nf 1 2 3\n", color)).at(0);
    EXPECT_THAT(face.mesh->colors.at(0), near(1, 0.21586, 0));
    EXPECT_THAT(face.material->color.at(0), near(1, 1, 1));
  }
}

TEST_F(Obj, ModelsReadTogetherKeepTheirOwnMaterials) {
  std::vector<ModelRequest> requests;
  for (const std::string name : {"a", "b", "c"}) {
    folder.write(name + ".tga", tga_bytes(1, {{name[0], 0, 0, 255}}));
    folder.write(name + ".mtl", "newmtl paint\nmap_Kd " + name + ".tga");
    requests.push_back({folder.write(name + ".obj", fmt::format("mtllib {}.mtl\n{}", name, one_triangle))});
  }
  const std::vector<Model> models = import_models(requests, scene);
  for (int i = 0; i < 3; ++i) {
    const Mesh& mesh = scene.meshes.at(std::get<MeshInstance>(models[i].objects.at(0).shape).mesh);
    EXPECT_EQ(texel(scene.materials.at(mesh.materials.at(0))).x, 'a' + i);
  }
  EXPECT_EQ(scene.sources.size(), 9);
}

}  // namespace
}  // namespace cutrace
