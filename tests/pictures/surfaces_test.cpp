// Shapes, transforms, textures and opacity against the reference.
#include "pictures/picture_test.h"

namespace cutrace::pictures {
namespace {

PICTURE_SUITE(Surfaces);

/// Shows its texture as it is, so that only the place in the pixel is noisy.
Material showing(const Texture& texture) {
  Material material = glowing(dvec3(1));
  material.texture(Slot::emission) = texture;
  return material;
}

const Quad filling_quad{dvec3(-1.5, -1.5, 0), dvec3(3, 0, 0), dvec3(0, 3, 0)};

TEST_P(Surfaces, ShapesInNestedGroups) {
  Scene scene = showcase();
  const int outer =
      add_group(scene, {.scale = dvec3(1, 0.8, 1.2), .rotate = dvec3(10, 25, -15), .translate = dvec3(0, 1, 0)});
  const int inner = add_group(
      scene, {.scale = dvec3(-0.5, 0.5, 0.5), .rotate = dvec3(0, 0, 20), .orientation = glm::dquat(0.8, 0.6, 0, 0)},
      outer);
  add(scene, Sphere{dvec3(1, 1, 0), 0.8}, matte({0.9, 0.2, 0.2}), {.scale = dvec3(1, 0.5, 1.5)}, inner);
  add(scene, Box{dvec3(-2, -1, 0), dvec3(-0.5, 0.5, 1)}, matte({0.2, 0.9, 0.2}), {.rotate = dvec3(30, 0, 0)}, inner);
  add(scene, Quad{dvec3(0, -1, 0), dvec3(1, 0, 0), dvec3(0.4, 1, -0.5)}, matte({0.2, 0.2, 0.9}), {}, outer);
  expect_reference(scene, {.resolution = 0.015});
}

TEST_P(Surfaces, MeshesOfEverySizeThatTheOctantIndexTellsApart) {
  Scene scene = showcase(2);
  const MeshInstance shared = keep(scene, smooth_ball_mesh(5));
  add(scene, keep(scene, ball_mesh(3)), matte({0.9, 0.2, 0.2}),
      {.scale = dvec3(0.5), .translate = dvec3(-0.6, 1.5, 0)});
  add(scene, shared, matte({0.2, 0.9, 0.2}), {.scale = dvec3(0.5, 0.3, -0.4), .translate = dvec3(0.6, 1.5, 0)});
  add(scene, shared, matte({0.9, 0.9, 0.2}), {.scale = dvec3(0.5), .translate = dvec3(0.6, 0.5, 0)});
  add(scene, keep(scene, ball_mesh(10)), matte({0.2, 0.2, 0.9}),
      {.scale = dvec3(0.5), .translate = dvec3(-0.6, 0.5, 0)});
  expect_reference(scene, {.resolution = 0.03});
}

TEST_P(Surfaces, TexturesWrapAndFilterAsAsked) {
  for (const Wrap wrap : {Wrap::repeat, Wrap::clamp, Wrap::mirror}) {
    for (const bool nearest : {false, true}) {
      SCOPED_TRACE(testing::Message() << "wrap " << static_cast<int>(wrap) << ", nearest " << nearest);
      Scene scene = empty_scene(0);
      Texture texture = add_noise_texture(scene, 3, 2);
      texture.transform = {2.2F, 0.4F, -0.3F, 2.5F, -0.6F, -1.1F};
      (nearest ? texture.wrap_u : texture.wrap_v) = wrap;
      texture.nearest = nearest;
      add(scene, filling_quad, showing(texture));
      expect_reference(scene, {.all_indexes = false});
    }
  }
}

TEST_P(Surfaces, TexturesLieOnEveryShape) {
  for (std::size_t i = 0; i < 3; ++i) {
    SCOPED_TRACE(i);
    Scene scene = empty_scene(0);
    const std::array<Shape, 3> shapes{Sphere{}, Box{dvec3(-0.6), dvec3(0.6)}, keep(scene, ball_mesh(3))};
    const Material material = showing(add_noise_texture(scene, 5, 4));
    add(scene, shapes[i], material,
        {.scale = dvec3(0.7), .rotate = dvec3(40, 40, 0), .translate = dvec3(-0.6, -0.6, 0)});
    add(scene, shapes[i], material,
        {.scale = dvec3(0.7), .rotate = dvec3(220, 40, 0), .translate = dvec3(0.6, 0.6, 0)});
    expect_reference(scene, {.resolution = 0.02});
  }
}

TEST_P(Surfaces, ColourComesFromTheMaterialItsTextureAndTheVertices) {
  Scene scene = showcase(2);
  Mesh mesh = ball_mesh(3);
  for (const glm::vec3& position : mesh.positions) {
    mesh.colors.emplace_back(0.55F + 0.45F * position, 0.8F + 0.2F * position.x);
    mesh.second_uvs.emplace_back(position.y, position.x);
  }
  Material material = matte({1, 0.8, 0.9});
  material.texture(Slot::color) = add_noise_texture(scene, 3, 3, 100);
  material.texture(Slot::color).second_uvs = true;
  mesh.materials.assign(mesh.triangles.size(), static_cast<int>(scene.materials.size()));
  scene.materials.push_back(material);
  const MeshInstance ball = keep(scene, mesh);
  scene.objects.push_back({ball, {.translate = dvec3(-0.4, 1, 0)}});
  add(scene, ball, matte(dvec3(0.8)), {.scale = dvec3(0.5), .translate = dvec3(0.9, 0.5, 0.5)});
  expect_reference(scene, {.resolution = 0.015});
}

TEST_P(Surfaces, AMeshKeepsItsOwnMaterialsUnlessTheObjectHasOne) {
  Scene scene = showcase(1);
  Mesh mesh = ball_mesh(2);
  scene.materials.push_back(matte({0.1, 0.9, 0.1}));
  for (int i = 0; i < std::ssize(mesh.triangles); ++i) mesh.materials.push_back(i % 3 - 1);
  const MeshInstance instance = keep(scene, mesh);
  scene.objects.push_back({instance, {.translate = dvec3(-0.6, 1, 0)}});
  add(scene, instance, matte({0.1, 0.1, 0.9}), {.translate = dvec3(0.9, 1, -0.5)});
  expect_reference(scene);
}

TEST_P(Surfaces, CutOutsCostNoBounceAndLayersAreIndependent) {
  Scene scene = empty_scene(0);
  scene.environment = ConstantSky{dvec3(1)};
  const MeshInstance sheet = keep(scene, sheet_mesh(1));
  for (const double z : {0.0, 0.1, 0.2}) {
    add(scene, filling_quad, {.opacity = 0.2}, {.translate = dvec3(0, 0, z)});
    add(scene, sheet, {.opacity = 0.1},
        {.scale = dvec3(3), .rotate = dvec3(90, 0, 0), .translate = dvec3(0, 0, z - 1)});
  }
  add(scene, Sphere{dvec3(0, 0, -12), 10.0}, {.opacity = 0.3});
  expect_everywhere(scene, dvec3(std::pow(0.8 * 0.9, 3) * 0.7 * 0.7), {.resolution = 0.02});
}

TEST_P(Surfaces, CutOutsCastTheirShadows) {
  Scene scene = showcase(2);
  Material leaf = matte({0.2, 0.8, 0.3});
  leaf.texture(Slot::opacity) = add_noise_texture(scene, 4, 4);
  leaf.texture(Slot::opacity).channel = 1;
  add(scene, Sphere{dvec3(-0.5, 1, 0), 0.7}, leaf);
  leaf.alpha_cutoff = 0.5;
  add(scene, keep(scene, ball_mesh(3)), leaf, {.scale = dvec3(0.7), .translate = dvec3(0.7, 1, 0)});
  add(scene, Sun{dvec3(0.2, 1, 0.8), dvec3(3)});
  expect_reference(scene, {.resolution = 0.02});
}

TEST_P(Surfaces, CoincidentOneSidedFacesEachShowTheirOwnSide) {
  Scene scene = showcase(2);
  const MeshInstance sheet = keep(scene, sheet_mesh(1));
  for (const double turn : {-70.0, 110.0}) {
    const int group =
        add_group(scene, {.scale = dvec3(0.6), .rotate = dvec3(turn, 0, 0), .translate = dvec3(turn / 150, 1, 0)});
    add(scene, sheet, {.color = dvec3(0.9, 0.1, 0.1), .one_sided = true}, {}, group);
    add(scene, sheet, {.color = dvec3(0.1, 0.1, 0.9), .one_sided = true}, {.scale = dvec3(1, -1, 1)}, group);
  }
  add(scene, level_square(2.2, 1), {.one_sided = true});
  add(scene, PointLight{dvec3(0, 3, 2), dvec3(9)});
  expect_reference(scene, {.resolution = 0.015});
}

TEST_P(Surfaces, TheCameraSeesThroughCulledBacksThatStillBlockLight) {
  Scene scene = showcase(2);
  const MeshInstance sheet = keep(scene, sheet_mesh(1));
  const Transform away{.scale = dvec3(0.6), .rotate = dvec3(-70, 0, 0), .translate = dvec3(-0.5, 1, 0)};
  // Two of these lie back to back in one plane, and a black one and a sphere stand before them.
  const int pair = add_group(scene, away);
  add(scene, sheet, {.color = dvec3(0.9, 0.1, 0.1), .backface_culling = true}, {}, pair);
  add(scene, sheet, {.color = dvec3(0.1, 0.1, 0.9), .backface_culling = true}, {.scale = dvec3(1.2, -1, 1)}, pair);
  add(scene, Quad{dvec3(-1, 0.2, 1), dvec3(0, 2, 0), dvec3(2, 0, 0)}, {.color = dvec3(0), .backface_culling = true});
  add(scene, Sphere{dvec3(0.6, 1.4, 0), 0.5}, {.opacity = 0.5, .backface_culling = true});
  add(scene, PointLight{dvec3(0, 3, 2), dvec3(9)});
  expect_reference(scene, {.resolution = 0.02, .transparent = true});
}

TEST_P(Surfaces, WhatOnlyTheCameraSeesNeitherShadowsNorLights) {
  Scene scene = showcase(2);
  add(scene, keep(scene, ball_mesh(3)), {.emission = dvec3(2, 0, 0), .camera_only = true},
      {.scale = dvec3(0.5), .translate = dvec3(-0.5, 0.6, 0)});
  add(scene, Sphere{dvec3(0.6, 0.6, 0), 0.5}, {.camera_only = true});
  add(scene, PointLight{dvec3(0, 3, 2), dvec3(9)});
  expect_reference(scene, {.resolution = 0.015});
}

}  // namespace
}  // namespace cutrace::pictures
