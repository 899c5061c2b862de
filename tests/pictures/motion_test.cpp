// Animation and motion blur.
#include "pictures/picture_test.h"

namespace cutrace::pictures {
namespace {

PICTURE_SUITE(Motion);

/// Open for the whole of the first second.
const Animation long_exposure{.duration = 1, .fps = 1, .shutter = 1};

TEST_P(Motion, AMovingEmittersBlurHasTheRightLengthAndEnergy) {
  Scene scene = empty_scene(0);
  scene.camera.height = 2.0;
  scene.animation = {.duration = 1, .fps = 2, .shutter = 0.8};
  add(scene, Quad{dvec3(0, -0.3, 0), dvec3(0.3, 0, 0), dvec3(0, 0.7, 0)}, glowing({1, 2, 3}),
      {.translate = going(dvec3(-2.2, 0, 0), dvec3(0.8, 0, 0))});
  // From 0.5 s to 0.9 s its left edge goes from -0.7 to 0.5. A point is covered while that edge is up to 0.3 left of
  // it.
  const auto formula = [](const dvec2& place, auto) {
    const double covered = std::max(0.0, std::min(place.x, 0.5) - std::max(place.x - 0.3, -0.7));
    return dvec3(1, 2, 3) * (place.y > -0.3 && place.y < 0.4 ? covered / 1.2 : 0);
  };
  expect_formula(scene, formula, {.time = 0.5});
}

TEST_P(Motion, AnOrbitBlursAlongItsArc) {
  for (const double turns : {0.75, 5.0}) {
    SCOPED_TRACE(turns);
    Scene scene = empty_scene(0);
    scene.camera.height = 2.0;
    scene.animation = long_exposure;
    add(scene, Sphere{dvec3(0.55, 0, 0), 0.4}, glowing(dvec3(1)),
        {.rotate = going(dvec3(0), dvec3(0, 0, 360 * turns))});
    const auto formula = [&](const dvec2& place, const dvec2& spare) {
      const double angle = 2 * pi * turns * spare.x;
      return dvec3(distance(place, 0.55 * dvec2(std::cos(angle), std::sin(angle))) < 0.4 ? 1 : 0);
    };
    expect_formula(scene, formula, {.resolution = 0.02});
  }
}

TEST_P(Motion, ASpinningWheelOnATurningCar) {
  Scene scene = showcase(1);
  scene.animation = {.duration = 1, .fps = 2, .shutter = 0.5};
  const int car = add_group(scene, {.rotate = going(dvec3(0, -60, 0), dvec3(0, 120, 0)), .translate = dvec3(0, 1, 0)});
  Material spokes = matte(dvec3(1));
  spokes.texture(Slot::color) = add_noise_texture(scene, 3, 2);
  add(scene, keep(scene, smooth_ball_mesh(3)), spokes,
      {.scale = dvec3(0.8, 0.4, 0.2), .rotate = going(dvec3(0), dvec3(0, 0, 700)), .translate = dvec3(0.4, 0, 0.3)},
      car);
  add(scene, Sun{dvec3(1, 2, 2), dvec3(2)});
  expect_reference(scene, {.resolution = 0.015, .time = 0.25});
}

TEST_P(Motion, ShapesThatChangeWithKeysInsideTheShutter) {
  Scene scene = showcase(1);
  scene.animation = long_exposure;
  const Vector there_and_back({{0.1, dvec3(-0.8, 1.5, 0)}, {0.37, dvec3(0.8, 1.5, 0)}, {0.8, dvec3(0, 1.2, 0)}},
                              Ease::linear);
  add(scene, Sphere{there_and_back, going(0.2, 0.5, Ease::smooth)}, glowing({2, 0, 0}));
  add(scene, Box{dvec3(-1, 0, 0), going(dvec3(-0.8, 0.2, 0.2), dvec3(0, 1, 1))}, matte({0.1, 0.9, 0.1}));
  add(scene, Quad{dvec3(0.3, 0.2, 0), going(dvec3(0.8, 0, 0), dvec3(0.3, 0, 0.8)), dvec3(0, 0.7, 0)},
      glowing({0, 0, 2}));
  expect_reference(scene, {.resolution = 0.015});
}

TEST_P(Motion, AJumpInsideTheShutterLeavesNoTrail) {
  Scene scene = empty_scene(0);
  scene.animation = long_exposure;
  const Vector jump({{0, dvec3(-0.9, 0, 0)}, {0.3, dvec3(0.9, 0, 0)}}, Ease::step);
  add(scene, Sphere{dvec3(0), 0.5}, glowing(dvec3(1)), {.translate = jump});
  expect_reference(scene, {.resolution = 0.02});
}

TEST_P(Motion, ACameraThatOrbitsAndZooms) {
  Scene scene = showcase(1);
  scene.animation = long_exposure;
  scene.camera.parent = add_group(scene, {.rotate = going(dvec3(0), dvec3(0, 100, 0))});
  scene.camera.fov = going(25.0, 45.0);
  add(scene, Sphere{dvec3(0.8, 1, 0), 0.4}, glowing({2, 1, 0}));
  expect_reference(scene, {.resolution = 0.015});
}

TEST_P(Motion, LightsMoveWithinAFrameButColoursAndSkiesStayAsItOpened) {
  Scene scene = showcase(1);
  scene.animation = {.duration = 1, .fps = 2, .shutter = 1};
  scene.environment = PaletteSky{.shift = going(0.0, 1.0)};
  add(scene, Sphere{dvec3(0, 1, 0), 0.6}, {.color = going(dvec3(1, 0, 0), dvec3(0, 1, 1))});
  add(scene, PointLight{going(dvec3(-3, 2.5, 1), dvec3(3, 2.5, 1)), going(dvec3(0), dvec3(30))});
  add(scene, Sun{going(dvec3(1, 1, 0), dvec3(-1, 1, 1))}, {}, {.rotate = going(dvec3(0), dvec3(0, 90, 0))});
  expect_reference(scene, {.resolution = 0.015, .time = 0.3});
}

}  // namespace
}  // namespace cutrace::pictures
