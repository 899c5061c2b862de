#include <gmock/gmock.h>

#include <random>

#include "cutrace/error.h"
#include "cutrace/load.h"
#include "cutrace/render.h"
#include "host/import/scene_file/scene_file.h"
#include "host/system/read_file.h"
#include "render/pixels.h"
#include "render/test_scenes.h"
#include "support/scratch_folder.h"

namespace cutrace {
namespace {

struct Resuming : testing::Test {
  Image render(const RenderOptions& options = {}) { return renderer.render(scene, options, still).color; }

  void expect_refused(const RenderOptions& options, const std::string& cause) {
    const std::string before = read_file(still.checkpoint->file);
    EXPECT_THAT([&] { render(options); }, testing::ThrowsMessage<Error>(testing::HasSubstr(cause)));
    EXPECT_EQ(read_file(still.checkpoint->file), before);
  }

  ScratchFolder folder;
  Scene scene = parse_scene(ball_scene);
  Renderer renderer{"cpu"};
  Still still{.checkpoint = Checkpoint{folder.path() / "saved"}};
};

TEST_F(Resuming, MoreSamplesGiveTheResultOfOneRun) {
  render();
  const std::uint64_t first_rays = renderer.stats().rays;
  scene.film.spp = 100;
  const Image resumed = render();
  const std::uint64_t added_rays = renderer.stats().rays;
  EXPECT_LT(largest_gap(resumed, renderer.render(scene).color), summation_gap);
  const std::uint64_t whole_rays = renderer.stats().rays;
  EXPECT_NEAR(static_cast<double>(added_rays) / static_cast<double>(whole_rays), 0.76, 0.02);
  EXPECT_EQ(render().pixels, resumed.pixels);
  // With no sample left, there are only the rays with which every run looks for windows.
  EXPECT_EQ(renderer.stats().rays, first_rays + added_rays - whole_rays);
}

TEST_F(Resuming, TheBackdropCountsOnlyWithGlassAndOpaqueGlassStaysOpaque) {
  const RenderOptions opaque{.transparent = true};
  const RenderOptions on_white{.transparent = true, .backdrop = glm::vec3(1)};
  const RenderOptions on_black{.transparent = true, .backdrop = glm::vec3(0)};
  const Image without_glass = render(on_white);
  EXPECT_EQ(render(on_black).pixels, without_glass.pixels);

  std::filesystem::remove(still.checkpoint->file);
  for (Material& material : scene.materials) material = {.type = MaterialType::glass, .roughness = 0.0};
  render(opaque);
  scene.film.spp *= 2;
  const Image resumed = render(on_white);
  EXPECT_LT(largest_gap(resumed, renderer.render(scene, opaque).color), summation_gap);
  std::filesystem::remove(still.checkpoint->file);
  EXPECT_GT(largest_gap(resumed, render(on_white)), 0.1);
  expect_refused(on_black, "settings");
}

TEST_F(Resuming, GoesOnAfterEveryPieceEvenWithANoiseLevel) {
  scene.film.spp = 300;
  const Image whole = renderer.render(scene, {.noise = 0.02}).color;
  const double samples = renderer.stats().samples;
  Image resumed;
  int runs = 0;
  do {
    resumed = render({.noise = 0.02, .progress = [](double) { return false; }});
    ++runs;
  } while (renderer.stats().cancelled);
  EXPECT_GT(runs, 5);
  EXPECT_EQ(renderer.stats().samples, samples);
  EXPECT_LT(largest_gap(resumed, whole), summation_gap);
}

// The stored file must never be made again: it stands for the checkpoints that users have.
TEST_F(Resuming, GoesOnFromTheFirstFormat) {
  const std::filesystem::path stored = CUTRACE_SOURCE_DIR "/tests/render/stored";
  std::filesystem::copy_file(stored / "format-1.checkpoint", still.checkpoint->file);
  scene = load_scene(stored / "format-1.json");
  scene.film.spp = 1;
  const Image resumed = render();
  EXPECT_EQ(renderer.stats().samples, 16);
  EXPECT_EQ(resumed.pixels.at(27), glm::vec4(1, 2, 3, 1));
  EXPECT_EQ(resumed.pixels.at(0), glm::vec4(0.25, 0.25, 0.25, 1));
}

// Release 0.1.0 wrote these, and they too must never be made again.
TEST_F(Resuming, GoesOnFromAnEarlierReleaseOnlyIfItsSceneIsDrawnAsItWas) {
  const std::filesystem::path stored = CUTRACE_SOURCE_DIR "/tests/render/stored";
  for (const auto& [name, change] : {std::pair<std::string, std::string>("touching", ""),
                                     {"rug", "surfaces that overlap"},
                                     {"glass-on-floor", "surfaces that overlap"},
                                     {"frosted", "rough principled glass"},
                                     {"twin-lamps", "lights that overlap"}}) {
    SCOPED_TRACE(name);
    folder.write("saved", read_file(stored / (name + ".checkpoint")));
    scene = load_scene(stored / (name + ".json"));
    scene.film.spp = 32;
    if (!change.empty()) expect_refused({}, change);
    still.checkpoint->as_saved = !change.empty();
    render();
    EXPECT_EQ(renderer.stats().samples, change.empty() ? 32 : 16);

    still.checkpoint->as_saved = false;
    remove(still.checkpoint->file);
    render();
    EXPECT_NO_THROW(render()) << "this release's own checkpoint goes on";
  }
}

TEST_F(Resuming, GoesOnWithTheDefaultThatItWasBegunWith) {
  scene.film = {.width = 16, .height = 16, .spp = 16};
  scene.materials[scene.objects[0].material].color = scene.materials[scene.objects[1].material].color = glm::dvec3(1);
  scene.objects.push_back({Box{glm::dvec3(-6), glm::dvec3(6)}, {}, -1, scene.objects[0].material});
  for (const int earlier_default : {8, 16}) {
    Scene earlier = scene;
    earlier.film.max_bounces = earlier_default;
    remove(still.checkpoint->file);
    renderer.render(earlier, {}, still);
    earlier.film.spp = scene.film.spp = 32;
    EXPECT_LT(largest_gap(render(), renderer.render(earlier).color), summation_gap);
    EXPECT_GT(largest_gap(render(), renderer.render(scene).color), 0.1F) << "the limit matters in a white room";
    scene.film.spp = 16;
  }
  scene.film.max_bounces_chosen = true;
  expect_refused({}, "other settings");
}

TEST_F(Resuming, GivesThePictureOfASceneThatItCanNoLongerDraw) {
  const Image saved = render();
  const std::string bytes = read_file(still.checkpoint->file);
  scene.materials.back().emission = glm::dvec3(13);
  scene.film.spp = 100;
  expect_refused({}, "--as-saved");
  still.checkpoint->as_saved = true;
  EXPECT_EQ(render().pixels, saved.pixels);
  EXPECT_EQ(read_file(still.checkpoint->file), bytes);
  expect_refused({.seed = 1}, "other settings");
}

TEST_F(Resuming, ThePictureOutlivesACheckpointThatCannotBeSaved) {
  const std::filesystem::path disk = folder.path() / "disk";
  still.checkpoint->file = disk / "saved";
  const RenderOptions lose_disk{.progress = [&](double) { return remove_all(disk), true; }};
  create_directory(disk);
  EXPECT_THROW(render(lose_disk), Error);

  create_directory(disk);
  std::string told;
  still.checkpoint->save_failed = [&](const Error& error) { told = error.what(); };
  EXPECT_LT(largest_gap(render(lose_disk), renderer.render(scene).color), summation_gap);
  EXPECT_THAT(told, testing::HasSubstr("saved"));
}

TEST_F(Resuming, ShowsThePictureAtIntervals) {
  std::vector<Image> previews;
  still.checkpoint->interval = 0;
  still.checkpoint->preview = [&](const Picture& picture) { previews.push_back(picture.color); };
  const Image last = render();
  ASSERT_GT(previews.size(), 2U);
  EXPECT_NE(previews.front().pixels, last.pixels);
  EXPECT_LT(largest_gap(last, renderer.render(scene).color), summation_gap);
}

TEST_F(Resuming, RefusesAnotherRender) {
  render();
  expect_refused({.seed = 1}, "other settings");
  expect_refused({.region = Region{0, 0, 8, 8}}, "other settings");
  expect_refused({.transparent = true}, "other settings");
  scene.materials.back().emission = glm::dvec3(13);
  expect_refused({}, "another scene");
  scene = parse_scene(ball_scene);
  scene.camera.fov = 41.0;
  expect_refused({}, "another scene");
}

TEST_F(Resuming, RefusesAnyDamage) {
  render();
  const std::string sound = read_file(still.checkpoint->file);
  std::mt19937 random(1);
  for (std::size_t trial = 0; trial < 80; ++trial) {
    std::string damaged = sound;
    damaged[trial < 60 ? trial : random() % sound.size()] ^= 64;
    folder.write("saved", damaged);
    expect_refused({}, trial < 16 ? "not the checkpoint" : trial < 24 ? "version" : "damaged");
  }
  for (const std::string& other_length : {sound.substr(0, 30), sound.substr(0, sound.size() - 1), sound + "x"}) {
    folder.write("saved", other_length);
    expect_refused({}, "damaged");
  }
}

}  // namespace
}  // namespace cutrace
