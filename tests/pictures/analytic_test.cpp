// Scenes whose pictures are known in closed form.
#include <array>

#include "pictures/picture_test.h"

namespace cutrace::pictures {
namespace {

PICTURE_SUITE(Analytic);

const Material half_glowing{.color = dvec3(0.5), .emission = dvec3(0.5)};

dvec3 geometric_series(int max_bounces) { return dvec3(1 - std::pow(0.5, max_bounces + 1)); }

dvec3 floor_point(const dvec2& place) { return {place.x, 0, -place.y}; }

/// Of the floor, under a source of intensity 1.
double radiance_under_point(const dvec2& place, const dvec3& source) {
  return floor_albedo / pi * source.y / std::pow(distance(source, floor_point(place)), 3);
}

/// Of the floor, under a quad of radiance 1, by Lambert's formula for a polygon.
double radiance_under_quad(const dvec2& place, const Quad& quad) {
  const dvec3 a = quad.corner.at(0) - floor_point(place);
  const std::array corners{a, a + quad.u.at(0), a + quad.u.at(0) + quad.v.at(0), a + quad.v.at(0)};
  double sum = 0;
  for (std::size_t i = 0; i < 4; ++i) {
    const dvec3 normal = cross(corners[i], corners[(i + 1) % 4]);
    sum += std::atan2(length(normal), dot(corners[i], corners[(i + 1) % 4])) * normalize(normal).y;
  }
  return floor_albedo / pi * std::abs(sum) / 2;
}

TEST_P(Analytic, InsideAGlowingSphereIsTheGeometricSeriesAtEveryDepth) {
  for (const int max_bounces : {0, 1, 2, 3, 5, 8, 24}) {
    SCOPED_TRACE(max_bounces);
    Scene scene = empty_scene(max_bounces);
    scene.film.width = scene.film.height = 8;
    add(scene, Sphere{dvec3(1, 0, 2), 5.0}, half_glowing);
    expect_everywhere(scene, geometric_series(max_bounces),
                      {.resolution = 0.004, .strategies = all_strategies, .all_indexes = max_bounces == 3});
  }
}

TEST_P(Analytic, InsideAnyGlowingShapeIsTheSameSeries) {
  for (std::size_t i = 0; i < 3; ++i) {
    SCOPED_TRACE(i);
    Scene scene = empty_scene(2);
    const std::array<Shape, 3> shapes{Sphere{}, Box{dvec3(-1), dvec3(1)}, keep(scene, ball_mesh(4))};
    add(scene, shapes[i], half_glowing, {.scale = dvec3(7, -8, 9), .rotate = dvec3(10, 20, 30)});
    expect_everywhere(scene, geometric_series(2), {.strategies = {Strategy::both, Strategy::materials}});
  }
}

TEST_P(Analytic, RouletteKeepsLongBrightPathsUnbiased) {
  Scene scene = empty_scene(60);
  scene.film.width = scene.film.height = 8;
  const dvec3 albedo(0.9, 0.7, 0.2);
  add(scene, Sphere{dvec3(0), 5.0}, {.color = albedo, .emission = 1.0 - albedo});
  expect_everywhere(scene, 1.0 - pow(albedo, dvec3(61)));
}

TEST_P(Analytic, WhatLosesNoLightVanishesUnderAnEvenSky) {
  for (const MaterialType type :
       {MaterialType::diffuse, MaterialType::mirror, MaterialType::glass, MaterialType::brushed}) {
    SCOPED_TRACE(static_cast<int>(type));
    Scene scene = empty_scene(200);
    scene.environment = ConstantSky{dvec3(0.5, 1, 2)};
    add(scene, Sphere{dvec3(0), 1.3}, {.type = type, .color = dvec3(1)});
    expect_everywhere(scene, {0.5, 1, 2}, {.resolution = 0.005, .all_indexes = false});
  }
}

TEST_P(Analytic, RadianceInsideGlassGrowsByTheSquaredIndex) {
  Scene scene = empty_scene(40);
  scene.environment = ConstantSky{dvec3(1)};
  add(scene, Sphere{dvec3(0, 1, 4), 3.0}, {.type = MaterialType::glass, .color = dvec3(1), .ior = 1.6});
  expect_everywhere(scene, dvec3(1.6 * 1.6));
}

TEST_P(Analytic, AGlassPlateAtBrewstersAngleReflectsOnlyOnePolarisation) {
  Scene scene = empty_scene(30);
  scene.camera.height = 0.5;
  add(scene, Box{dvec3(-3, -3, -0.01), dvec3(3, 3, 0.01)}, {.type = MaterialType::glass, .color = dvec3(1)},
      {.rotate = dvec3(0, glm::degrees(std::atan(1.5)), 0)});
  add(scene, Quad{dvec3(-1, -1, -4), dvec3(2, 0, 0), dvec3(0, 2, 0)}, glowing(dvec3(1)));
  const double reflectance = std::pow((1.5 * 1.5 - 1) / (1.5 * 1.5 + 1), 2) / 2;
  expect_everywhere(scene, dvec3((1 - reflectance) / (1 + reflectance)), {.resolution = 0.005});
}

TEST_P(Analytic, APointLightFallsWithTheSquareOfDistanceWhateverItsRadius) {
  const dvec3 position(0.3, 1.2, -0.2);
  const dvec3 intensity(1, 2, 3);
  for (const double radius : {0.0, 1e-4, 0.02, 1.0}) {
    SCOPED_TRACE(radius);
    Scene scene = floor_from_above();
    add(scene, PointLight{position / 2.0, intensity, radius}, {}, {.scale = dvec3(2)});
    expect_formula(scene, [&](auto place, auto) { return intensity * radiance_under_point(place, position); },
                   {.resolution = 0.004, .all_indexes = false});
  }
}

TEST_P(Analytic, ABulbKeepsItsIntensityWhileItSwells) {
  const dvec3 position(0.3, 1.2, -0.2);
  for (const double time : {0.0, 0.2}) {
    Scene scene = floor_from_above();
    scene.animation = {1, 2, 1};
    add(scene, PointLight{position, dvec3(1), going(0.0, 0.5)});
    const auto formula = [&](auto place, auto) { return dvec3(radiance_under_point(place, position)); };
    expect_picture(scene, by_quadrature(scene.film, formula), {.time = time, .all_indexes = false});
  }
}

TEST_P(Analytic, ALampShinesOnceAsAFlatBoxOrFlushWithACeiling) {
  const Quad lamp{dvec3(-1, 1, -1), dvec3(2, 0, 0), dvec3(0, 0, 2)};
  const auto formula = [&](auto place, auto) { return dvec3(radiance_under_quad(place, lamp)); };
  for (const Shape& shape : {Shape(lamp), Shape(Box{dvec3(-1, 1, -1), dvec3(1, 1, 1)})}) {
    Scene scene = floor_from_above();
    add(scene, level_square(1, 4), matte(dvec3(0)));
    add(scene, shape, glowing(dvec3(1)));
    expect_picture(scene, by_quadrature(scene.film, formula), {.all_indexes = false});
  }
}

TEST_P(Analytic, AVastGlowingCeilingIsAnEvenSky) {
  for (const double half_side : {1e4, 1e5}) {
    Scene scene = floor_from_above();
    add(scene, level_square(1, half_side), glowing(dvec3(1)));
    expect_everywhere(scene, dvec3(floor_albedo), {.all_indexes = false});
  }
}

TEST_P(Analytic, ASpotLightFadesAsInGltf) {
  const dvec3 position(0, 1.5, 0);
  const dvec3 axis = normalize(dvec3(0.2, -1, 0.1));
  Scene scene = floor_from_above();
  add(scene, SpotLight{{position}, 3.0 * axis, 35.0, 15.0});
  const auto formula = [&](const dvec2& place, auto) {
    const double outer = std::cos(glm::radians(35.0));
    const double inner = std::cos(glm::radians(15.0));
    const double ramp = (dot(normalize(floor_point(place) - position), axis) - outer) / (inner - outer);
    return dvec3(std::pow(std::clamp(ramp, 0.0, 1.0), 2) * radiance_under_point(place, position));
  };
  expect_formula(scene, formula, {.resolution = 0.004});
}

TEST_P(Analytic, ASunGivesItsIrradianceWhateverItsSize) {
  for (const double angle : {0.0, 0.01, 0.53, 70.0}) {
    SCOPED_TRACE(angle);
    Scene scene = floor_from_above();
    add(scene, Sun{dvec3(3, 4, 0), dvec3(1, 2, 3), angle});
    expect_everywhere(scene, floor_albedo / pi * 0.8 * dvec3(1, 2, 3), {.resolution = 0.002, .all_indexes = false});
  }
}

TEST_P(Analytic, TheCameraSeesTheSunAndBulbs) {
  Scene sunny = empty_scene(0);
  sunny.camera.fov = 0.3;
  add(sunny, Sun{dvec3(0, 0, -1)});
  expect_everywhere(sunny, dvec3(1 / (pi * std::pow(std::sin(glm::radians(0.53 / 2)), 2))));

  Scene lit = empty_scene(0);
  add(lit, PointLight{dvec3(0), dvec3(1, 2, 3), 2.0});
  expect_everywhere(lit, dvec3(1, 2, 3) / (4 * pi));
}

TEST_P(Analytic, AQuadLightsTheFloorByLambertsFormula) {
  const std::array quads{Quad{dvec3(-0.5, 0.05, -0.6), dvec3(1, 0, 0), dvec3(0, 0, 1.3)},  // Nearly touching.
                         Quad{dvec3(-1, 1, -1), dvec3(2, 0.5, 0), dvec3(0.8, 0, 1.5)},     // Skewed.
                         Quad{dvec3(1.1, 0, -1), dvec3(0, 2, 0), dvec3(0, 0, 2)},          // Standing on the floor.
                         Quad{dvec3(-2, 1, 0), dvec3(4, 0, 0), dvec3(0, 0, 0.002)},        // A thin strip.
                         Quad{dvec3(30, 100, 0), dvec3(0.1, 0, 0), dvec3(0, 0, 0.1)}};     // Far away.
  for (const Quad& quad : quads) {
    SCOPED_TRACE(&quad - quads.data());
    Scene scene = floor_from_above();
    const Estimate expected =
        by_quadrature(scene.film, [&](auto place, auto) { return dvec3(radiance_under_quad(place, quad)); });
    const Check check{.resolution = 0.004, .all_indexes = false};
    const int lamp = add(scene, quad, glowing(dvec3(1)));
    expect_picture(scene, expected, check);

    SCOPED_TRACE("as two triangles");
    const dvec3 u = quad.u.at(0);
    const dvec3 v = quad.v.at(0);
    scene.objects[lamp].shape =
        keep(scene,
             {.origin = quad.corner.at(0), .positions = {dvec3(0), u, u + v, v}, .triangles = {{0, 1, 2}, {0, 2, 3}}});
    expect_picture(scene, expected, check);
  }
}

}  // namespace
}  // namespace cutrace::pictures
