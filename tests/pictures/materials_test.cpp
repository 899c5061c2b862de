// Each material against the reference, under a sky and a lamp, so that its samples and its values both count.
#include <glm/gtc/packing.hpp>

#include "pictures/picture_test.h"

namespace cutrace::pictures {
namespace {

class Materials : public PictureTest {
 protected:
  static Scene under_lamp(int max_bounces = 3) {
    Scene scene = showcase(max_bounces);
    add(scene, Sphere{dvec3(-3, 5, 2), 2.5}, glowing({2, 2, 1.5}));
    return scene;
  }

  void expect_ball(const Material& material, int max_bounces = 3, double resolution = 0.01) const {
    Scene scene = under_lamp(max_bounces);
    add(scene, Sphere{}, material, {.rotate = dvec3(20, 0, 30), .translate = dvec3(0, 1, 0)});
    expect_reference(scene, {.resolution = resolution, .all_indexes = false});
  }

  /// So coarse that its shading normals are far from its faces'.
  void expect_coarse_mesh(const Material& material) const {
    Scene scene = under_lamp(2);
    add(scene, keep(scene, smooth_ball_mesh(3)), material,
        {.scale = dvec3(1.1, 1.1, -1.1), .translate = dvec3(0, 1, 0)});
    expect_reference(scene, {.resolution = 0.015, .all_indexes = false});
  }
};
INSTANTIATE_TEST_SUITE_P(, Materials, testing::Values(Machine::host, Machine::gpu), machine_name);

const dvec3 gold(0.9, 0.6, 0.2);
const dvec3 pale(1, 0.9, 0.8);

TEST_P(Materials, Diffuse) { expect_ball(matte(gold)); }
TEST_P(Materials, Mirror) { expect_ball({.type = MaterialType::mirror, .color = gold}); }
TEST_P(Materials, Glass) { expect_ball({.type = MaterialType::glass, .color = pale}, 6); }
TEST_P(Materials, Bubble) { expect_ball({.type = MaterialType::glass, .color = pale, .ior = 0.75}, 4); }
TEST_P(Materials, RoughGlass) { expect_ball({.type = MaterialType::glass, .color = pale, .roughness = 0.5}, 3, 0.02); }
TEST_P(Materials, SmoothMetal) { expect_ball({.type = MaterialType::metal, .color = gold}); }
TEST_P(Materials, PolishedMetal) { expect_ball({.type = MaterialType::metal, .color = gold, .roughness = 0.08}); }
TEST_P(Materials, RoughMetal) { expect_ball({.type = MaterialType::metal, .color = gold, .roughness = 0.7}); }
TEST_P(Materials, Brushed) { expect_ball({.type = MaterialType::brushed, .color = gold}); }

TEST_P(Materials, BrushedInStrokes) {
  expect_ball({.type = MaterialType::brushed, .color = gold, .spread = dvec2(0.1, 1.2), .axis = dvec3(1, 2, 0)});
}

TEST_P(Materials, DiffuseOnShadingNormals) { expect_coarse_mesh(matte(gold)); }
TEST_P(Materials, MirrorOnShadingNormals) { expect_coarse_mesh({.type = MaterialType::mirror, .color = gold}); }
TEST_P(Materials, BrushedOnShadingNormals) { expect_coarse_mesh({.type = MaterialType::brushed, .color = gold}); }
TEST_P(Materials, GlassOnShadingNormals) { expect_coarse_mesh({.type = MaterialType::glass, .color = pale}); }

TEST_P(Materials, MetalOnShadingNormals) {
  expect_coarse_mesh({.type = MaterialType::metal, .color = gold, .roughness = 0.4});
}

TEST_P(Materials, RoughGlassOnShadingNormals) {
  expect_coarse_mesh({.type = MaterialType::glass, .color = pale, .roughness = 0.4});
}

Material principled(Material material) {
  material.type = MaterialType::principled;
  return material;
}

TEST_P(Materials, PrincipledPlastic) {
  expect_ball(
      principled({.color = gold, .roughness = 0.3, .ior = 2.0, .specular = 0.8, .specular_color = dvec3(1, 3, 12)}));
}

TEST_P(Materials, PrincipledRoughMetal) { expect_ball(principled({.color = gold, .roughness = 0.8, .metallic = 1.0})); }

TEST_P(Materials, PrincipledAnisotropicMetal) {
  expect_ball(
      principled({.color = gold, .roughness = 0.2, .metallic = 1.0, .anisotropy = 0.7, .anisotropy_rotation = 30.0}));
}

TEST_P(Materials, PrincipledCarPaint) {
  expect_ball(principled({.color = dvec3(0.3, 0.02, 0.02), .roughness = 0.5, .metallic = 0.5, .clearcoat = 1.0}));
}

TEST_P(Materials, PrincipledGlassThatAbsorbs) {
  expect_ball(principled({.color = pale, .transmission = 1.0, .attenuation_color = gold, .attenuation_distance = 1.5}),
              4);
}

TEST_P(Materials, PrincipledThinFrostedGlass) {
  expect_ball(principled({.color = pale, .roughness = 0.4, .specular = 0.5, .transmission = 0.8, .thin = true}));
}

TEST_P(Materials, PrincipledFrostedGlassFromBothSides) {
  Scene scene = showcase(1);
  for (const double side : {1.0, -1.0}) {
    add(scene, Quad{dvec3(0, 0.2, 0), dvec3(1.2 * side, 0, 0), dvec3(0, 1.8, 0)},
        principled({.color = pale, .roughness = 0.8, .transmission = 1.0}));
  }
  expect_reference(scene, {.resolution = 0.02, .all_indexes = false});
}

TEST_P(Materials, PrincipledSheen) {
  expect_ball(principled({.color = 0.2 * gold,
                          .roughness = 0.6,
                          .clearcoat = 0.5,
                          .sheen_color = dvec3(0.3, 0.6, 1),
                          .sheen_roughness = 0.5}));
}

TEST_P(Materials, PrincipledIridescence) {
  expect_ball(
      principled({.color = 0.4 * gold, .roughness = 0.3, .metallic = 0.5, .iridescence = 0.9, .iridescence_ior = 1.8}),
      2, 0.02);
}

TEST_P(Materials, PrincipledIridescentGlass) {
  expect_ball(principled({.color = pale, .transmission = 1.0, .iridescence = 1.0, .iridescence_ior = 2.2}), 3, 0.02);
}

TEST_P(Materials, PrincipledDispersion) {
  expect_ball(principled({.color = pale, .transmission = 1.0, .dispersion = 12.0}), 4, 0.02);
}

TEST_P(Materials, PrincipledDiffuseTransmission) {
  expect_ball(principled({.color = gold,
                          .roughness = 0.4,
                          .attenuation_color = pale,
                          .diffuse_transmission = 0.7,
                          .diffuse_transmission_color = dvec3(0.3, 0.9, 0.5)}),
              3, 0.015);
}

TEST_P(Materials, PrincipledWithTheRarerValuesFromTextures) {
  Scene scene = under_lamp(2);
  Material material = principled({.color = gold,
                                  .roughness = 0.4,
                                  .sheen_color = pale,
                                  .sheen_roughness = 0.9,
                                  .iridescence = 1.0,
                                  .iridescence_ior = 2.0,
                                  .diffuse_transmission = 0.9});
  for (int slot = static_cast<int>(Slot::sheen_color); slot < slot_count; ++slot) {
    material.textures.at(slot) = add_noise_texture(scene, 5, 3, 50);
    material.textures.at(slot).channel = slot % 4;
  }
  add(scene, Sphere{dvec3(0, 1, 0), 1.0}, material);
  add(scene, Sphere{dvec3(1, 0.3, 1), 0.3}, principled({.color = pale, .transmission = 0.5}));
  expect_reference(scene, {.resolution = 0.02, .all_indexes = false});
}

TEST_P(Materials, PolishedPrincipledMakesNoFirefliesOfAPointLight) {
  Scene scene = floor_from_above();
  scene.materials[0] = principled({.color = dvec3(0), .clearcoat = 1.0});
  add(scene, PointLight{dvec3(0, 1, 0)});
  expect_everywhere(scene, dvec3(0), {.all_indexes = false});
}

TEST_P(Materials, PrincipledUnlit) { expect_ball(principled({.color = gold, .unlit = true})); }

TEST_P(Materials, PrincipledOnShadingNormals) { expect_coarse_mesh(principled({.color = gold, .roughness = 0.4})); }

TEST_P(Materials, PrincipledLiftsTheShadowsEdge) {
  for (const double specular : {0.0, 1.0}) {
    SCOPED_TRACE(specular);
    Scene scene = empty_scene(1);
    add(scene, keep(scene, smooth_ball_mesh(4)), principled({.color = gold, .roughness = 0.7, .specular = specular}),
        {.scale = dvec3(1.4)});
    add(scene, Sun{dvec3(1, 0.3, 0.1)});
    add(scene, PointLight{dvec3(-1, 3, 0), dvec3(4)});
    expect_reference(scene, {.all_indexes = false});
  }
}

TEST_P(Materials, PrincipledWithEveryValueFromATexture) {
  Scene scene = under_lamp();
  Material material = principled({.color = pale,
                                  .roughness = 0.8,
                                  .metallic = 0.8,
                                  .transmission = 0.7,
                                  .clearcoat = 1.0,
                                  .clearcoat_roughness = 0.5,
                                  .anisotropy = 0.8});
  for (const Slot slot : {Slot::color, Slot::specular_color, Slot::metallic, Slot::roughness, Slot::specular,
                          Slot::transmission, Slot::clearcoat, Slot::clearcoat_roughness, Slot::anisotropy}) {
    material.texture(slot) = add_noise_texture(scene, 5, 3, 50);
    material.texture(slot).channel = static_cast<int>(slot) % 4;
  }
  add(scene, Sphere{dvec3(0, 1, 0), 1.0}, material);
  expect_reference(scene, {.resolution = 0.015, .all_indexes = false});
}

TEST_P(Materials, PrincipledNormalMapsOnBothSidesOfEveryShape) {
  Scene scene = under_lamp(2);
  Material material =
      principled({.color = gold, .roughness = 0.3, .metallic = 0.5, .clearcoat = 1.0, .clearcoat_roughness = 0.2});
  for (const Slot slot : {Slot::normal, Slot::clearcoat_normal}) {
    material.texture(slot) = add_noise_texture(scene, 3, 2);
    material.texture(slot).strength = 0.7F;
    for (glm::u8vec4& pixel : scene.bitmaps.back().pixels) pixel.b = 230;
  }
  Mesh with_tangents = sheet_mesh(1);
  with_tangents.normals.assign(4, {0, 1, 0});
  with_tangents.tangents.assign(4, {0.6F, 0, 0.8F, -1});
  const std::array<Shape, 4> shapes{Sphere{}, level_square(0, 1), keep(scene, sheet_mesh(1)),
                                    keep(scene, with_tangents)};
  for (const double side : {1.0, -1.0}) {
    SCOPED_TRACE(side);
    scene.objects.resize(2);
    for (int i = 0; i < 4; ++i) {
      const dvec3 place(glm::ivec3(i % 2, i / 2, 0));
      add(scene, shapes[i], material,
          {.scale = 0.55 * dvec3(side, side, 1),
           .rotate = dvec3(50, 0, 0),
           .translate = place * 1.15 + dvec3(-0.55, 0.4, 0)});
    }
    expect_reference(scene, {.resolution = 0.015, .all_indexes = false});
  }
}

TEST_P(Materials, TexturesOfSixteenBits) {
  Scene scene = under_lamp(2);
  Material material = principled({.color = dvec3(1), .roughness = 0.4, .emission = dvec3(0.1)});
  // The bytes are all black, so a slot that reads them goes wrong.
  const auto add_wide = [&](Slot slot, TexelFormat format, const std::vector<glm::u16vec4>& pixels) {
    material.texture(slot).bitmap = static_cast<int>(scene.bitmaps.size());
    scene.bitmaps.push_back({.same_as = material.texture(slot).bitmap + 1});
    scene.bitmaps.push_back({2, 1, {glm::u8vec4(0), glm::u8vec4(0)}, format, pixels});
  };
  const auto halves = [](float red, float green, float blue) { return glm::packHalf(glm::vec4(red, green, blue, 1)); };
  add_wide(Slot::color, TexelFormat::half, {halves(0.2F, 0.5F, 0), halves(1, 0.05F, 0.5F)});
  add_wide(Slot::emission, TexelFormat::half, {halves(6, 0, 0.5F), halves(0, 0.1F, 3)});
  add_wide(Slot::normal, TexelFormat::unorm16, {{50000, 30000, 60000, 0}, {20000, 45000, 55000, 0}});
  add(scene, Sphere{dvec3(0, 1, 0), 1.0}, material);
  expect_reference(scene, {.resolution = 0.015, .all_indexes = false});
}

TEST_P(Materials, EachIsLitByAPointLight) {
  for (const MaterialType type :
       {MaterialType::glass, MaterialType::metal, MaterialType::brushed, MaterialType::principled}) {
    SCOPED_TRACE(static_cast<int>(type));
    Scene scene = floor_from_above();
    scene.camera = {.position = dvec3(0, 1, 2), .look_at = dvec3(0, 0, 0.5)};
    scene.materials[0] = {
        .type = type, .color = gold, .roughness = 0.6, .spread = dvec2(0.9, 0.4), .axis = dvec3(1, 0, 1)};
    add(scene, PointLight{dvec3(0.2, 0.6, -1)});
    add(scene, PointLight{dvec3(-0.2, -2, -1), dvec3(0.3)});
    expect_reference(scene, {.all_indexes = false});
  }
}

}  // namespace
}  // namespace cutrace::pictures
