// For every kind of light, finding it by light sampling, by material sampling and by both gives the reference's
// picture.
#include "pictures/picture_test.h"
#include "reference/random.h"

namespace cutrace::pictures {
namespace {

PICTURE_SUITE(Lights);

/// A matte and a glossy ball on a floor. Nothing above y = 1.4 is in view.
Scene unlit_balls() {
  Scene scene = empty_scene(2);
  scene.camera = {.position = dvec3(0, 1.3, 2), .look_at = dvec3(0, 0.1, 0), .fov = 40.0};
  add(scene, level_square(0, 4), matte({0.7, 0.6, 0.5}));
  add(scene, Sphere{dvec3(-0.45, 0.3, 0), 0.3}, matte({0.3, 0.8, 0.5}));
  add(scene, Sphere{dvec3(0.45, 0.3, 0), 0.3}, {.type = MaterialType::metal, .color = dvec3(0.8), .roughness = 0.5});
  return scene;
}

const Material warm_lamp = glowing({3, 2, 1});
const Check by_each_strategy{.resolution = 0.02, .strategies = all_strategies, .all_indexes = false};

TEST_P(Lights, Sphere) {
  Scene scene = unlit_balls();
  add(scene, Sphere{dvec3(0.5, 4.5, 0), 3.0}, warm_lamp);
  expect_reference(scene, by_each_strategy);
}

TEST_P(Lights, Ellipsoid) {
  Scene scene = unlit_balls();
  add(scene, Sphere{}, warm_lamp, {.scale = dvec3(3, 0.4, 2), .rotate = dvec3(5, 30, 0), .translate = dvec3(0, 2, 0)});
  expect_reference(scene, by_each_strategy);
}

TEST_P(Lights, QuadsThatShineFromTheFrontOnly) {
  Scene scene = unlit_balls();
  Material one_way = warm_lamp;
  one_way.emits_from_back = false;
  add(scene, level_square(0, 1.5), one_way, {.scale = dvec3(1, -1, 1), .translate = dvec3(-1, 1.5, 0)});
  add(scene, level_square(1.6, 1.5), one_way, {.translate = dvec3(2, 0, 0)});
  expect_reference(scene, by_each_strategy);
}

TEST_P(Lights, QuadThatCrossesTheHorizon) {
  Scene scene = unlit_balls();
  add(scene, Quad{dvec3(1.3, -1, -3), dvec3(-1, 4, 0), dvec3(0.2, 0, 6)}, warm_lamp);
  expect_reference(scene, by_each_strategy);
}

TEST_P(Lights, FarQuad) {
  Scene scene = unlit_balls();
  add(scene, level_square(300, 200), warm_lamp);
  expect_reference(scene, by_each_strategy);
}

TEST_P(Lights, BoxThatAlsoReflects) {
  Scene scene = unlit_balls();
  add(scene, Box{dvec3(-2, 1.5, -1), dvec3(1, 2.5, 1.5)}, {.color = dvec3(0.8), .emission = dvec3(1, 2, 3)});
  expect_reference(scene, by_each_strategy);
}

TEST_P(Lights, TrianglesOfWhichOnlySomeGlow) {
  Scene scene = unlit_balls();
  Mesh sheet = sheet_mesh(3);
  const int first = static_cast<int>(scene.materials.size());
  scene.materials.insert(scene.materials.end(), {warm_lamp, glowing({0, 1, 4}), matte(dvec3(0.8))});
  for (int i = 0; i < std::ssize(sheet.triangles); ++i) sheet.materials.push_back(first + i % 3);
  scene.objects.push_back({keep(scene, sheet), {.scale = dvec3(3), .translate = dvec3(0, 1.5, 0)}});
  expect_reference(scene, by_each_strategy);
}

TEST_P(Lights, TexturedEmitters) {
  Scene scene = unlit_balls();
  Material screen = warm_lamp;
  screen.texture(Slot::emission) = add_noise_texture(scene, 5, 3, 110);
  add(scene, level_square(1.5, 1.2), screen, {.translate = dvec3(-1.3, 0, 0)});
  add(scene, keep(scene, sheet_mesh(2)), screen, {.translate = dvec3(1, 1.5, 0.3)});
  add(scene, Sphere{dvec3(0, 3, -3), 2.0}, screen);
  expect_reference(scene, by_each_strategy);
}

TEST_P(Lights, CutOutEmittersAndBlinds) {
  Scene scene = unlit_balls();
  Material veil = warm_lamp;
  veil.texture(Slot::opacity) = add_noise_texture(scene, 4, 4, 60);
  veil.texture(Slot::opacity).channel = 3;
  add(scene, level_square(1.5, 2), veil);
  veil.alpha_cutoff = 0.5;
  add(scene, keep(scene, sheet_mesh(1)), veil, {.scale = dvec3(3), .translate = dvec3(0, 1.8, 0)});
  add(scene, level_square(1.45, 1), {.opacity = 0.4});
  expect_reference(scene, by_each_strategy);
}

TEST_P(Lights, HalfOpaqueSphereShowsItsFarSide) {
  Scene scene = unlit_balls();
  add(scene, Sphere{dvec3(0.5, 4.5, 0), 3.0}, {.color = dvec3(0), .emission = dvec3(3, 2, 1), .opacity = 0.5});
  expect_reference(scene, by_each_strategy);
}

TEST_P(Lights, InstancedEmitters) {
  Scene scene = unlit_balls();
  const MeshInstance ball = keep(scene, ball_mesh(2));
  Material outward = warm_lamp;
  outward.emits_from_back = false;
  add(scene, ball, outward, {.scale = dvec3(2, 0.5, -2), .translate = dvec3(-1, 1.9, 0)});
  add(scene, ball, glowing({0, 1, 2}), {.scale = dvec3(2), .rotate = dvec3(0, 20, 40), .translate = dvec3(2, 3, 0)});
  add(scene, ball, matte(dvec3(0.5)), {.scale = dvec3(0.3), .translate = dvec3(0, 0.9, -0.5)});
  expect_reference(scene, by_each_strategy);
}

TEST_P(Lights, EmittersThatMoveAndSwellWhileTheShutterIsOpen) {
  Scene scene = unlit_balls();
  scene.animation = {.duration = 1, .fps = 1, .shutter = 1};
  add(scene, Sphere{going(dvec3(-3, 3, 0), dvec3(-1, 3.5, -1)), going(1.0, 2.0)}, warm_lamp);
  add(scene, level_square(1.6, 1), glowing({0, 2, 0}), {.scale = going(dvec3(0.5, 1, 1), dvec3(2, 1, 1))});
  add(scene, keep(scene, sheet_mesh(1)), glowing({0, 0, 3}),
      {.scale = going(dvec3(1.5), dvec3(0.7)), .translate = going(dvec3(2, 1.5, 0), dvec3(0, 1.5, 1))});
  Check check = by_each_strategy;
  check.resolution = 0.03;
  expect_reference(scene, check);
}

TEST_P(Lights, HundredsOfEmitters) {
  Scene scene = unlit_balls();
  scene.film.max_bounces = 1;
  reference::Random random(3);
  for (int i = 0; i < 200; ++i) {
    const dvec2 place = 2.5 * random.in_disk();
    const dvec3 center(place.x, 1.7 + random.uniform(), place.y);
    Material lamp = glowing(dvec3{random.in_square(), random.uniform()} + 1.0);
    lamp.emits_from_back = i % 7 != 0;
    const Shape shape = i % 2 == 0 ? Shape(Sphere{dvec3(0), 0.25}) : level_square(0, 0.3);
    add(scene, shape, lamp, {.rotate = dvec3(i * 37, 0, i * 11), .translate = center});
  }
  // The reference is slow here, so the strategies are also held to each other, more closely.
  expect_reference(scene, {.resolution = 0.05, .all_indexes = false});
  on_each_device([&](Device& device) {
    const double resolution = resolution_on(device, 0.02);
    Rig rig(device, scene);
    rig.settings.strategy = Strategy::materials;
    const Estimate by_materials = rig.estimate(resolution);
    for (const Strategy strategy : {Strategy::lights, Strategy::both}) {
      rig.settings.strategy = strategy;
      EXPECT_TRUE(agree(rig.estimate(resolution), by_materials));
    }
  });
}

TEST_P(Lights, ManyPointAndSpotLights) {
  Scene scene = unlit_balls();
  scene.film.max_bounces = 1;
  reference::Random random(4);
  for (int i = 0; i < 40; ++i) {
    const dvec2 place = 2.0 * random.in_disk();
    const PointLight bulb{dvec3(place.x, 1.5, place.y), dvec3{random.in_square(), 0.1 * i}, i % 3 == 0 ? 0.1 : 0};
    add(scene, i % 2 == 0 ? Shape(bulb) : SpotLight{bulb, random.in_cone({0, -1, 0}, 1), 50.0, 20.0});
  }
  expect_reference(scene, {.resolution = 0.02, .all_indexes = false});
}

TEST_P(Lights, BulbsWithARadius) {
  Scene scene = unlit_balls();
  add(scene, PointLight{dvec3(-1.5, 3, 0), dvec3(3, 2, 1), 1.5});
  add(scene, SpotLight{{dvec3(1.5, 2.6, 0), dvec3(1, 2, 6), 1.2}, dvec3(-0.5, -1, 0), 50.0, 20.0});
  expect_reference(scene, by_each_strategy);
}

TEST_P(Lights, SkyImage) {
  Scene scene = unlit_balls();
  ImageSky sky = patchy_sky(6);
  sky.rotate = 40.0;
  sky.scale = dvec3(1, 0.8, 0.5);
  scene.environment = sky;
  expect_reference(scene, by_each_strategy);
}

TEST_P(Lights, GradientSky) {
  Scene scene = unlit_balls();
  scene.environment = GradientSky{};
  expect_reference(scene, {.strategies = all_strategies, .all_indexes = false});
}

TEST_P(Lights, WideSunsThatOverlap) {
  Scene scene = unlit_balls();
  add(scene, Sun{dvec3(1, 2, 0), dvec3(3, 2, 1), 70.0}, {}, {.rotate = dvec3(0, 50, 0)});
  add(scene, Sun{dvec3(0, 1, 0), dvec3(0, 1, 2), 60.0});
  expect_reference(scene, by_each_strategy);
}

/// Seen from inside, with a skylight and a window.
Scene room_under(const Environment& sky) {
  Scene scene = empty_scene(2);
  scene.camera = {.position = dvec3(0, 1.5, 0.9), .look_at = dvec3(-0.4, 0.3, -0.4), .fov = 55.0};
  scene.environment = sky;
  const dvec3 corner(-1, 0, -1);
  const dvec3 x(2, 0, 0);
  const dvec3 y(0, 2, 0);
  const dvec3 z(0, 0, 2);
  for (const Quad& wall : {Quad{corner, x, z}, Quad{corner, x, y}, Quad{corner + z, x, y}, Quad{corner, y, z},
                           Quad{corner + y, x, 0.25 * z}, Quad{corner + y + 0.7 * z, x, 0.3 * z},
                           Quad{corner + x, 0.3 * y, z}, Quad{corner + x + 0.6 * y, 0.4 * y, z}}) {
    add(scene, wall, matte({0.8, 0.7, 0.6}));
  }
  add(scene, Sphere{dvec3(-0.3, 0.3, -0.2), 0.3}, {.type = MaterialType::metal, .color = dvec3(0.8), .roughness = 0.5});
  return scene;
}

device::Lighting lighting_of(const Scene& scene) { return Rig(*open_cpu(), scene).lighting(); }

TEST_P(Lights, AnEvenSkyThroughTwoWindows) {
  const Scene scene = room_under(ConstantSky{dvec3(1, 2, 3)});
  ASSERT_GE(lighting_of(scene).portal_count, 2);
  expect_reference(scene, by_each_strategy);
}

TEST_P(Lights, ASkyImageWithASunThroughTwoWindows) {
  ImageSky sky{.image = {32, 16, std::vector(32 * 16, glm::vec4(0.8F, 1, 1.2F, 1))}};
  for (const int x : {23, 24}) {
    for (const int y : {2, 3}) sky.image.pixels[y * 32 + x] = {20, 18, 15, 1};
  }
  const Scene scene = room_under(sky);
  const device::Lighting lighting = lighting_of(scene);
  ASSERT_GE(lighting.portal_count, 2);
  ASSERT_TRUE(lighting.sky.sampled);
  expect_reference(scene, {.resolution = 0.03, .strategies = all_strategies, .all_indexes = false});
}

TEST_P(Lights, ASkyImageWithNoSunGivesWayToThePortals) {
  ImageSky sky{.image = {32, 16, std::vector(32 * 16, glm::vec4(0.1F, 0.1F, 0.1F, 1))}};
  std::fill_n(sky.image.pixels.begin(), 32 * 7, glm::vec4(2, 2, 3, 1));
  const Scene scene = room_under(sky);
  ASSERT_TRUE(Baker(scene, {}).pose(0).view().lighting.sky.sampled);
  ASSERT_FALSE(lighting_of(scene).sky.sampled);
  expect_reference(scene, {.resolution = 0.03, .strategies = all_strategies, .all_indexes = false});
}

TEST_P(Lights, PortalsBesideSoManyLampsThatTheRootIsFull) {
  Scene scene = room_under(ConstantSky{dvec3(1, 2, 3)});
  for (int i = 0; i < 8; ++i) add(scene, PointLight{dvec3(0.1 * i - 0.4, 0.8, 0.3), dvec3(0.01)});
  ASSERT_GE(lighting_of(scene).portal_count, 2);
  ASSERT_EQ(lighting_of(scene).nodes.size, 3);
  expect_reference(scene, {.resolution = 0.03, .strategies = {Strategy::both, Strategy::lights}, .all_indexes = false});
}

TEST_P(Lights, EveryKindAtOnce) {
  Scene scene = unlit_balls();
  scene.environment = patchy_sky(2);
  add(scene, Sphere{dvec3(-2, 2.5, 0), 1.0}, warm_lamp);
  add(scene, level_square(1.5, 0.6), glowing({1, 3, 1}), {.translate = dvec3(1, 0, 0)});
  add(scene, keep(scene, sheet_mesh(1)), glowing({1, 1, 3}), {.translate = dvec3(0, 2, -2)});
  add(scene, PointLight{dvec3(0, 1.5, 1), dvec3(1)});
  add(scene, PointLight{dvec3(-1, 1.8, 1), dvec3(1), 0.2});
  add(scene, SpotLight{{dvec3(1, 1.4, 1), dvec3(2)}, dvec3(-1, -1, -1)});
  add(scene, Sun{dvec3(1, 1, 2)});
  add(scene, Sun{dvec3(-1, 1, 2), dvec3(1), 0.0});
  expect_reference(scene, {.resolution = 0.015, .strategies = {Strategy::both, Strategy::lights}});
}

}  // namespace
}  // namespace cutrace::pictures
