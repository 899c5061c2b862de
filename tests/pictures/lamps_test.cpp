// Objects that the camera or light passes, and the lights of single views.
#include "pictures/picture_test.h"

namespace cutrace::pictures {
namespace {

PICTURE_SUITE(Lamps);

/// A matte ball and a glossy one on a floor, with room for lamps in view above them.
Scene balls_on_floor() {
  Scene scene = empty_scene(2);
  scene.camera = {.position = dvec3(0, 1.5, 2.5), .look_at = dvec3(0, 0.5, 0), .fov = 45.0};
  add(scene, level_square(0, 4), matte({0.7, 0.6, 0.5}));
  add(scene, Sphere{dvec3(-0.45, 0.3, 0), 0.3}, matte({0.3, 0.8, 0.5}));
  add(scene, Sphere{dvec3(0.45, 0.3, 0), 0.3}, {.type = MaterialType::metal, .color = dvec3(0.8), .roughness = 0.4});
  return scene;
}

void set_flags(Scene& scene, int object, bool visible, bool casts_shadow) {
  scene.objects[object].visible = visible;
  scene.objects[object].casts_shadow = casts_shadow;
}

const Check each_way{.resolution = 0.02, .strategies = all_strategies};

TEST_P(Lamps, WhatTheCameraDoesNotSeeStillShinesAndShades) {
  Scene scene = balls_on_floor();
  const int group = add_group(scene, {});
  set_flags(scene, group, false, true);
  add(scene, Sphere{dvec3(0, 1.6, 0), 0.7}, glowing({3, 2, 1}), {}, group);
  // The two copies of a mesh share its materials, and only one of them is hidden.
  Mesh mesh = ball_mesh(3);
  mesh.materials.assign(mesh.triangles.size(), 1);
  const MeshInstance ball = keep(scene, mesh);
  scene.objects.push_back({ball, {.scale = dvec3(0.3), .translate = dvec3(0.3, 0.8, 0.5)}, group});
  scene.objects.push_back({ball, {.scale = dvec3(0.3), .translate = dvec3(-0.6, 0.9, 0.3)}});
  expect_reference(scene, each_way);
}

TEST_P(Lamps, LightPassesThoseThatCastNoShadow) {
  Scene scene = balls_on_floor();
  scene.environment = ConstantSky{dvec3(0.1, 0.2, 0.3)};
  Material one_way = glowing({0.5, 0.2, 0.1});
  one_way.emits_from_back = false;
  set_flags(scene, add(scene, level_square(0, 2), one_way, {.scale = dvec3(1, -1, 1), .translate = dvec3(0, 1, 0)}),
            false, false);
  set_flags(scene, add(scene, Box{dvec3(0.5, 1.2, -1), dvec3(1.5, 1.6, 0)}, glowing({0.1, 0.9, 0.3})), true, false);
  set_flags(scene, add(scene, PointLight{dvec3(-0.8, 1.8, 0), dvec3(1), 0.6}), false, false);
  set_flags(scene, add(scene, Sphere{dvec3(0, 0.4, 0.8), 0.2}, matte({0.9, 0.1, 0.1})), true, false);
  add(scene, level_square(2.5, 1), glowing({1, 1, 2}));
  expect_reference(scene, each_way);
}

TEST_P(Lamps, TexturedAndStretchedOnesCastNoShadowEither) {
  Scene scene = balls_on_floor();
  Material patterned = glowing({2, 2, 2});
  patterned.texture(Slot::emission) = add_noise_texture(scene, 3, 3);
  set_flags(scene, add(scene, keep(scene, sheet_mesh(2)), patterned, {.translate = dvec3(0, 1.1, 0)}), false, false);
  set_flags(scene,
            add(scene, Sphere{}, glowing({1, 0.5, 0.2}), {.scale = dvec3(1.5, 0.3, 1), .translate = dvec3(0, 1.8, 0)}),
            false, false);
  set_flags(scene, add(scene, SpotLight{{dvec3(1, 1, 1), dvec3(2), 0.4}, dvec3(-1), 50.0}), false, false);
  expect_reference(scene, each_way);
}

TEST_P(Lamps, OneThatLiesOnACeilingShinesFromIt) {
  Scene scene = balls_on_floor();
  add(scene, level_square(1.7, 3), matte(dvec3(0.5)));
  set_flags(scene, add(scene, level_square(1.7, 1.2), glowing({2, 2, 1})), false, false);
  expect_reference(scene, each_way);
}

/// The rows of one view of an estimate of several.
Estimate one_view(const Estimate& all, int view, int height) {
  Estimate own;
  for (const Picture& picture : all.replicates) {
    const auto first = picture.pixels.begin() + view * height * picture.width;
    own.replicates.push_back({picture.width, height, {first, first + height * picture.width}});
  }
  return own;
}

TEST_P(Lamps, EachViewHasItsOwnSkyAndLampsBesideTheScenesLights) {
  const SphereLamp ball{{-1, 2, 1}, {3, 2, 1}, 0.8};
  const QuadLamp panel{{-1, 1.2, -1}, {2, 0, 0}, {0, 0, 2}, {0.3, 0.6, 0.9}};
  const std::vector<Environment> skies{patchy_sky(20), ConstantSky{dvec3(0.2)}, ConstantSky{dvec3(0.1, 0.3, 0)}};
  const std::vector<ViewLighting> lightings{{PreparedSky(skies[0]), 70, {ball}},
                                            {PreparedSky(skies[1]), 0, {panel, SphereLamp{{1, 2, 0}}, ball}},
                                            {PreparedSky(skies[2])}};
  for (const bool own_lights : {false, true}) {
    Scene scene = balls_on_floor();
    scene.environment = patchy_sky(5);
    if (own_lights) {
      add(scene, Sun{dvec3(1, 1, 0), dvec3(0.5), 30.0});
      add(scene, keep(scene, sheet_mesh(3)), glowing({0.5, 0.1, 0.6}), {.translate = dvec3(0, 2.2, -1)});
      set_flags(scene, add(scene, PointLight{dvec3(1.5, 1, 1), dvec3(0.5), 0.4}), false, false);
    }
    std::vector<Estimate> expected;
    for (std::size_t i = 0; i < lightings.size(); ++i) {
      Scene lit = scene;
      lit.environment = skies[i];
      if (auto* image = std::get_if<ImageSky>(&lit.environment))
        image->rotate = image->rotate.at(0) + lightings[i].rotate;
      for (const Lamp& lamp : lightings[i].lamps) {
        const auto* sphere = std::get_if<SphereLamp>(&lamp);
        const Material front{.emission = panel.radiance, .emits_from_back = false};
        set_flags(lit,
                  sphere != nullptr ? add(lit, PointLight{sphere->position, sphere->intensity, sphere->radius})
                                    : add(lit, Quad{panel.corner, panel.u, panel.v}, front),
                  false, false);
      }
      expected.push_back(by_reference(lit, {}, 0.03));
    }
    const std::vector views(lightings.size(), view_at(scene, scene.camera, 0));
    on_each_device([&](Device& device) {
      Rig rig(device, scene, 0, Accel::wide, views);
      rig.light(lightings);
      const Estimate all = rig.estimate(resolution_on(device, 0.015));
      for (int view = 0; view < std::ssize(views); ++view)
        EXPECT_TRUE(agree(one_view(all, view, scene.film.height), expected[view]))
            << "view " << view << ", own lights " << own_lights;
    });
  }
}

}  // namespace
}  // namespace cutrace::pictures
