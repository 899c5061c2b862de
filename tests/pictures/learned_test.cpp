// Guiding and light paths change only the noise, apart from the caustics of lights with no size.
#include "pictures/picture_test.h"

namespace cutrace::pictures {
namespace {

PICTURE_SUITE(Learned);

const Material mirror{.type = MaterialType::mirror, .color = dvec3(0.9, 0.7, 0.5)};
const Quad upright{dvec3(1, 0, -2), dvec3(0, 0, 4), dvec3(0, 3, 0)};

Scene dark_floor() {
  Scene scene = empty_scene(4);
  scene.camera = {.position = dvec3(-1, 1.6, 2), .look_at = dvec3(0, 0.1, 0), .fov = 45.0};
  add(scene, level_square(0, 3), matte({0.7, 0.6, 0.5}));
  return scene;
}

Scene casters_under_lamp() {
  Scene scene = dark_floor();
  add(scene, upright, mirror);
  add(scene, Sphere{dvec3(-0.3, 0.6, -0.2), 0.45}, glass_of(1.5));
  add(scene, Sphere{dvec3(-0.8, 2.2, -1.2), 0.8}, glowing({3, 2, 1}));
  return scene;
}

/// With so many light paths, they take most of the caustics from the camera's.
const Check with_light_paths{.resolution = 0.03, .all_indexes = false, .light_paths = 2};

TEST_P(Learned, GuidingKeepsThePicture) {
  Scene scene = showcase(4);
  add(scene, Quad{dvec3(-2, 0, -1.2), dvec3(2, 0, 0), dvec3(0, 2, 0)}, glowing({4, 3, 2}));
  add(scene, Sphere{dvec3(0.6, 0.5, 0), 0.5},
      {.type = MaterialType::principled, .color = dvec3(0.3, 0.7, 0.4), .roughness = 0.4, .clearcoat = 1.0});
  add(scene, Sphere{dvec3(-0.6, 0.4, 0.3), 0.4}, glass_of(1.5));
  expect_reference(scene, {.resolution = 0.02, .all_indexes = false, .guided = true});
  add(scene, Box{dvec3(-1.5, 0, -1), dvec3(1.5, 2, 1)}, fog(dvec3(0.5), dvec3(0.9), 0.3));
  expect_reference(scene, {.resolution = 0.02, .all_indexes = false, .guided = true});
}

TEST_P(Learned, LightPathsShareTheCausticsOfALamp) {
  Check check = with_light_paths;
  expect_reference(casters_under_lamp(), check);
  check.guided = true;
  expect_reference(casters_under_lamp(), check);
}

TEST_P(Learned, LightPathsServeEveryCamera) {
  Scene scene = casters_under_lamp();
  scene.film.filter = Filter::gaussian;
  scene.camera.aperture = 0.3;
  scene.camera.position = going(dvec3(-1, 1.6, 2), dvec3(-1.5, 1.6, 2));
  scene.animation = {.duration = 1, .fps = 1, .shutter = 0.5};
  expect_reference(scene, with_light_paths);
  scene = casters_under_lamp();
  scene.camera.height = 2.0;
  expect_reference(scene, with_light_paths);
}

TEST_P(Learned, LightPathsServeAShiftedCamera) {
  Scene scene = casters_under_lamp();
  scene.camera.shift = dvec2(0.15, -0.1);
  expect_reference(scene, with_light_paths);
}

TEST_P(Learned, LightPathsStartOnMeshesUnderASky) {
  Scene scene = dark_floor();
  scene.environment = patchy_sky(20);
  const MeshInstance ball = keep(scene, smooth_ball_mesh(4));
  const Material polished{.type = MaterialType::principled, .color = dvec3(0.9), .transmission = 1.0};
  add(scene, ball, polished, {.scale = dvec3(0.5, 0.3, 0.4), .translate = dvec3(-0.5, 0.5, 0)});
  add(scene, ball, mirror, {.scale = dvec3(0.4), .translate = dvec3(0.6, 0.4, -0.3)});
  add(scene, Sphere{dvec3(0, 0.1, 0.7), 0.3}, {.type = MaterialType::brushed, .color = dvec3(0.8)});
  expect_reference(scene, with_light_paths);
}

TEST_P(Learned, LightPathsCrossVolumes) {
  Scene scene = casters_under_lamp();
  scene.film.max_bounces = 3;
  scene.environment = ConstantSky{dvec3(0.03)};
  add(scene, Box{dvec3(-0.6, 0.3, -0.5), dvec3(0.4, 0.7, 0.4)}, glass_of(1.2));
  add(scene, Box{dvec3(-1.5, 0, -0.9), dvec3(0.9, 1.2, 1.5)}, fog(dvec3(0.4), dvec3(0.8)));
  expect_reference(scene, with_light_paths);
}

TEST_P(Learned, APointLightHasItsImageInAMirror) {
  Scene scene = floor_from_above();
  scene.film.max_bounces = 2;
  add(scene, Quad{dvec3(1.5, 0, -2), dvec3(0, 0, 4), dvec3(0, 2, 0)}, mirror);
  const dvec3 lamp(0.5, 1.5, 0.2);
  add(scene, PointLight{lamp, dvec3(4)});
  const auto radiance = [&](const dvec2& place, const dvec2&) {
    const auto from = [&](const dvec3& light) {
      return floor_albedo / pi * 4 * light.y / std::pow(distance(light, dvec3(place.x, 0, -place.y)), 3);
    };
    return from(lamp) + mirror.color.at(0) * from({3 - lamp.x, lamp.y, lamp.z});
  };
  expect_picture(scene, by_quadrature(scene.film, radiance, 0.01), {.light_paths = 2});
}

TEST_P(Learned, ASunShinesThroughASlab) {
  Scene scene = floor_from_above();
  scene.film.max_bounces = 3;
  add(scene, Box{dvec3(-1.2, 3, -1.2), dvec3(1.2, 3.1, 1.2)}, glass_of(1.5));
  add(scene, Sun{dvec3(0, 1, 0), dvec3(pi), 0.0});
  // Three bounces leave room for the floor and the slab's two faces, each of which reflects 4%.
  const auto radiance = [](const dvec2&, const dvec2&) { return dvec3(floor_albedo * 0.96 * 0.96); };
  expect_picture(scene, by_quadrature(scene.film, radiance, 0.02), {.resolution = 0.02, .light_paths = 2});
}

}  // namespace
}  // namespace cutrace::pictures
