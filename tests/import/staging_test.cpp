#include <fmt/core.h>

#include <glm/gtc/matrix_transform.hpp>
#include <numbers>
#include <random>

#include "gltf_writer.h"
#include "host/import/staging/framing.h"
#include "host/import/staging/studio.h"

namespace cutrace {
namespace {

using Staged = GltfFile;

/// How far the point lies toward the picture's nearest edge, which is at 1.
double share_of_view(const Scene& scene, const glm::dvec3& point, double time) {
  const Camera& camera = scene.camera;
  const glm::dvec3 seen = glm::lookAt(camera.position.at(time), camera.look_at.at(time), camera.up.at(time)) *
                          (glm::inverse(world_matrix(scene, camera.parent, time)) * glm::dvec4(point, 1));
  const double half =
      camera.height ? camera.height->at(time) / 2 : -seen.z * std::tan(glm::radians(camera.fov.at(time) / 2));
  EXPECT_LT(seen.z, 0);
  return std::max(std::abs(seen.x) * scene.film.height / scene.film.width, std::abs(seen.y)) / half;
}

TEST_F(Staged, TheWholeModelFillsTheViewAtAnyScaleAndPlace) {
  std::mt19937 random(9);
  const auto uniform = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  for (int trial = 0; trial < 60; ++trial) {
    const double size = std::pow(10, uniform(-6, 6));
    std::vector<glm::dvec3> points(30);
    std::string text;
    for (glm::dvec3& point : points) {
      point = size * (glm::dvec3{uniform(0, 1), uniform(0, 2), uniform(0, 1)} + (trial % 2) * 1e6);
      text += fmt::format("v {} {} {}\n{}", point.x, point.y, point.z,
                          (&point - points.data()) % 3 == 2 ? "f -1 -2 -3\n" : "");
    }
    const Staging staging{.film = {.width = static_cast<int>(uniform(50, 200)), .height = 100},
                          .view = glm::dvec2{uniform(-180, 180), trial < 3 ? 90 : uniform(-90, 90)},
                          .turntable = trial % 5 == 0 ? 2.0 : 0,
                          .ortho = trial % 3 == 0,
                          .fov = trial % 4 == 1 ? std::optional(5.0 + trial) : std::nullopt};
    scene = load_models({folder.write("a.obj", text)}, staging);
    validate(scene);
    double farthest = 0;
    for (int frame = 0; frame < frame_count(scene.animation); ++frame) {
      for (const glm::dvec3& point : points) farthest = std::max(farthest, share_of_view(scene, point, frame / 30.0));
    }
    ASSERT_THAT(farthest, AllOf(testing::Gt(0.7), testing::Lt(0.95))) << trial;
  }
}

TEST_F(Staged, TheLensIsTheChosenOneAndFocusesOnTheModel) {
  const Staging staging{.film = {.width = 10, .height = 20}, .view = glm::dvec2(0), .fov = 70, .aperture = 0.25};
  scene = load_models({folder.write("a.obj", "v 0 0 5\nv 1 0 9\nv 0 1 6\nf 1 2 3\n")}, staging);
  EXPECT_DOUBLE_EQ(scene.camera.fov.at(0), 70);
  EXPECT_EQ(scene.camera.aperture.at(0), 0.25);
  EXPECT_FALSE(scene.camera.focus_distance);
  EXPECT_DOUBLE_EQ((world_matrix(scene, scene.camera.parent, 0) * glm::dvec4(scene.camera.look_at.at(0), 1)).z, 7);
}

TEST_F(Staged, TheNamedAxisComesUp) {
  for (int axis = 0; axis < 6; ++axis) {
    glm::dvec3 up(0);
    up[axis % 3] = axis < 3 ? 1 : -1;
    EXPECT_THAT(turn_to_y_up(static_cast<UpAxis>(axis)) * up, near(0, 1, 0));
  }
  const std::filesystem::path file = CUTRACE_SOURCE_DIR "/tests/fuzz/seeds/card.dae";
  EXPECT_THAT(scene_bounds(load_models({file}, {.floor = false}), 0).max, near(4, 2, 0));
  EXPECT_THAT(scene_bounds(load_models({file}, {.up = UpAxis::y, .floor = false}), 0).max, near(4, 0, 2));
}

TEST_F(Staged, TheFloorLiesJustUnderTheModelUnlessItWouldHideIt) {
  const std::filesystem::path file = folder.write("a.obj", one_triangle);
  EXPECT_THAT(scene_bounds(load_models({file}), 0).min.y, AllOf(testing::Lt(0), testing::Gt(-0.001)));
  EXPECT_EQ(scene_bounds(load_models({file}, {.view = glm::dvec2(0, -10)}), 0).min.y, 0);
}

TEST_F(Staged, TheStudiosHorizonIsAsBrightAsItsFloor) {
  for (const Studio studio : {Studio::white, Studio::grey}) {
    const Image sky = studio_sky(studio).image;
    const double step = std::numbers::pi / sky.height;
    glm::dvec3 irradiance(0);
    for (int y = 0; y < sky.height / 2; ++y) {
      const double band = (std::pow(std::sin((y + 1) * step), 2) - std::pow(std::sin(y * step), 2)) / 2 * step;
      for (int x = 0; x < sky.width; ++x) irradiance += band * glm::dvec3(sky.pixels[y * sky.width + x]);
    }
    EXPECT_THAT(sky.pixels[(sky.height / 2 - 1) * sky.width],
                is_near(irradiance * floor_albedo(studio) / std::numbers::pi));
  }
}

TEST_F(Staged, AFilesCameraIsChosenByNameOrNumber) {
  set("/cameras/0", R"({"name": "lens", "type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}})");
  set("/nodes/1", R"({"name": "rig", "camera": 0, "translation": [0, 1, 7]})");
  set("/scenes/0/nodes/1", "1");
  const std::filesystem::path file = folder.write("a.glb", glb());
  for (const char* choice : {"rig", "lens", "0"}) {
    scene = load_models({file}, {.camera = choice});
    EXPECT_THAT(world_matrix(scene, scene.camera.parent, 0)[3], near(0, 1, 7));
    EXPECT_DOUBLE_EQ(scene.camera.fov.at(0), glm::degrees(1.0));
  }
  EXPECT_THAT([&] { load_models({file}, {.camera = "top"}); },
              testing::ThrowsMessage<Error>(HasSubstr("it has 0 'rig'")));
}

TEST_F(Staged, OnlyLightsThatWouldBurnTheStudioAreDimmed) {
  set("/nodes/0/extensions/KHR_lights_punctual/light", "0");
  const auto shown = [&](double lux, const Staging& staging) {
    json["extensions"]["KHR_lights_punctual"]["lights"][0] = {{"type", "directional"}, {"intensity", lux}};
    return std::get<Sun>(load_models({folder.write("a.glb", glb())}, staging).objects.at(2).shape).irradiance.at(0).x;
  };
  EXPECT_DOUBLE_EQ(shown(2, {}), 2);
  for (const double lux : {3.0, 3.1, 9.0, 11.0, 683.0}) EXPECT_DOUBLE_EQ(shown(lux, {}), 3);
  EXPECT_THAT(load_models({folder.path() / "a.glb"}).warnings, Contains(HasSubstr("dimmed its lights 228 times")));
  EXPECT_DOUBLE_EQ(shown(683, {.environment = ConstantSky{}}), 683);
}

}  // namespace
}  // namespace cutrace
