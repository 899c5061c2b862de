#include "host/render/identity.h"

#include <gmock/gmock.h>

#include <set>

#include "host/import/scene_file/scene_file.h"
#include "render/test_scenes.h"

namespace cutrace {
namespace {

TEST(Identity, EverySettingThatChangesAPictureChangesItsHash) {
  std::set<std::uint64_t> seen;
  const auto is_new = [&](const FilmSettings& film, const RenderOptions& options, const SaveOptions& save = {}) {
    Fingerprint hash;
    add_picture_settings(hash, film, options);
    add_file_settings(hash, save);
    return seen.insert(hash.value()).second;
  };
  for (const FilmSettings& film : std::initializer_list<FilmSettings>{{},
                                                                      {.width = 9},
                                                                      {.height = 9},
                                                                      {.spp = 9},
                                                                      {.max_bounces = 1},
                                                                      {.filter = Filter::gaussian},
                                                                      {.exposure = 1},
                                                                      {.tonemap = Tonemap::aces}})
    EXPECT_TRUE(is_new(film, {})) << seen.size();
  for (const RenderOptions& options :
       std::initializer_list<RenderOptions>{{.seed = 1},
                                            {.region = Region{0, 0, 8, 8}},
                                            {.transparent = true},
                                            {.transparent = true, .backdrop = glm::vec3(1)},
                                            {.aovs = {.depth = true}},
                                            {.aovs = {.normal = true}},
                                            {.aovs = {.albedo = true}},
                                            {.aovs = {.id = true}},
                                            {.denoise = true},
                                            {.clamp = 1},
                                            {.noise = 1},
                                            {.time_limit = 1}})
    EXPECT_TRUE(is_new({}, options)) << seen.size();
  EXPECT_TRUE(is_new({}, {}, {.half = true}));
  EXPECT_TRUE(is_new({}, {}, {.background = glm::vec3(0)}));
  EXPECT_FALSE(is_new({}, {.accel = Accel::none}));
}

struct EditedAnimation : testing::Test {
  /// The frames, of twelve, whose hashes differ between the two scenes.
  [[nodiscard]] std::vector<int> changed_frames(const RenderOptions& options = {}) const {
    std::vector<int> frames;
    for (int frame = 0; frame < 12; ++frame) {
      if (FrameFingerprints(scene, options).of(frame) != FrameFingerprints(edited, options).of(frame))
        frames.push_back(frame);
    }
    return frames;
  }

  /// The ball rests until frame 6, and then moves.
  static void move_ball(Scene& target, double x) {
    std::get<Sphere>(target.objects[1].shape).center = {{{0, {0, 1, 0}}, {0.25, {0, 1, 0}}, {0.5, {x, 1, 0}}},
                                                        Ease::linear};
  }

  Scene scene = parse_scene(rolling_scene);
  Scene edited = scene;
};

TEST_F(EditedAnimation, AKeyChangesOnlyTheFramesThatItAffects) {
  move_ball(scene, 1);
  move_ball(edited, 2);
  edited.animation.duration = 2;
  EXPECT_THAT(changed_frames(), testing::ElementsAre(7, 8, 9, 10, 11));
  scene.animation.shutter = edited.animation.shutter = 0.5;
  EXPECT_THAT(changed_frames(), testing::ElementsAre(6, 7, 8, 9, 10, 11));
}

TEST_F(EditedAnimation, AConstantChangesEveryFrameAndAnIdOnlyItsPass) {
  edited.objects[0].id = 77;
  EXPECT_THAT(changed_frames(), testing::IsEmpty());
  EXPECT_EQ(changed_frames({.aovs = {.id = true}}).size(), 12U);
  edited.materials[0].color = glm::dvec3(0.61);
  EXPECT_EQ(changed_frames().size(), 12U);
}

}  // namespace
}  // namespace cutrace
