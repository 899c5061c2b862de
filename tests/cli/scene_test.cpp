#include "host/import/image_file.h"
#include "render/pixels.h"
#include "support/program.h"

namespace cutrace {
namespace {

struct SceneCommand : ProgramTest {
  SceneCommand() {
    copy(std::filesystem::path(CUTRACE_SOURCE_DIR) / "tests/fuzz/seeds", file("models"));
    create_directory(file("shots"));
  }

  /// Rounding may send a few paths another way, so nearly all pixels must agree.
  void expect_same_picture(const Words& staging, const Words& both = {}) {
    SCOPED_TRACE(testing::PrintToString(staging));
    const Words small{"--size", "24x20", "--spp", "4"};
    std::filesystem::remove(file("shots/a.json"));
    expect_success(Words{"scene", "-o", "shots/a.json"} + staging + small);
    expect_success(staging + small + both + Words{"--device", "cpu", "-o", "staged.exr"});
    expect_success(both + Words{"shots/a.json", "--device", "cpu", "-o", "written.exr"});
    const Image staged = load_stored_image(file("staged.exr"));
    const Image written = load_stored_image(file("written.exr"));
    ASSERT_EQ(written.pixels.size(), 24 * 20);
    int different = 0;
    for (std::size_t i = 0; i < staged.pixels.size(); ++i)
      different += glm::distance(staged.pixels[i], written.pixels[i]) < 2e-3 ? 0 : 1;
    EXPECT_LE(different, 5);
  }
};

TEST_F(SceneCommand, TheFileGivesTheStagedPicture) {
  expect_same_picture({"models/card.dae"});
  expect_same_picture({"models/card.dae", "--studio", "grey"});
  expect_same_picture({"models/quads.obj", "models/facet.stl", "--fov", "60", "--aperture", "0.3", "--view", "-70,40"});
  expect_same_picture({"models/card.fbx", "--ortho", "--view", "10,90", "--environment", "0.5,1,2"});
  expect_same_picture({"models/moving.fbx", "models/facet.stl", "--clip", "0"}, {"--time", "0.4"});
  // These are silhouettes, since rounding can turn the tangents of a face that lies along the axes, and so its noise.
  for (const char* up : {"x", "z", "-x", "-y", "-z"})
    expect_same_picture({"models/card.fbx", "--up", up, "--no-floor", "--max-bounces", "0"});
  expect_success({"ball.json", "-o", "sky.exr"});
  expect_same_picture(
      {"models/quads.obj", "--turntable", "2", "--environment", "sky.exr", "--environment-rotate", "40"},
      {"--time", "0.5"});
}

TEST_F(SceneCommand, AFilesOwnCameraAndDimmedLightsAreKept) {
  std::string model = turned_triangle;
  const std::string nodes = R"([{"mesh": 0}])";
  model.replace(model.find(nodes), nodes.size(), R"([{"mesh": 0, "extensions": {"KHR_lights_punctual": {"light": 0}}},
    {"camera": 0, "translation": [0.3, 0.4, 2], "rotation": [0, 0, 0.6, 0.8]}],
    "cameras": [{"type": "perspective", "perspective": {"yfov": 0.7, "znear": 0.1}}],
    "extensions": {"KHR_lights_punctual": {"lights": [{"type": "directional", "intensity": 683}]}})");
  folder.write("lit.gltf", model);
  expect_same_picture({"lit.gltf", "--camera", "0", "--two-sided"});
  EXPECT_THAT(content("shots/a.json"), testing::HasSubstr(R"("light_scale": 0.00439)"));
}

TEST_F(SceneCommand, NoFileIsReplaced) {
  expect_failure(run({"scene", "models/card.dae", "-o", "ball.json"}), 1, "ball.json: it exists");
  EXPECT_EQ(content("ball.json"), ball_scene);
  expect_failure(run({"scene", "models/card.dae", "-o", "a.png"}), 2, "must end in .json");
  expect_failure(run({"scene", "ball.json"}), 2, "takes models");
  expect_failure(run({"scene", "models/card.dae", "--ortho", "--fov", "20"}), 2, "not both");
  EXPECT_THAT(expect_success({"scene", "models/card.dae"}).out, testing::HasSubstr(R"("file": "models/card.dae")"));
}

}  // namespace
}  // namespace cutrace
