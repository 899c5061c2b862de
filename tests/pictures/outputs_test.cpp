// Alpha and the AOVs.
#include "pictures/picture_test.h"
#include "reference/camera.h"
#include "reference/hit.h"

namespace cutrace::pictures {
namespace {

PICTURE_SUITE(Outputs);

Scene still_life() {
  Scene scene = showcase();
  Material painted = matte({0.9, 0.8, 0.7});
  painted.texture(Slot::color) = add_noise_texture(scene, 4, 3);
  add(scene, keep(scene, smooth_ball_mesh(4)), painted,
      {.scale = dvec3(0.55, 0.55, -0.55), .translate = dvec3(-0.5, 1.3, 0)});
  add(scene, Sphere{dvec3(0.6, 1.4, 0), 0.45}, {.type = MaterialType::glass, .color = dvec3(1)});
  const int back = add(scene, Quad{dvec3(0, 0.1, 0.5), dvec3(0, 0.7, 0), dvec3(0.9, 0, 0.2)}, matte({0.1, 0.2, 0.9}));
  scene.objects[back].id = 77;
  // The camera sees nothing of these.
  scene.objects[add(scene, Sphere{dvec3(0, 1, 1), 0.4})].visible = false;
  for (const double z : {1.0, 1.5})
    add(scene, Quad{dvec3(-0.8, 0.5, z), dvec3(0, 2, 0), dvec3(1, 0, 0)}, {.backface_culling = true});
  return scene;
}

TEST_P(Outputs, ATransparentSkyLightsTheSceneButIsNotSeen) {
  Scene scene = still_life();
  add(scene, Quad{dvec3(-1, 1.5, 1), dvec3(1.2, 0, 0), dvec3(0, 1, 0)}, {.opacity = 0.4});
  add(scene, Sun{dvec3(0, 0, -1), dvec3(0.3), 40.0});
  expect_reference(scene, {.resolution = 0.02, .transparent = true});
}

TEST_P(Outputs, AlbedoAndNormalAreAveragedOverThePixel) {
  const Scene scene = still_life();
  for (const reference::Quantity quantity : {reference::Quantity::albedo, reference::Quantity::normal}) {
    const Estimate expected = by_reference(scene, {.quantity = quantity}, 0.01);
    on_each_device([&](Device& device) {
      Rig rig(device, scene);
      const auto source = [&](int replicate, SampleRange samples) {
        rig.settings.seed = replicate;
        Picture sums{scene.film.width, scene.film.height};
        for (const Aovs& pixel : rig.trace_aovs(samples).pixels) {
          const glm::dvec4 mean(quantity == reference::Quantity::albedo ? pixel.albedo : pixel.normal, 1);
          sums.pixels.push_back(mean * static_cast<double>(samples.count));
        }
        return sums;
      };
      EXPECT_TRUE(agree(measure(source, 0.01), expected)) << "quantity " << static_cast<int>(quantity);
    });
  }
}

void expect_depths_and_ids(const Scene& scene, const Raster<Aovs>& aovs) {
  const reference::World world(scene, 0);
  const dvec3 eye = scene.camera.position.at(0);
  const dvec3 axis = normalize(scene.camera.look_at.at(0) - eye);
  reference::Random random(0);
  for (int i = 0; i < std::ssize(aovs.pixels); ++i) {
    const dvec2 center = dvec2(glm::ivec2(i % aovs.width, i / aovs.width)) + 0.5;
    const auto hit = visible_hit(world, reference::camera_ray(scene, 0, center, dvec2(0)), random);
    std::uint32_t id = hit ? scene.objects[hit->body->object].id : 0;
    if (hit && id == 0) id = hit->body->object + 1;
    EXPECT_EQ(aovs.pixels[i].id, id) << "pixel " << i;
    EXPECT_NEAR(aovs.pixels[i].depth, hit ? dot(hit->position - eye, axis) : 0, 1e-4) << "pixel " << i;
    EXPECT_LT(glm::distance(dvec3(aovs.pixels[i].position), hit ? hit->position : dvec3(0)), 1e-4) << "pixel " << i;
  }
}

TEST_P(Outputs, DepthAndIdAreThoseOfThePixelsCentre) {
  Scene scene = still_life();
  scene.film.filter = Filter::gaussian;
  scene.camera.aperture = 0.5;
  for (const std::optional<Number>& height : {std::optional<Number>(), std::optional<Number>(2.5)}) {
    scene.camera.height = height;
    on_each_device([&](Device& device) {
      for (const Accel accel : {Accel::wide, Accel::octant, Accel::none}) {
        expect_depths_and_ids(scene, Rig(device, scene, 0, accel).trace_aovs({0, 4}));
      }
    });
  }
}

TEST_P(Outputs, MaterialAovsAreTheMaterialsValuesTimesItsTextures) {
  Scene scene = empty_scene(0);
  scene.bitmaps.push_back({1, 1, {{255, 102, 51, 255}}});
  Material painted{.type = MaterialType::principled, .roughness = 0.5, .emission = dvec3(3, 0, 40), .metallic = 0.5};
  painted.texture(Slot::roughness) = {.bitmap = 0, .channel = 1};
  painted.texture(Slot::metallic) = {.bitmap = 0, .channel = 2};
  const int wall = add(scene, Quad{dvec3(-3, -3, 0), dvec3(6, 0, 0), dvec3(0, 6, 0)});
  using enum MaterialType;
  for (const auto& [material, metallic, roughness] :
       std::vector<std::tuple<Material, float, float>>{{painted, 0.1, 0.2},
                                                       {{.type = diffuse}, 0, 1},
                                                       {{.type = mirror, .roughness = 0.7}, 1, 0},
                                                       {{.type = metal, .roughness = 0.3}, 1, 0.3},
                                                       {{.type = glass, .roughness = 0.4}, 0, 0.4},
                                                       {{.type = brushed}, 1, 0.5}}) {
    scene.materials[scene.objects[wall].material] = material;
    on_each_device([&](Device& device) {
      Rig rig(device, scene);
      rig.settings.material_aovs = true;
      const Aovs pixel = rig.trace_aovs({0, 4}).pixels.at(100);
      EXPECT_NEAR(pixel.metallic, metallic, 1e-6);
      EXPECT_NEAR(pixel.roughness, roughness, 1e-6);
      EXPECT_EQ(dvec3(pixel.emission), material.emission.at(0));
    });
  }
}

TEST_P(Outputs, DepthAndIdAreThoseOfTheFirstSurfaceThatIsHalfOpaque) {
  Scene scene = empty_scene(0);
  add(scene, Box{dvec3(-3), dvec3(3, 3, 2)}, {.opacity = 0.3, .alpha_cutoff = 0.5});
  add(scene, Box{dvec3(-3), dvec3(3, 3, 1)}, {.opacity = 0.5});
  add(scene, Box{dvec3(-3), dvec3(3, 3, 2.5)}, {.opacity = 0.49});
  on_each_device([&](Device& device) {
    for (const Aovs& pixel : Rig(device, scene).trace_aovs({0, 1}).pixels) {
      ASSERT_NEAR(pixel.depth, 3, 1e-5);
      ASSERT_EQ(pixel.id, 2);
    }
  });
}

TEST_P(Outputs, TheSamplesOfAPixelMeetAVeilEvenly) {
  Scene scene = empty_scene(0);
  add(scene, Quad{dvec3(-3, -3, 0), dvec3(6, 0, 0), dvec3(0, 6, 0)}, {.opacity = 0.3});
  on_each_device([&](Device& device) {
    for (const Accel accel : {Accel::wide, Accel::none}) {
      Rig rig(device, scene, 0, accel);
      rig.settings.transparent = true;
      for (const glm::dvec4& sum : rig.trace({0, 16}).pixels) ASSERT_NEAR(sum.a, 16 * 0.3, 1);
    }
  });
}

}  // namespace
}  // namespace cutrace::pictures
