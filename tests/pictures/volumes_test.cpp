// Media, glass that touches glass, and panes.
#include <random>

#include "pictures/picture_test.h"
#include "support/message_of.h"

namespace cutrace::pictures {
namespace {

PICTURE_SUITE(Volumes);

const Check coarse{.resolution = 0.02, .all_indexes = false};
const Check alone_and_together{.resolution = 0.03, .strategies = all_strategies, .all_indexes = false};

Material filled(Material material, const dvec3& density, const dvec3& albedo) {
  material.medium_density = density;
  material.medium_albedo = albedo;
  return material;
}

Scene under_white_sky(int max_bounces) {
  Scene scene = empty_scene(max_bounces);
  scene.camera = {.position = dvec3(1.5, 1.7, 3), .look_at = dvec3(0), .fov = 30.0};
  scene.environment = ConstantSky{dvec3(1)};
  return scene;
}

TEST_P(Volumes, BoxesThatTouchOrOverlapMakeNoLight) {
  std::mt19937 random(5);
  const auto up_to = [&](unsigned most) { return static_cast<double>(random() % (most + 1)); };
  for (int trial = 0; trial < 3; ++trial) {
    Scene scene = under_white_sky(400);
    // On a coarse grid, faces meet back to back and also side by side.
    for (int quarter = 0; quarter < 4; ++quarter) {
      const dvec3 low(quarter % 2 - 1, up_to(1) / 2 - 0.5, quarter / 2 - 1);
      const dvec3 size(1 + (quarter == 0 ? up_to(1) / 2 : 0), 0.5 + up_to(1) / 2, 1);
      add(scene, Box{low, low + size}, glass_of(1.2 + up_to(2) / 5));
    }
    expect_picture(scene,
                   by_quadrature(scene.film, [](auto, auto) { return dvec3(1); }, 0.01), {.all_indexes = trial == 0});
  }
}

TEST_P(Volumes, AWhiteMediumLosesNoLight) {
  for (const Material& material : {fog({1, 1.5, 2}, dvec3(1), 0.5), filled(glass_of(1.3), {2, 1, 1.5}, dvec3(1))}) {
    Scene scene = under_white_sky(300);
    add(scene, Sphere{dvec3(0), 0.8}, material);
    expect_picture(scene, by_quadrature(scene.film, [](auto, auto) { return dvec3(1); }, 0.01), coarse);
  }
}

TEST_P(Volumes, UnscatteredLightFollowsBeersLaw) {
  Scene scene = empty_scene(0);
  scene.camera.height = 1.0;
  scene.environment = ConstantSky{dvec3(1)};
  // The smaller holds where they overlap, and the camera is inside the larger.
  add(scene, Box{dvec3(-3, -3, -1), dvec3(3, 3, 5)}, fog({0.1, 0.2, 0.3}));
  add(scene, Box{dvec3(-1, -1, -2), dvec3(1, 1, 0)}, fog({0.5, 0.1, 0}));
  expect_everywhere(scene, exp(-4.0 * dvec3(0.1, 0.2, 0.3) - 2.0 * dvec3(0.5, 0.1, 0)));
}

TEST_P(Volumes, TheSmallerShapeHolds) {
  Scene scene = showcase(8);
  add(scene, Box{dvec3(-0.9, 0, -0.5), dvec3(0.9, 1.2, 0.5)}, filled(glass_of(1.33), {0.8, 0.2, 0.1}, dvec3(0)));
  add(scene, Box{dvec3(-0.5, 1.2, -0.5), dvec3(0.5, 1.7, 0.5)}, glass_of(1.8));
  add(scene, Sphere{dvec3(0.7, 0.7, 0.4), 0.4}, glass_of(1.1, 0.3));
  const MeshInstance ball = keep(scene, ball_mesh(3));
  for (const double x : {-0.5, 0.0})
    add(scene, ball, glass_of(2 + x), {.scale = dvec3(0.35 + x / 5), .translate = dvec3(x, 0.6, 0.3)});
  expect_reference(scene, {.resolution = 0.02});
}

TEST_P(Volumes, AnObjectInTintedGlassIsDimmed) {
  Scene scene = showcase(6);
  add(scene, Sphere{dvec3(0, 1, 0), 0.9},
      {.type = MaterialType::principled,
       .color = dvec3(1),
       .transmission = 1.0,
       .attenuation_color = dvec3(0.2, 0.5, 0.9)});
  add(scene, Sphere{dvec3(0, 1, 0), 0.4}, glowing(dvec3(2)));
  expect_reference(scene, coarse);
}

TEST_P(Volumes, FogScattersEveryKindOfLight) {
  Scene scene = showcase(4);
  add(scene, Box{dvec3(-1, 0, -1), dvec3(0.6, 1.5, 1)}, fog({0.8, 1, 1.3}, {0.9, 0.8, 0.6}, 0.4));
  add(scene, Sphere{dvec3(0.7, 1.2, 0), 0.6}, fog(dvec3(2), dvec3(0.9), -0.3));
  add(scene, Sphere{dvec3(-0.3, 0.7, 0), 0.35}, glowing({1, 0.5, 0.2}));
  add(scene, PointLight{dvec3(0, 2.8, 1), dvec3(3)});
  add(scene, Sun{dvec3(1, 1, 0.3), dvec3(0.5), 0.0});
  scene.objects[add(scene, Quad{dvec3(-1.5, 1, -1.2), dvec3(2, 0, 0), dvec3(0, 0.6, 1.5)}, glowing({0.1, 0.4, 0.2}))]
      .casts_shadow = false;
  expect_reference(scene, alone_and_together);
}

TEST_P(Volumes, TheCameraMayBeInFog) {
  Scene scene = showcase(3);
  add(scene, Sphere{dvec3(0), 12.0}, fog(dvec3(0.1), {0.9, 0.7, 0.5}, 0.3));
  add(scene, Sphere{dvec3(0, 1, 0), 0.6}, filled(glass_of(1.4), dvec3(1), dvec3(0.5)));
  add(scene, level_square(3, 2), glowing(dvec3(2)));
  expect_reference(scene, coarse);
}

TEST_P(Volumes, WaxScattersBehindARoughSurface) {
  Scene scene = showcase(12);
  add(scene, keep(scene, ball_mesh(4)), filled(glass_of(1.4, 0.4), dvec3(3), {0.95, 0.8, 0.5}),
      {.translate = dvec3(0, 1.1, 0)});
  add(scene, level_square(3, 2), glowing(dvec3(2)));
  expect_reference(scene, {.resolution = 0.04, .all_indexes = false});
}

TEST_P(Volumes, SmokeHasTheAlphaOfWhatItHides) {
  Scene scene = under_white_sky(3);
  add(scene, Sphere{dvec3(0), 0.8}, fog({1, 2, 1.5}, dvec3(0.5)));
  expect_reference(scene, {.resolution = 0.02, .transparent = true, .all_indexes = false});
}

TEST_P(Volumes, LightPassesPanesForABounceEach) {
  for (const int bounces : {2, 4}) {
    Scene scene = showcase(bounces);
    const Material pane{
        .type = MaterialType::principled, .color = dvec3(1, 0.8, 0.5), .transmission = 1.0, .thin = true};
    add(scene, level_square(1.5, 1.5), pane);
    add(scene, Quad{dvec3(0, 1.8, -2), dvec3(0, 0, 4), dvec3(2, 0, 0)}, pane);
    add(scene, PointLight{dvec3(0.3, 3, 0), dvec3(5)});
    add(scene, level_square(3.5, 1.5), glowing(dvec3(1, 1, 2)));
    expect_reference(scene, alone_and_together);
  }
}

TEST_P(Volumes, PassesSeeThroughAClearShape) {
  Scene scene = empty_scene(2);
  scene.camera.height = 1.0;
  add(scene, Box{dvec3(-1), dvec3(1)}, fog(dvec3(5)));
  add(scene, Quad{dvec3(-1, -1, -2), dvec3(2, 0, 0), dvec3(0, 2, 0)});
  on_each_device([&](Device& device) {
    for (const Aovs& aovs : Rig(device, scene).trace_aovs({0, 1}).pixels) ASSERT_NEAR(aovs.depth, 6, 1e-3);
  });
}

TEST(Media, NeedAClosedShapeThatAllRaysMeet) {
  const auto refusal = [](const Shape& shape, bool visible) {
    Scene scene = empty_scene(2);
    scene.meshes = {sheet_mesh(3)};
    scene.objects[add(scene, shape, fog(dvec3(1)))].visible = visible;
    return message_of([&] { const Baker baker(scene, {}); });
  };
  EXPECT_TRUE(refusal(level_square(0, 1), true).ends_with("a medium needs a closed shape whose faces point outward"));
  EXPECT_TRUE(refusal(MeshInstance{0}, true).ends_with("a medium needs a closed shape whose faces point outward"));
  EXPECT_NE(refusal(Sphere{}, false).find("every ray must meet"), std::string::npos);
}

TEST(Media, GlassThatTouchesNoOtherCostsNothing) {
  const auto features = [](double gap) {
    Scene scene = empty_scene(2);
    for (const double x : {0.0, 2 + gap}) add(scene, Sphere{dvec3(x, 0, 0), 1.0}, glass_of(1.5));
    return Baker(scene, {}).pose(0).view().features & device::feature::volumes;
  };
  EXPECT_EQ(features(0.1), 0U);
  EXPECT_NE(features(-0.1), 0U);
}

}  // namespace
}  // namespace cutrace::pictures
