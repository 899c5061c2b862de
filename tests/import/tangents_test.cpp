#include "cutrace/load.h"
#include "host/import/geometry/vertices.h"
#include "imported.h"

namespace cutrace {
namespace {

/// Two triangles that share the edge along Y, and a normal. `uv` is that of the left one's far corner.
std::string two_wings(const std::string& uv) {
  return "mtllib a.mtl\nv 0 0 0\nv 0 1 0\nv 1 0 0\nv -1 0 0\nvn 0 0 1\nvt 0 0\nvt 0 1\nvt 1 0\nvt " + uv +
         "\nf 1/1/1 3/3/1 2/2/1\nf 1/1/1 2/2/1 4/4/1\n";
}

struct Tangents : Importing {
  Tangents() {
    folder.write("flat.tga", tga_bytes(1, {{128, 128, 255, 255}}));
    folder.write("a.mtl", "newmtl a\nnorm flat.tga\n");
  }

  static glm::dvec4 tangent(const Face& face, int corner) { return face.mesh->tangents.at(face.vertices[corner]); }
};

TEST_F(Tangents, AreTheMeanOfTheFacesAtAVertex) {
  // On the left, u grows along the diagonal.
  const std::vector<Face> faces = load("a.obj", two_wings("-1 -1"));
  const glm::dvec4 between(std::cos(glm::radians(22.5)), -std::sin(glm::radians(22.5)), 0, 1);
  EXPECT_THAT(tangent(faces.at(0), 0), is_near(between));
  EXPECT_THAT(tangent(faces.at(1), 0), is_near(between));
  EXPECT_THAT(tangent(faces.at(0), 1), is_near(glm::dvec4(1, 0, 0, 1)));
}

TEST_F(Tangents, AreNotMixedAcrossAMirroredSeam) {
  const std::string third_wing = "v 1 1 0\nvt 2 1.5\nf 2/2/1 3/3/1 5/5/1\n";
  const std::vector<Face> faces = load("a.obj", two_wings("1 0") + third_wing);
  EXPECT_THAT(tangent(faces.at(0), 0), is_near(glm::dvec4(1, 0, 0, 1)));
  EXPECT_THAT(tangent(faces.at(1), 0), is_near(glm::dvec4(-1, 0, 0, -1)));
  EXPECT_THAT(faces.at(1).corners[1], near(0, 1, 0));
}

TEST_F(Tangents, AVertexThatIsSplitKeepsItsSkinAndMorphs) {
  Mesh mesh{.positions = {{0, 0, 0}, {1, 0, 0}}};
  mesh.deformation.influences = {{0, 1}, {0, 0}, {1, 0.25F}, {2, 0.75F}};
  mesh.deformation.targets = {{.offsets = {{1, {0, 5, 0}}}}};
  copy_vertices(mesh, {1, 0});
  EXPECT_THAT(mesh.positions.at(2), near(1, 0, 0));
  EXPECT_EQ(mesh.deformation.influences.at(5).joint, 2);
  EXPECT_EQ(mesh.deformation.influences.at(6).weight, 1);
  ASSERT_EQ(mesh.deformation.targets[0].offsets.size(), 2);
  EXPECT_EQ(mesh.deformation.targets[0].offsets[1].vertex, 2);
}

TEST_F(Tangents, AreMadeOnlyWhereTheyShow) {
  EXPECT_THAT(load("a.obj", two_wings("-1 0")).at(0).mesh->tangents, IsEmpty());
  folder.write("a.mtl", "newmtl a\nmap_Kd flat.tga\n");
  EXPECT_THAT(load("a.obj", two_wings("-1 -1")).at(0).mesh->tangents, IsEmpty());
  const std::string repainted =
      R"({"objects": [{"type": "mesh", "file": "a.obj", "material": {"type": "principled", "anisotropy": 0.5}}]})";
  EXPECT_EQ(load_scene(folder.write("a.json", repainted)).meshes.at(0).tangents.size(), 4);
}

}  // namespace
}  // namespace cutrace
