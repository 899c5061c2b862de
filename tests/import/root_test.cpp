// What a model may read.
#include <cstdlib>

#include "cutrace/load.h"
#include "imported.h"

namespace cutrace {
namespace {

/// The scratch folder's `home` is the home folder.
class Root : public Importing {
 public:
  void SetUp() override {
    folder.write("home/Pictures/private.tga", red_image);
    setenv("HOME", (folder.path() / "home/").c_str(), 1);
  }

  void TearDown() override { setenv("HOME", real_home.c_str(), 1); }

  std::filesystem::path textured(const std::string& stem, const std::string& texture) {
    folder.write(stem + ".mtl", "newmtl paint\nmap_Kd " + texture);
    return folder.write(stem + ".obj", "usemtl paint\nvt 0 0\n" + one_triangle);
  }

  bool draws(const std::string& stem, const std::string& texture, const std::filesystem::path& root = {}) {
    scene = load_models({textured(stem, texture)}, {.root = root});
    return !scene.bitmaps.empty();
  }

  std::string real_home = std::getenv("HOME") != nullptr ? std::getenv("HOME") : "";
};

TEST_F(Root, IsTheFolderAboveButNeverTakesInTheHomeFolder) {
  const std::string picture = folder.path() / "home/Pictures/private.tga";
  for (const char* stem : {"home/Downloads/kit/a", "home/Downloads/a", "home/a", "a", "other/a"}) {
    EXPECT_FALSE(draws(stem, picture)) << stem;
    EXPECT_THAT(scene.warnings, Contains(AllOf(HasSubstr("lies outside"), HasSubstr("--root"))));
    EXPECT_THAT(scene.missing_sources, Contains(picture));
    EXPECT_TRUE(draws(stem, picture, folder.path())) << stem;
  }
  for (const char* name : {"home/Downloads/atlas.tga", "home/beside.tga", "home/Textures/wood.tga"}) {
    folder.write(name, red_image);
  }
  EXPECT_TRUE(draws("home/Downloads/kit/a", "../atlas.tga"));
  EXPECT_FALSE(draws("home/Downloads/a", "../beside.tga"));
  EXPECT_TRUE(draws("home/a", "beside.tga"));
  EXPECT_TRUE(draws("home/a", "textures/WOOD.tga"));
}

TEST_F(Root, LinksLeadNoFurtherButTheModelItselfMayBeOne) {
  const std::filesystem::path real = textured("home/Downloads/a", "door/private.tga");
  create_directory_symlink("../Pictures", folder.path() / "home/Downloads/door");
  EXPECT_THAT(load_models({real}).bitmaps, IsEmpty());
  create_directories(folder.path() / "far/away");
  create_symlink(real, folder.path() / "far/away/link.obj");
  EXPECT_EQ(load_models({folder.path() / "far/away/link.obj"}).meshes.size(), 1);
}

TEST_F(Root, ASceneNamesAnythingButItsModelsKeepTheirRoot) {
  textured("home/Downloads/a", "../Pictures/private.tga");
  const std::filesystem::path file =
      folder.write("scenes/one/scene.json", R"({"objects": [{"type": "mesh", "file": "../../home/Downloads/a.obj"}]})");
  scene = load_scene(file);
  EXPECT_EQ(scene.meshes.size(), 1);
  EXPECT_THAT(scene.bitmaps, IsEmpty());
  EXPECT_EQ(load_scene(file, folder.path()).bitmaps.size(), 1);
}

TEST_F(Root, MissingFilesAreListedWhereTheyWouldBeFound) {
  EXPECT_FALSE(draws("kit/a", "C:\\art\\wood.tga"));
  EXPECT_THAT(scene.missing_sources, Contains(folder.path() / "kit/textures/wood.tga"));
  folder.write("kit/textures/wood.tga", red_image);
  EXPECT_TRUE(draws("kit/a", "C:\\art\\wood.tga"));
  EXPECT_THAT(scene.missing_sources, IsEmpty());
}

TEST_F(Importing, AScaleOfZeroTakesNoRoom) {
  scene.objects = {{.shape = Sphere{.radius = 1.0}},
                   {.transform = {.scale = glm::dvec3(0), .translate = glm::dvec3(50, 0, 0)}},
                   {.shape = Sphere{}, .parent = 1},
                   {.shape = Sphere{.radius = 1.0}, .transform = {.scale = glm::dvec3(0, 2, 3)}}};
  EXPECT_THAT(scene_bounds(scene, 0).max, near(1, 2, 3));
}

}  // namespace
}  // namespace cutrace
