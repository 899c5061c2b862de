#include <fmt/core.h>

#include <bit>

#include "imported.h"

namespace cutrace {
namespace {

using testing::ElementsAre;
using Ply = Importing;
using Stl = Importing;

std::string ply_header(const std::string& format, const std::string& type, const std::string& more = "") {
  return fmt::format(
      "ply\ncomment first\nformat {0} 1.0\nelement vertex 3\nproperty {1} x\nproperty {1} y\nproperty {1} z\n"
      "element face 1\nproperty list uchar int vertex_index\n{2}end_header\n",
      format, type, more);
}

const std::string binary_face = "\3" + packed<std::int32_t>({0, 1, 2});

TEST_F(Ply, BinaryDataMayBeginWithAnyByte) {
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    const auto x = std::bit_cast<float>(0x40000000 | byte);
    const std::string header =
        replaced(ply_header("binary_little_endian", "float"), "\n", byte % 3 == 0 ? "\r\n" : "\n");
    const Face face = load("a.ply", header + packed<float>({x, 0, 0, 3, 0, 0, 2, 1, 0}).append(binary_face)).at(0);
    ASSERT_THAT(face.corners, ElementsAre(near(x, 0, 0), near(3, 0, 0), near(2, 1, 0))) << byte;
  }
}

TEST_F(Ply, DoublesKeepAFarawayShapeInEveryEncoding) {
  const std::string points = packed<double>({4000000.01, 0, 0, 4000000.03, 0, 0, 4000000.01, 0.01, 0});
  std::string swapped = points + packed<std::int32_t>({0, 1, 2});
  for (int i = 0; i < 84; i += i < 72 ? 8 : 4) std::reverse(&swapped[i], &swapped[i + (i < 72 ? 8 : 4)]);
  swapped.insert(72, "\3");
  for (const std::string& file :
       {ply_header("binary_little_endian", "double").append(points).append(binary_face),
        ply_header("binary_big_endian", "float64") + swapped,
        ply_header("ascii", "double") + "4000000.01 0 0\r\n\r\n4000000.03 0 0 4000000.01\n0,01 0\n3 0 1 2.0"}) {
    EXPECT_THAT(load("a.ply", file).at(0).corners,
                ElementsAre(near(4000000.01, 0, 0), near(4000000.03, 0, 0), near(4000000.01, 0.01, 0)));
  }
}

TEST_F(Ply, FacesHaveTheirOwnColorsAndUvs) {
  folder.write("image.tga", red_image);
  const std::vector<Face> faces = load("a.ply", replaced(seed_file("faces.ply"), "4 3 2 1 0 0 1", "3 0 2 3 0 -1"));
  ASSERT_EQ(faces.size(), 2);
  const Mesh& mesh = *faces[0].mesh;
  EXPECT_EQ(texel(*faces[0].material).x, 255);
  EXPECT_THAT(mesh.uvs[faces[0].vertices.z], near(1, 1));
  EXPECT_THAT(mesh.colors[faces[0].vertices.x], near(1, 1, 1));
  EXPECT_THAT(mesh.colors[faces[1].vertices.x], near(0, 1, 0));
  EXPECT_THAT(mesh.normals[faces[1].vertices.x], near(0, 0, 1));
}

TEST_F(Ply, BadFilesAreRefusedWithTheirPlaceAndCause) {
  const std::string text = ply_header("ascii", "float") + "0 0 0\n1 0 0\n0 1 0\n";
  const std::string binary = ply_header("binary_little_endian", "float") + std::string(36, '\0') + binary_face;
  EXPECT_THAT(refusal("a.ply", text + "3 0 1"), HasSubstr("face 0 of 1: the file is cut short"));
  EXPECT_THAT(refusal("a.ply", binary.substr(0, binary.size() - 1)), HasSubstr("cut short"));
  EXPECT_THAT(refusal("a.ply", text + "3 0 1 2\n3 2 1 0\n"), HasSubstr("more numbers"));
  EXPECT_THAT(refusal("a.ply", text + "3 0 1 3\n"), HasSubstr("vertex 3 is out of range"));
  EXPECT_THAT(refusal("a.ply", replaced(binary, "vertex 3", "vertex 2000000000")), HasSubstr("cannot hold"));
  EXPECT_THAT(refusal("a.ply", replaced(text, "face 1", "face 0")), HasSubstr("no faces"));
  EXPECT_THAT(refusal("a.ply", replaced(text, "float y", "real y")), HasSubstr("'property real y'"));
}

TEST_F(Stl, TextAndBinaryFormsAgree) {
  const std::string text = seed_file("facet.stl");
  const std::string facet =
      packed<std::uint32_t>({1}) + packed<float>({0, 0, -1, 0, 0, 0, 1, 0, 0, 0, 1, 0}) + "\xff\xff";
  for (const std::string& file :
       {text, "\xef\xbb\xbf " + replaced(replaced(text, "vertex", "VERTEX"), "\n", "\r\n"),
        "solid empty\nendsolid\n" + text, replaced(text, "end", "end ") + "\x1a", replaced(text, " ", "\u00a0"),
        std::string(80, '\0') + facet, "solid" + std::string(75, ' ') + facet + "padding"}) {
    const std::vector<Face> faces = load("A.STL", file);
    ASSERT_EQ(faces.size(), 1);
    EXPECT_THAT(faces[0].area(), near(0, 0, 0.5));
    EXPECT_THAT(faces[0].material->color.at(0), near(0.5, 0.5, 0.5));
  }
  EXPECT_THAT(refusal("a.stl", text.substr(0, text.find("endsolid"))), HasSubstr("cut short"));
  EXPECT_THAT(refusal("a.stl", replaced(text, "vertex 1", "vertex one")), HasSubstr(":5: 'one'"));
  EXPECT_THAT(refusal("a.stl", "\xff\xfes"), HasSubstr("UTF-16"));
  EXPECT_THAT(refusal("a.stl", std::string(80, ' ') + replaced(facet, "\1", "\xff")), HasSubstr("holds 1 of its 255"));
}

TEST_F(Stl, TextFarFromTheOriginKeepsItsShape) {
  const std::vector<Face> faces =
      load("a.stl",
           "solid\nfacet normal 0 0 1\nouter loop\nvertex 4000000 0 0\nvertex 4000000.1 0 0\n"
           "vertex 4000000 1 0\nendloop\nendfacet\nendsolid\n");
  EXPECT_THAT(faces.at(0).area(), near(0, 0, 0.05));
}

TEST_F(Stl, FacetsShareTheirPoints) {
  const std::string facets = packed<float>({0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0}) + "  " +
                             packed<float>({0, 0, 1, 1, 0, 0, 2, 2, 0, 0, 1, 0}) + "  ";
  const std::vector<Face> faces = load("a.stl", std::string(80, ' ') + packed<std::uint32_t>({2}) + facets);
  EXPECT_EQ(faces.at(0).mesh->positions.size(), 4);
  EXPECT_THAT(faces.at(1).area(), near(0, 0, 1.5));
}

TEST_F(Stl, EveryBinaryFacetIsReadThoughTheHeaderCountsFewer) {
  constexpr std::uint32_t count = 17'000;
  std::string facets;
  for (std::uint32_t i = 0; i < count; ++i) {
    const auto z = static_cast<float>(i);
    facets += packed<float>({0, 0, 1, 0, 0, z, 1, 0, z, 0, 1, z}) + "  ";
  }
  for (const std::uint32_t stated : {count, 1U, 0U}) {
    const std::vector<Face> faces = load("a.stl", std::string(80, ' ') + packed<std::uint32_t>({stated}) + facets);
    ASSERT_EQ(faces.size(), count);
    EXPECT_THAT(faces.back().corners[2], near(0, 1, count - 1));
    EXPECT_EQ(scene.repairs.empty(), stated == count);
  }
}

}  // namespace
}  // namespace cutrace
