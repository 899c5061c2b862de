// What the pilot chooses, and that the promises about any picture hold with it.
#include <gmock/gmock.h>

#include "cutrace/context.h"
#include "host/import/scene_file/scene_file.h"
#include "host/render/devices.h"
#include "render/pixels.h"
#include "render/test_scenes.h"
#include "support/message_of.h"
#include "support/scratch_folder.h"

namespace cutrace {
namespace {

/// A lamp in a glass globe, between a floor and a wall. It is as small as a render with a pilot can be.
constexpr std::string_view globe_scene = R"({
  "film": {"width": 64, "height": 64, "spp": 64, "max_bounces": 4},
  "camera": {"position": [0, 1, 3], "look_at": [0, 0.3, 0], "fov": 30},
  "objects": [
    {"type": "quad", "corner": [-2, 0, 2], "u": [4, 0, 0], "v": [0, 0, -3]},
    {"type": "quad", "corner": [-2, 0, -1], "u": [4, 0, 0], "v": [0, 3, 0]},
    {"type": "sphere", "center": [0, 1.6, 0], "radius": 0.2, "material": {"type": "glass"}},
    {"type": "sphere", "center": [0, 1.6, 0], "radius": 0.08, "material": {"type": "diffuse", "color": 0, "emission": 200}}
  ]})";

constexpr std::string_view point_caustic_scene = R"({
  "film": {"width": 24, "height": 20, "spp": 8, "max_bounces": 3},
  "camera": {"position": [0, 2, 0], "look_at": [0, 0, 0], "up": [0, 0, -1], "fov": 40},
  "objects": [
    {"type": "quad", "corner": [-2, 0, 2], "u": [4, 0, 0], "v": [0, 0, -4]},
    {"type": "box", "min": [-1, 3, -1], "max": [1, 3.1, 1], "material": {"type": "glass"}},
    {"type": "point_light", "position": [0, 5, 0], "intensity": 50}
  ]})";

double squared_difference(const Image& a, const Image& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.pixels.size(); ++i) sum += std::pow(a.pixels[i].g - b.pixels[i].g, 2);
  return sum;
}

double mean_green(const Image& image) {
  double sum = 0;
  for (const glm::vec4& pixel : image.pixels) sum += pixel.g;
  return sum / static_cast<double>(image.pixels.size());
}

struct Piloted : testing::Test {
  Renderer renderer{"cpu"};
};

TEST_F(Piloted, AnEasySceneIsSampledPlainly) {
  Scene scene = parse_scene(ball_scene);
  scene.film = {.width = 64, .height = 64, .spp = 64, .max_bounces = 3};
  scene.materials.back().emission = glm::dvec3(1);
  const Image plain = renderer.render(scene, {.sampling = Sampling::plain}).color;
  const auto plain_rays = static_cast<double>(renderer.stats().rays);
  EXPECT_EQ(renderer.render(scene).color.pixels, plain.pixels);
  EXPECT_GT(renderer.stats().rays, plain_rays);
  EXPECT_LT(renderer.stats().rays, 1.01 * plain_rays);
}

TEST_F(Piloted, HardLightHasFarLessNoiseAndGoesOnFromACheckpoint) {
  Scene scene = parse_scene(globe_scene);
  const Image whole = renderer.render(scene).color;
  EXPECT_TRUE(renderer.stats().sampling.guiding);
  const Image plain = renderer.render(scene, {.sampling = Sampling::plain}).color;
  EXPECT_FALSE(renderer.stats().sampling.guiding);
  EXPECT_LT(10 * squared_difference(whole, renderer.render(scene, {.seed = 1}).color),
            squared_difference(whole, plain));

  const ScratchFolder folder;
  const Still still{.checkpoint = Checkpoint{folder.path() / "saved"}};
  Renderer alone("cpu", 1);
  scene.film.spp = 5;
  alone.render(scene, {}, still);
  scene.film.spp = 64;
  EXPECT_LT(largest_gap(alone.render(scene, {}, still).color, whole), summation_gap);
  EXPECT_THAT(message_of([&] { return alone.render(scene, {.sampling = Sampling::plain}, still); }),
              testing::HasSubstr("other settings"));
}

TEST_F(Piloted, EvenASmallRenderHasTheCausticOfAPointLight) {
  const Scene scene = parse_scene(point_caustic_scene);
  EXPECT_EQ(mean_green(renderer.render(scene, {.sampling = Sampling::plain}).color), 0);
  // The slab passes 92%, and makes the light seem a thirtieth of a unit nearer. The corners are 2% darker.
  const double expected = 0.5 / std::numbers::pi * 50 / std::pow(5 - 0.1 / 3, 2) * 0.92 * 0.98;
  EXPECT_NEAR(mean_green(renderer.render(scene).color) / expected, 1, 0.1);
  EXPECT_GT(renderer.stats().sampling.light_paths, 0);
  Scene longer = scene;
  longer.film.spp = 128;
  EXPECT_NEAR(mean_green(renderer.render(longer, {.region = Region{6, 5, 12, 10}}).color) / expected, 1, 0.1);
  EXPECT_NEAR(mean_green(renderer.render(longer, {.noise = 0.2}).color) / expected, 1, 0.1);
  EXPECT_GT(mean_green(renderer.render(longer, {.time_limit = 1e-6}).color), 0);
}

TEST_F(Piloted, SeveralDevicesGiveTheSameBytesAsOne) {
  Scene scene = parse_scene(point_caustic_scene);
  scene.film.spp = 48;
  const auto on = [&](int count) {
    Devices devices;
    for (int i = 0; i < count; ++i) devices.all.push_back(open_emulated_gpu());
    return Renderer(std::move(devices)).render(scene).color.pixels;
  };
  EXPECT_EQ(on(3), on(1));
}

TEST_F(Piloted, AViewIsTheSameWhicheverOthersAreSelected) {
  const Scene scene = parse_scene(point_caustic_scene);
  RenderContext context(scene, renderer);
  const glm::dmat4 down(1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0, 0, 2, 0, 1);
  context.set_cameras(std::array<View, 2>{{{.to_world = down}, {.to_world = down, .fov = 60, .stream = 1}}});
  Picture together;
  context.render();
  context.resolve(together, 1);
  context.select_views(1, 1);
  Picture alone;
  context.render();
  context.resolve(alone);
  EXPECT_GT(mean_green(alone.color), 0.1);
  EXPECT_EQ(alone.color.pixels, together.color.pixels);
}

}  // namespace
}  // namespace cutrace
