#include <gmock/gmock.h>

#include <cstdlib>

#include "cutrace/error.h"
#include "cutrace/load.h"
#include "cutrace/render.h"
#include "host/import/scene_file/scene_file.h"
#include "render/pixels.h"
#include "render/test_scenes.h"

namespace cutrace {
namespace {

double relative_error(const Image& image, const Image& truth) {
  double sum = 0;
  for (std::size_t i = 0; i < image.pixels.size(); ++i) {
    const glm::vec3 value = truth.pixels[i];
    const glm::vec3 gap = glm::vec3(image.pixels[i]) - value;
    sum += glm::dot(gap, gap / (value * value + 0.01F));
  }
  return sum / 3 / static_cast<double>(image.pixels.size());
}

struct Rendering : testing::Test {
  Image converged() {
    Scene longer = scene;
    longer.film.spp = 2048;
    return renderer.render(longer, {.seed = 99}).color;
  }

  Scene scene = parse_scene(ball_scene);
  Renderer renderer{"cpu"};
};

TEST_F(Rendering, GivesTheSameBytesOnAnyThreadsAndDevices) {
  scene.film.spp = 150;
  const Image image = renderer.render(scene).color;
  EXPECT_EQ(renderer.stats().samples, 150);
  EXPECT_GT(renderer.stats().rays, 150U * 37 * 26);
  EXPECT_EQ(Renderer("cpu", 1).render(scene).color.pixels, image.pixels);
  EXPECT_EQ(Renderer("cpu,cpu,cpu").render(scene).color.pixels, image.pixels);
  EXPECT_NE(renderer.render(scene, {.seed = 1}).color.pixels, image.pixels);
}

TEST_F(Rendering, EmulatedCardsShareTheSamples) {
  EXPECT_EQ(Renderer("emulated,emulated").render(scene).color.pixels, Renderer("emulated").render(scene).color.pixels);
}

TEST_F(Rendering, ARegionHasTheValuesOfTheWholeImage) {
  const Picture whole = renderer.render(scene, {.aovs{.depth = true}});
  const Picture part = renderer.render(scene, {.region = Region{11, 5, 19, 18}, .aovs{.depth = true}});
  ASSERT_EQ(part.color.width, 19);
  ASSERT_EQ(part.color.height, 18);
  for (int y = 0; y < 18; ++y) {
    for (int x = 0; x < 19; ++x) {
      ASSERT_EQ(pixel_at(part.color, x, y), pixel_at(whole.color, x + 11, y + 5)) << x << "," << y;
      ASSERT_EQ(pixel_at(part.aovs, x, y).depth, pixel_at(whole.aovs, x + 11, y + 5).depth);
    }
  }
}

TEST_F(Rendering, HasAlphaOnlyWhenTransparent) {
  const Image opaque = renderer.render(scene).color;
  const Image clear = renderer.render(scene, {.transparent = true}).color;
  EXPECT_NEAR(pixel_at(opaque, 0, 0).b, 0.4, 1e-6);
  for (const glm::vec4& pixel : opaque.pixels) ASSERT_EQ(pixel.a, 1);
  EXPECT_EQ(pixel_at(clear, 0, 0), glm::vec4(0));
  EXPECT_EQ(pixel_at(clear, 18, 13), pixel_at(opaque, 18, 13));
}

TEST_F(Rendering, AovsShowWhatTheCameraSees) {
  const Raster<Aovs> aovs = renderer.render(scene, {.aovs{true, true, true, true}}).aovs;
  const Aovs& ball = pixel_at(aovs, 18, 13);
  EXPECT_NEAR(ball.depth, 4, 0.01);
  EXPECT_NEAR(ball.normal.z, 1, 0.01);
  EXPECT_NEAR(ball.albedo.g, 0.3, 1e-5);
  EXPECT_EQ(ball.id, 2U);
  EXPECT_EQ(pixel_at(aovs, 36, 25).id, 1U);
  EXPECT_EQ(pixel_at(aovs, 0, 0).depth, 0);
}

TEST_F(Rendering, ATimeLimitEndsAnEndlessRender) {
  scene.film.spp = 1'000'000'000;
  const Image image = renderer.render(scene, {.time_limit = 0.05}).color;
  EXPECT_FALSE(renderer.stats().cancelled);
  EXPECT_GE(renderer.stats().samples, 1);
  EXPECT_NEAR(pixel_at(image, 36, 0).b, 0.4, 1e-5);
}

TEST_F(Rendering, FivePanesOfGlassPassAWhiteSkyAtTheDefaultLimit) {
  Scene panes{.film = {16, 16, 256}, .environment = ConstantSky{glm::dvec3(1)}};
  panes.materials.push_back({.type = MaterialType::glass, .color = glm::dvec3(1)});
  for (int i = 0; i < 5; ++i)
    panes.objects.push_back({Box{glm::dvec3(-9, -9, -0.2 * i), glm::dvec3(9, 9, 0.05 - 0.2 * i)}, {}, -1, 0});
  double sum = 0;
  const Picture picture = Renderer("cpu").render(panes);
  for (const glm::vec4& pixel : picture.color.pixels) sum += pixel.g;
  EXPECT_NEAR(sum / 256, 1, 0.02);
}

TEST_F(Rendering, CanBeCancelled) {
  scene.film.spp = 1'000'000'000;
  int calls = 0;
  renderer.render(scene, {.progress = [&](double) { return ++calls < 2; }});
  EXPECT_TRUE(renderer.stats().cancelled);
  EXPECT_EQ(calls, 2);
}

TEST_F(Rendering, RefusesWhatCannotBeRendered) {
  EXPECT_THROW(renderer.render(scene, {.region = Region{30, 0, 8, 8}}), Error);
  scene.film.spp = 0;
  EXPECT_THROW(renderer.render(scene), Error);
  scene.film = {.width = 65'536, .height = 65'536};
  EXPECT_THROW(renderer.render(scene), Error);
}

TEST_F(Rendering, ANoiseLevelIsReachedWithFewerSamples) {
  const Image truth = converged();
  scene.film.spp = 4096;
  const Image rough = renderer.render(scene, {.noise = 0.04}).color;
  const double rough_samples = renderer.stats().samples;
  const Image fine = renderer.render(scene, {.noise = 0.01}).color;
  EXPECT_LT(std::sqrt(relative_error(rough, truth)), 0.04);
  EXPECT_LT(std::sqrt(relative_error(fine, truth)), 0.01);
  EXPECT_GT(renderer.stats().samples, 2 * rough_samples);
  EXPECT_LT(renderer.stats().samples, 1024);
  EXPECT_EQ(Renderer("cpu,cpu", 1).render(scene, {.noise = 0.01}).color.pixels, fine.pixels);

  renderer.render(scene, {.region = Region{0, 0, 8, 8}, .noise = 0.01});
  EXPECT_EQ(renderer.stats().samples, 32) << "plain sky stops at the first chance";
}

TEST_F(Rendering, DenoisingCutsTheErrorFivefold) {
  if (std::getenv("CUTRACE_OIDN") == nullptr) GTEST_SKIP() << "CUTRACE_OIDN does not name Open Image Denoise";
  scene = load_scene(CUTRACE_SOURCE_DIR "/scenes/cornell.json");
  scene.film = {.width = 256, .height = 256, .spp = 384, .max_bounces = 4};
  // The lower left, with a block, its shadow and two walls.
  RenderOptions options{.seed = 1, .region = Region{8, 150, 96, 96}};
  const Image truth = renderer.render(scene, options).color;
  scene.film.spp = 16;
  options.seed = 2;
  const double noisy = relative_error(renderer.render(scene, options).color, truth);
  options.denoise = true;
  const Image clean = renderer.render(scene, options).color;
  EXPECT_GT(noisy / relative_error(clean, truth), 5);
  for (const glm::vec4& pixel : clean.pixels) ASSERT_EQ(pixel.a, 1);
}

TEST_F(Rendering, DenoisingCleansSoftAlphaAndKeepsASharpOutline) {
  if (std::getenv("CUTRACE_OIDN") == nullptr) GTEST_SKIP() << "CUTRACE_OIDN does not name Open Image Denoise";
  scene = {.film = {.width = 48, .height = 48, .spp = 8},
           .environment = ConstantSky{glm::dvec3(1)},
           .objects = {{.shape = Sphere{.radius = 1.3}, .material = 0}},
           .materials = {{}}};
  const Image plain = renderer.render(scene, {.transparent = true}).color;
  const Image sharp = renderer.render(scene, {.transparent = true, .denoise = true}).color;
  for (std::size_t i = 0; i < plain.pixels.size(); ++i) ASSERT_EQ(sharp.pixels[i].a, plain.pixels[i].a);
  scene.materials[0] = {.color = glm::dvec3(0.8, 0.4, 0.1)};
  scene.materials[0].opacity = 0.3;
  const Image soft = renderer.render(scene, {.transparent = true, .denoise = true}).color;
  for (int y = 14; y < 34; ++y) {
    for (int x = 14; x < 34; ++x) ASSERT_NEAR(soft.pixels[y * 48 + x].a, 1 - 0.7 * 0.7, 0.06) << x << ", " << y;
  }
}

}  // namespace
}  // namespace cutrace
