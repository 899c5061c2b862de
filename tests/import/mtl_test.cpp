#include <sys/stat.h>

#include "host/import/import.h"
#include "imported.h"

namespace cutrace {
namespace {

using Mtl = Importing;

TEST_F(Mtl, PlainValues) {
  const Material& lambert = load_mtl("KD 0,25\nKs 0 0 0\nKa 1 1 1\nKe 3 2 1 # lamp\n");
  EXPECT_THAT(lambert.color.at(0), near(0.25, 0.25, 0.25));
  EXPECT_THAT(lambert.emission.at(0), near(3, 2, 1));
  EXPECT_EQ(lambert.specular.at(0), 0);
  const Material& plastic = load_mtl("Ks 0.5\nNs 250\nNi 1.45\n");
  EXPECT_EQ(plastic.specular.at(0), 1);
  EXPECT_THAT(plastic.specular_color.at(0), near(1, 1, 1));
  EXPECT_NEAR(plastic.roughness.at(0), 0.5, 1e-9);
  EXPECT_NEAR(plastic.ior.at(0), 1.45, 1e-9);
  const Material& physical = load_mtl("Ns 900\nPr 0.25\nPm 7\nPc 0.5\nillum 5\n");
  EXPECT_EQ(physical.type, MaterialType::principled);
  EXPECT_THAT(glm::dvec3(physical.roughness.at(0), physical.metallic.at(0), physical.clearcoat.at(0)),
              near(0.25, 1, 0.5));
  EXPECT_THAT(load_mtl("Kd spectral a.rfl\n").color.at(0), near(0.8, 0.8, 0.8));
  EXPECT_THAT(scene.warnings, Contains(HasSubstr("a.mtl:2: cannot read 'Kd spectral")));
}

TEST_F(Mtl, DWinsOverTr) {
  EXPECT_EQ(load_mtl("d 0.25\nTr 0.5\n").opacity.at(0), 0.25);
  EXPECT_EQ(load_mtl("Tr 0.5\nd 0.25\n").opacity.at(0), 0.25);
  EXPECT_EQ(load_mtl("Tr 0.25\n").opacity.at(0), 0.75);
  EXPECT_THAT(scene.warnings, IsEmpty());
  EXPECT_EQ(load_mtl("Tr 1\n").opacity.at(0), 1);
  EXPECT_THAT(scene.warnings, Contains(HasSubstr("'paint'")));
}

TEST_F(Mtl, IllumMakesMirrorsAndGlassButNotOfWhatExportersWriteForAll) {
  const Material& mirror = load_mtl("Kd 0\nKs 0.9\nillum 5\n");
  EXPECT_EQ(mirror.type, MaterialType::mirror);
  EXPECT_THAT(mirror.color.at(0), near(0.9, 0.9, 0.9));
  const Material& glass = load_mtl("Ni 1.25\nTf 0.2 0.1 0.1\nd 0.1\nillum 7\n");
  EXPECT_EQ(glass.type, MaterialType::glass);
  EXPECT_THAT(glass.color.at(0), near(1, 0.5, 0.5));
  EXPECT_THAT(glm::dvec2(glass.ior.at(0), glass.opacity.at(0)), near(1.25, 1));
  EXPECT_EQ(load_mtl("Kd 0.5\nTf 1\nNi 1\nillum 4\n").type, MaterialType::principled);
  EXPECT_EQ(load_mtl("Kd 0.5\nNi 1.45\nd 0.5\nillum 9\n").opacity.at(0), 0.5);
  EXPECT_EQ(load_mtl("Kd 0.5\nKs 0\nillum 3\n").metallic.at(0), 0);
}

TEST_F(Mtl, TextureOptionsMayLeaveNumbersOut) {
  folder.write("my map.tga", red_image);
  const Material& material = load_mtl("Kd 0\nmap_kd -blendu on -s 2 3 -o 0.5 -clamp on my map.tga\n");
  EXPECT_THAT(material.color.at(0), near(1, 1, 1));
  EXPECT_THAT(material.texture(Slot::color).transform * glm::vec3(1), near(2.5, 3));
  EXPECT_EQ(material.texture(Slot::color).wrap_u, Wrap::clamp);
  EXPECT_EQ(texel(load_mtl("map_Kd -mm 0.2 0.4 my map.tga\n")), glm::ivec4(153, 51, 51, 255));
}

TEST_F(Mtl, AnOpacityMapIsItsAlphaOrElseItsGrey) {
  folder.write("alpha.tga", tga_bytes(1, {{255, 255, 255, 10}}));
  folder.write("grey.tga", tga_bytes(1, {{20, 20, 20, 255}}));
  for (const auto& [name, value] : {std::pair("alpha.tga", 10), std::pair("grey.tga", 20)}) {
    const Material& material = load_mtl(std::string("map_d ") + name);
    EXPECT_EQ(texel(material, Slot::opacity)[material.texture(Slot::opacity).channel], value);
  }
}

TEST_F(Mtl, ABumpMapHoldsNormalsOrHeights) {
  folder.write("normals.tga", tga_bytes(1, {{140, 128, 250, 255}}));
  const Material& mapped = load_mtl("map_Bump -bm 0.5 normals.tga\n");
  EXPECT_EQ(texel(mapped, Slot::normal), glm::ivec4(140, 128, 250, 255));
  EXPECT_EQ(mapped.texture(Slot::normal).strength, 0.5);
  // Around the first pixel the surface rises to the right and down the image, so its normal leans left and up.
  std::vector<glm::u8vec4> heights(400, {0, 0, 0, 255});
  heights[1] = heights[20] = glm::u8vec4(255);
  folder.write("heights.tga", tga_bytes(20, heights));
  const glm::ivec4 normal = texel(load_mtl("bump heights.tga\n"), Slot::normal);
  EXPECT_EQ(normal, glm::ivec4(115, 140, 254, 255));
  EXPECT_EQ(scene.bitmaps.size(), 1);
}

TEST_F(Mtl, LibrariesAndNames) {
  folder.write("old one.mtl", "newmtl Wall paint_#1\nKd 0.25\n");
  folder.write("b.mtl", "newmtl other\nKd 0.75\n");
  const auto grey_of = [&](const std::string& head) {
    return load("a.obj", head + one_triangle).at(0).material->color.at(0).x;
  };
  EXPECT_DOUBLE_EQ(grey_of("mtllib old one.mtl\n"), 0.25);
  EXPECT_DOUBLE_EQ(grey_of("mtllib old one.mtl b.mtl\nusemtl other\n"), 0.75);
  EXPECT_DOUBLE_EQ(grey_of("usemtl Wall paint_#1\nmtllib b.mtl old one.mtl\n"), 0.25);
  EXPECT_DOUBLE_EQ(grey_of("mtllib b.mtl\nusemtl other\nusemtl\n"), 0.5);
  EXPECT_THAT(scene.warnings, IsEmpty());
  EXPECT_DOUBLE_EQ(grey_of("mtllib b.mtl\nusemtl absent\n"), 0.5);
  EXPECT_THAT(scene.warnings, testing::ElementsAre(HasSubstr("'absent'")));
  EXPECT_DOUBLE_EQ(grey_of("mtllib not here.mtl\nusemtl other\n"), 0.5);
  EXPECT_THAT(scene.warnings, testing::ElementsAre(HasSubstr("'not here.mtl'")));
  options.materials = false;
  EXPECT_EQ(load("a.obj", "mtllib absent.mtl\n" + one_triangle).at(0).material, nullptr);
  EXPECT_THAT(scene.warnings, IsEmpty());
}

TEST_F(Mtl, ANameIsFoundWithOtherBlanks) {
  folder.write("a.mtl", "newmtl other\nnewmtl dark red\nKd 0.5 0 0\n");
  for (const char* name : {"dark\tred\n", "Dark  Red\n", "dark\u00a0red\n"}) {
    const std::vector<Face> faces = load("a.obj", "mtllib a.mtl\nusemtl " + (name + one_triangle));
    EXPECT_THAT(faces.at(0).material->color.at(0), near(0.5, 0, 0)) << name;
  }
}

TEST_F(Mtl, TexturesAreFoundWhereTheyReallyAre) {
  folder.write("maps/new/print.png", red_image);
  folder.write("Textures/wood.jpg", red_image);
  folder.write("here.tga", red_image);
  for (const std::string path : {R"(.\maps\new\print.png)", R"(D:\Art work\maps\new\print.png)", "/nowhere/here.tga",
                                 "\"here.tga\"", "MAPS/New/Print.PNG", "wood.jpg"}) {
    SCOPED_TRACE(path);
    EXPECT_EQ(texel(load_mtl("map_Kd " + path)).x, 255);
    EXPECT_THAT(scene.repairs, Contains(HasSubstr(path)));
    EXPECT_EQ(scene.warnings.size(), path[0] == 'M' || path[0] == 'w' ? 1 : 0);
  }
}

TEST_F(Mtl, WhatIsNotAnImageLeavesThePlainColor) {
  folder.write("damaged.png", "\x89PNG\r\n");
  folder.write("folder.png/file", "");
  ASSERT_EQ(mkfifo((folder.path() / "pipe.png").c_str(), 0600), 0);
  for (const std::string name : {"absent.png", "damaged.png", "folder.png", "pipe.png"}) {
    EXPECT_THAT(load_mtl("Kd 0.25\nmap_Kd " + name).color.at(0), near(0.25, 0.25, 0.25));
    EXPECT_THAT(scene.warnings, Contains(HasSubstr(name)));
  }
}

TEST_F(Mtl, NothingOutsideTheRootIsRead) {
  const std::filesystem::path outside = folder.write("inner-not/secret.tga", red_image);
  folder.write("inner/a.obj", "");
  create_symlink(outside, folder.path() / "inner/link.tga");
  create_directory_symlink(outside.parent_path(), folder.path() / "inner/door");
  for (const std::string path :
       {outside.c_str(), "../inner-not/secret.tga", "link.tga", "LINK.tga", "door/secret.tga"}) {
    folder.write("inner/a.mtl", "newmtl paint\nmap_Kd " + path);
    for (const bool confined : {false, true}) {
      options.root = confined ? folder.path() / "inner" : "";
      load("inner/a.obj", "mtllib a.mtl\n" + one_triangle);
      EXPECT_EQ(scene.bitmaps.size(), confined ? 0 : 1) << path;
    }
  }
  EXPECT_THAT(refusal("b.obj", one_triangle), HasSubstr("outside"));
}

TEST_F(Mtl, TheColoursOwnImageIsAMaskOnlyByItsAlpha) {
  for (const char* name : {"paint.tga", "copy.tga"}) folder.write(name, tga_bytes(1, {{60, 90, 200, 255}}));
  folder.write("leaf.tga", tga_bytes(1, {{60, 90, 200, 10}}));
  for (const std::string mask : {"paint.tga", "./PAINT.tga", "copy.tga"}) {
    const Material& material = load_mtl("map_Kd paint.tga\nmap_d " + mask);
    EXPECT_EQ(material.texture(Slot::opacity).bitmap, -1) << mask;
    EXPECT_EQ(material.opacity.at(0), 1);
  }
  EXPECT_EQ(load_mtl("map_Kd leaf.tga\nmap_d leaf.tga").texture(Slot::opacity).channel, 3);
  EXPECT_EQ(load_mtl("map_Kd paint.tga\nmap_d -imfchan b paint.tga").texture(Slot::opacity).channel, 2);
}

TEST_F(Mtl, AFolderIsListedOnceForNamesInAnotherCase) {
  Import import{.search = {.root = ModelRoot(folder.path() / "a.obj", folder.path())}};
  for (const char* name : {"A.TGA", "B.TGA"}) folder.write(name, red_image);
  EXPECT_EQ(find_named_file("a.tga", folder.path(), import), folder.path() / "A.TGA");
  folder.write("LATE.TGA", red_image);
  EXPECT_EQ(find_named_file("b.tga", folder.path(), import), folder.path() / "B.TGA");
  EXPECT_EQ(find_named_file("late.tga", folder.path(), import), std::nullopt);
}

}  // namespace
}  // namespace cutrace
