// Cameras, filters, and the skies as they see them.
#include "pictures/picture_test.h"

namespace cutrace::pictures {
namespace {

PICTURE_SUITE(Cameras);

/// Glowing balls at three depths, in a picture that is neither square nor made of whole tiles.
Scene beacons() {
  Scene scene = empty_scene(0);
  scene.film.width = 21;
  scene.film.height = 13;
  scene.camera = {.position = dvec3(0.5, 0.3, 4), .up = dvec3(0.3, 1, 0.2)};
  scene.environment = GradientSky{dvec3(0), dvec3(0.5)};
  add(scene, Sphere{dvec3(-0.5, 0, 2), 0.3}, glowing({1, 0, 0}));
  add(scene, Sphere{dvec3(0.2, 0.5, 0), 0.5}, glowing({0, 1, 0}));
  add(scene, Sphere{dvec3(1, -1, -3), 1.0}, glowing({0, 0, 1}));
  return scene;
}

TEST_P(Cameras, Pinhole) { expect_reference(beacons()); }

TEST_P(Cameras, ThinLensFocusedWhereItLooksOrAsAsked) {
  Scene scene = beacons();
  scene.camera.aperture = 0.8;
  expect_reference(scene);
  scene.camera.focus_distance = 2.0;
  expect_reference(scene);
}

TEST_P(Cameras, OrthographicWithAndWithoutALens) {
  Scene scene = beacons();
  scene.camera.height = 3.0;
  expect_reference(scene);
  scene.camera.aperture = 1.0;
  expect_reference(scene);
}

TEST_P(Cameras, ShiftedWithALensAndOrthographic) {
  Scene scene = beacons();
  scene.camera.shift = dvec2(0.2, -0.15);
  scene.camera.aperture = 0.8;
  expect_reference(scene);
  scene.camera.height = 3.0;
  expect_reference(scene);
}

TEST_P(Cameras, CarriedByAnObject) {
  Scene scene = beacons();
  scene.camera.parent =
      add_group(scene, {.scale = dvec3(1.2), .rotate = dvec3(5, 20, 30), .translate = dvec3(0.2, 0, 0)});
  expect_reference(scene);
}

TEST_P(Cameras, GaussianFilter) {
  Scene scene = beacons();
  scene.film.filter = Filter::gaussian;
  expect_reference(scene, {.resolution = 0.005});
}

TEST_P(Cameras, TheBoxFilterCoversExactlyItsPixel) {
  Scene scene = empty_scene(0);
  scene.camera.height = 16.0;
  add(scene, Quad{dvec3(-3, 2, 0), dvec3(1.25, 0, 0), dvec3(0, 4, 0)}, glowing(dvec3(1)));
  const auto formula = [](const dvec2& place, auto) {
    const dvec2 point = 8.0 * place;
    return dvec3(point.x > -3 && point.x < -1.75 && point.y > 2 && point.y < 6 ? 1 : 0);
  };
  expect_formula(scene, formula);
}

TEST_P(Cameras, SeeEachSkyAllAround) {
  ImageSky image = patchy_sky(2);
  image.rotate = 25.0;
  for (const Environment& sky :
       {Environment(GradientSky{}), Environment(PaletteSky{.shift = 0.3}), Environment(image)}) {
    for (const dvec3& toward : {dvec3(0.3, 1, 1), dvec3(-0.2, -1, -1)}) {
      SCOPED_TRACE(testing::Message() << "sky " << sky.index() << ", y " << toward.y);
      Scene scene = empty_scene(0);
      scene.camera = {.position = dvec3(0), .look_at = toward, .fov = 130.0};
      scene.environment = sky;
      expect_reference(scene, {.all_indexes = false});
    }
  }
}

}  // namespace
}  // namespace cutrace::pictures
