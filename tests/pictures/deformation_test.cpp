// Skins and morphs, at an instant and through an open shutter.
#include "pictures/picture_test.h"
#include "support/bending_tube.h"

namespace cutrace::pictures {
namespace {

PICTURE_SUITE(Deforming);

/// A small tube whose upper half also swells, and leans its normals as it does.
Mesh swelling_tube() {
  Mesh mesh = bending_tube(4, 5, 3, 100);
  MorphTarget& swell = mesh.deformation.targets.emplace_back(MorphTarget{going(0.0, 1.0)});
  for (std::uint32_t i = 10; i < mesh.positions.size(); ++i)
    swell.offsets.push_back({i, 0.4F * mesh.normals[i], {0, -0.6F, 0}});
  return mesh;
}

TEST_P(Deforming, ASkinAndAMorphShapeEveryCopy) {
  Scene scene = showcase(2);
  const MeshInstance tube = keep(scene, swelling_tube());
  add(scene, tube, {.type = MaterialType::metal, .color = dvec3(0.9, 0.6, 0.3), .roughness = 0.4});
  add(scene, tube, glowing({0, 1, 2}), {.scale = dvec3(-0.6, 0.6, 0.6), .translate = dvec3(0.5, 0.1, 0.4)});
  add(scene, keep(scene, ball_mesh(3)), matte(dvec3(0.8)),
      {.scale = dvec3(0.3), .translate = going(dvec3(0), dvec3(1))});
  expect_reference(scene, {.resolution = 0.02, .time = 0.7});
}

TEST_P(Deforming, MeshesThatAreUsedOnceMoveAndShineInTheWorld) {
  Scene scene = showcase(2);
  const int carrier = add_group(scene, {.rotate = going(dvec3(0), dvec3(0, 90, 0))});
  add(scene, keep(scene, swelling_tube()), glowing({2, 1, 0}), {.scale = dvec3(-0.7, 0.7, 0.7)}, carrier);
  add(scene, keep(scene, swelling_tube()), {.type = MaterialType::mirror}, {.translate = dvec3(0.7, 0, 0)});
  // This one turns inside out, and so must be an instance.
  add(scene, keep(scene, swelling_tube()), {.color = dvec3(0), .emission = dvec3(0, 0, 2), .emits_from_back = false},
      {.scale = going(dvec3(1, 0.5, 0.5), dvec3(-1, 0.5, 0.5)), .translate = dvec3(-0.6, 0.2, 0.5)});
  add(scene, keep(scene, ball_mesh(3)), matte(dvec3(0.8)), {.scale = dvec3(0.3), .translate = dvec3(0, 0.3, 0.8)});
  expect_reference(scene, {.resolution = 0.02, .time = 0.8});
}

TEST_P(Deforming, AMorphedEdgeBlursEvenly) {
  Scene scene = empty_scene(0);
  scene.camera.height = 2.0;
  scene.animation = {.duration = 1, .fps = 1, .shutter = 0.5};
  Mesh wall{.positions = {{-3, -3, 0}, {-1, -3, 0}, {-1, 3, 0}, {-3, 3, 0}}, .triangles = {{0, 1, 2}, {0, 2, 3}}};
  wall.deformation.targets.push_back({going(0.0, 1.0), {{1, {4, 0, 0}}, {2, {4, 0, 0}}}});
  add(scene, keep(scene, wall), glowing(dvec3(1)));
  expect_formula(scene, [](const dvec2& place, auto) { return dvec3((1 - place.x) / 2); }, {.resolution = 0.02});
}

TEST_P(Deforming, ASkinBlursWithItsShadowAndItsLightWhileItIsCarried) {
  Scene scene = showcase(1);
  scene.animation = {.duration = 1, .fps = 2, .shutter = 0.6};
  add(scene, keep(scene, swelling_tube()), {.color = dvec3(0.7), .emission = dvec3(0.5, 0, 0)},
      {.translate = going(dvec3(-0.5, 0, 0), dvec3(1, 0, 0))});
  add(scene, Sun{dvec3(1, 2, 2), dvec3(2)});
  expect_reference(scene, {.resolution = 0.03, .time = 0.5});
}

}  // namespace
}  // namespace cutrace::pictures
