// What shadow catchers and glass let through of a transparent picture's background, and the denoiser's guides.
#include "pictures/picture_test.h"

namespace cutrace::pictures {
namespace {

PICTURE_SUITE(Matte);

/// The mean of all pixels of a transparent picture.
glm::dvec4 mean_of_matte(Device& device, const Scene& scene, const dvec3& backdrop = dvec3(1), double light_paths = 0) {
  constexpr int samples = 64;
  Rig rig(device, scene);
  rig.settings.transparent = rig.settings.see_through = true;
  rig.settings.backdrop = backdrop;
  if (light_paths > 0) rig.add_light_paths(light_paths);
  const Picture sums = rig.trace({0, samples});
  glm::dvec4 mean(0);
  for (const glm::dvec4& sum : sums.pixels) mean += sum / (1.0 * samples * sums.pixels.size());
  return mean;
}

/// A catcher at y = 0, of which the camera sees only the origin.
Scene origin_of_catcher(double sky) {
  Scene scene = empty_scene(8);
  scene.environment = ConstantSky{dvec3(sky)};
  scene.camera = {.position = dvec3(0, 0.5, 4), .look_at = dvec3(0), .fov = 0.01};
  scene.objects[add(scene, level_square(0, 50), matte({0.7, 0.5, 0.2}))].shadow_catcher = true;
  return scene;
}

/// From the origin it hides a quarter of an even sky's light.
const Sphere ball_overhead{dvec3(0, 2, 0), 1.0};

TEST_P(Matte, ACatchersAlphaIsTheShareOfItsLightThatIsLost) {
  Scene under_sky = origin_of_catcher(1);
  add(under_sky, ball_overhead, matte(dvec3(0)));
  Scene under_sun = under_sky;
  add(under_sun, Sun{dvec3(0, 1, 0), dvec3(3 * pi), 5.0});
  Scene beside_bulb = under_sky;
  add(beside_bulb, PointLight{dvec3(3, 4, 0), dvec3(125 * pi / 4)});
  // The lamp hides the sky, fills 4/9 of the view, and is no part of the model.
  Scene under_lamp = under_sky;
  add(under_lamp, Sphere{dvec3(0, 30, 0), 20.0}, glowing(dvec3(5)));
  Scene black = under_sky;
  black.materials[0].color = dvec3(0);
  Scene instanced = origin_of_catcher(1);
  add(instanced, keep(instanced, ball_mesh(24)), matte(dvec3(0)), {.translate = dvec3(0, 2, 0)});
  for (const auto& [scene, lost] : std::vector<std::pair<Scene, double>>{{under_sky, 0.25},
                                                                         {under_sun, 3.25 / 4},
                                                                         {beside_bulb, 0.25 / 2},
                                                                         {under_lamp, 5 * 0.25 / (5.0 / 9 + 20.0 / 9)},
                                                                         {black, 0.25},
                                                                         {instanced, 0.25}}) {
    on_each_device([&](Device& device) {
      const glm::dvec4 mean = mean_of_matte(device, scene);
      EXPECT_NEAR(mean.a, lost, 0.012);
      EXPECT_EQ(dvec3(mean), dvec3(0));
    });
  }
}

TEST_P(Matte, AnOpenCatcherIsExactlyClearWhateverItsLights) {
  Scene scene = origin_of_catcher(0);
  scene.camera.fov = 10.0;
  scene.environment = patchy_sky(40);
  add(scene, Sphere{dvec3(2, 3, 0), 0.5}, glowing(dvec3(9)));
  scene.objects[add(scene, Sphere{dvec3(-2, 3, 0), 0.5}, glowing(dvec3(9)))].casts_shadow = false;
  add(scene, Sun{dvec3(1, 1, 1), dvec3(1), 10.0});
  scene.objects[add(scene, Quad{dvec3(-9, 0, -1), dvec3(18, 0, 0), dvec3(0, 9, 0)})].shadow_catcher = true;
  on_each_device([&](Device& device) { EXPECT_EQ(mean_of_matte(device, scene), glm::dvec4(0)); });
}

TEST_P(Matte, LightThatComesThroughGlassIsNotLostAndDoesNotShow) {
  Scene scene = origin_of_catcher(0);
  // In a white furnace, clear glass takes no light from anything. No light path would start from an even sky.
  add(scene, Sphere{dvec3(0), 100.0}, glowing(dvec3(1)));
  scene.materials[0].color = dvec3(1);
  scene.film.max_bounces = 64;
  add(scene, ball_overhead, glass_of(1.5));
  on_each_device([&](Device& device) {
    for (const double light_paths : {0.0, 1.0}) {
      const glm::dvec4 mean = mean_of_matte(device, scene, dvec3(1), light_paths);
      EXPECT_NEAR(mean.a, 0, 0.01);
      EXPECT_EQ(dvec3(mean), dvec3(0));
    }
  });
}

TEST_P(Matte, InAnOpaquePictureACatcherIsAnOrdinarySurface) {
  Scene scene = showcase();
  scene.objects[0].shadow_catcher = true;
  add(scene, Sphere{dvec3(0, 1, 0), 0.7});
  expect_reference(scene, {.resolution = 0.02});
}

TEST_P(Matte, GlassShowsTheBackgroundAndReflectsTheSky) {
  constexpr double through = 0.96 * 0.96;
  Scene scene = empty_scene(32);
  scene.environment = ConstantSky{dvec3(1, 0, 0)};
  scene.camera.fov = 0.1;
  add(scene, Sphere{dvec3(0), 1.0}, glass_of(1.5));
  const auto expect_mean = [&](const glm::dvec4& expected, const dvec3& backdrop) {
    on_each_device([&](Device& device) {
      const glm::dvec4 mean = mean_of_matte(device, scene, backdrop);
      for (int i = 0; i < 4; ++i) EXPECT_NEAR(mean[i], expected[i], 0.008) << "channel " << i;
    });
  };
  expect_mean({1 - through, 0, 0, 1 - through}, dvec3(1));

  // Laid over the backdrop, green glass must give `through` times the backdrop's green, and a quarter of its blue.
  scene.environment = ConstantSky{dvec3(0)};
  add(scene, Sun{dvec3(0, 0, -1), dvec3(1), 20.0});
  scene.materials[0].color = dvec3(0.5, 1, 0.5);
  scene.film.max_bounces = 3;
  expect_mean({0, 0.8 * 0.75 * through, 0, 1 - through / 4}, {0.3, 0.8, 0.5});

  scene.materials[0] = {.type = MaterialType::principled, .color = dvec3(1), .roughness = 0.0, .transmission = 1.0};
  scene.materials[0].thin = true;
  expect_mean({0, 0, 0, 1 - through}, dvec3(1));
  scene.materials[0] = glass_of(1.5, 0.5);
  scene.objects.pop_back();
  expect_mean({0, 0, 0, 1}, dvec3(1));
}

TEST_P(Matte, AShadowShowsThroughGlass) {
  Scene scene = origin_of_catcher(1);
  add(scene, ball_overhead, matte(dvec3(0)));
  add(scene, Sphere{dvec3(0, 0.45, 3.6), 0.05}, glass_of(1.5));
  on_each_device([&](Device& device) { EXPECT_NEAR(mean_of_matte(device, scene).a, 1 - 0.96 * 0.96 * 0.75, 0.015); });
}

TEST_P(Matte, TheDenoisersGuidesFollowMirrorsAndGlassButTheAovsDoNot) {
  Scene scene = empty_scene(4);
  scene.camera.fov = 1.0;
  add(scene, Quad{dvec3(-1, -1, 1), dvec3(2, 0, -2), dvec3(0, 2, 0)},
      {.type = MaterialType::mirror, .color = dvec3(0.5)});
  add(scene, Box{dvec3(2, -1, -1), dvec3(2.1, 1, 1)}, glass_of(1.0));
  add(scene, Box{dvec3(3, -1, -1), dvec3(4, 1, 1)}, matte({0.2, 0.4, 0.8}));
  on_each_device([&](Device& device) {
    Rig rig(device, scene);
    rig.settings.denoiser_guides = true;
    const Aovs pixel = rig.trace_aovs({0, 16}).pixels.at(100);
    EXPECT_LT(glm::distance(pixel.albedo, glm::vec3(0.5)), 1e-5);
    EXPECT_LT(glm::distance(pixel.normal, glm::normalize(glm::vec3(1, 0, 1))), 1e-5);
    EXPECT_LT(glm::distance(pixel.guide_albedo, glm::vec3(0.1, 0.2, 0.4)), 1e-5);
    EXPECT_LT(glm::distance(pixel.guide_normal, glm::vec3(-1, 0, 0)), 1e-5);
  });
}

}  // namespace
}  // namespace cutrace::pictures
