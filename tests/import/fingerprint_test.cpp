// A checkpoint resumes only if its model loads to the very same values. These hashes are those of version 0.1.0.
#include "host/render/scene_fingerprint.h"
#include "imported.h"

namespace cutrace {
namespace {

struct StoredFingerprint : Importing {
  std::uint64_t of(const std::string& name, const std::string& bytes) {
    load(name, bytes);
    return scene_fingerprint(scene, 0);
  }
};

TEST_F(StoredFingerprint, HoldsForEachFormat) {
  EXPECT_EQ(of("faces.ply", seed_file("faces.ply")), 0xce8754cad8dcf7d0U);
  EXPECT_EQ(of("facet.stl", seed_file("facet.stl")), 0x747a369b3dfab3a9U);
  EXPECT_EQ(of("card.fbx", seed_file("card.fbx")), 0xde6f48cbc54903b9U);
  EXPECT_EQ(of("card.dae", seed_file("card.dae")), 0xd5edd93b620e1cb1U);
  EXPECT_EQ(of("quads.obj", seed_file("quads.obj")), 0x1d3038c2760fc49bU);
  options.two_sided = true;  // That version showed both sides, and its checkpoints go on so.
  EXPECT_EQ(of("parts.gltf", seed_file("parts.gltf")), 0x1b84c171ee185d89U);
  const std::string facet = packed<std::uint32_t>({1}) + packed<float>({0, 0, 1, 0.1F, 0, 0, 1, 0.2F, 0, 0, 1, 0.3F});
  EXPECT_EQ(of("a.stl", std::string(80, ' ') + facet + "  "), 0xb916311886dd6161U);
}

TEST_F(StoredFingerprint, HoldsForDecimalsThatAreNotRoundedToTheNearest) {
  const std::string ply = R"(ply
format ascii 1.0
element vertex 3
property float x
property float y
property float z
property float nx
property float ny
property float nz
property float s
property double t
element face 1
property list uchar int vertex_indices
end_header
0.1 0 0 0.3 1e-3 0.9 1.151 0.1234567890123456789
1.7 0 0 -.27 3.3E-2 0.8 2.937 7.7e-7
0 1.3 0 0,11 +0.2 0.7 7.1e-5 1.1
3 0 1 2
)";
  EXPECT_EQ(of("a.ply", ply), 0x21a3b60e6f2d9837U);
  folder.write("a.mtl", "newmtl paint\nKd 0.3 0.7 0.123456789012\nNs 96.078431\nNi 1.45\nTr 0.00007\n");
  const std::string obj = R"(mtllib a.mtl
v 4000000.123456789 0.3 0.7
v 4000001.7 0.3 7e-1
v 4000000.3 1.1 0.7
f 1 2 3
)";
  EXPECT_EQ(of("a.obj", obj), 0xce2833e79df3b7bcU);
}

}  // namespace
}  // namespace cutrace
