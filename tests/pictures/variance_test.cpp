// Ceilings on the noise of scenes that each depend on one technique. A renderer that loses the technique stays
// unbiased, so no other test sees that it takes longer to reach an error. A ceiling is about 1.25 times the value that
// the seeds give, which leaves room for other random numbers. Lower it when the renderer improves.
#include "cutrace/render.h"
#include "pictures/picture_test.h"
#include "reference/random.h"
#include "statistics/significance.h"

namespace cutrace::pictures {
namespace {

struct Cost {
  double variance = 0;  ///< Of a pixel with 16 samples, over the square of the picture's mean.
  double rays = 0;      ///< For each sample.
};

Cost measure_cost(const std::string& device, Scene scene) {
  scene.film.width = scene.film.height = 48;
  scene.film.spp = 16;
  const int pixels = scene.film.width * scene.film.height;
  const int seeds = 4 + static_cast<int>(12 * statistics::effort());
  Renderer renderer(device);
  std::vector<dvec2> moments(pixels, dvec2(0));
  Cost cost;
  for (int seed = 0; seed < seeds; ++seed) {
    const Image image = renderer.render(scene, {.seed = static_cast<std::uint64_t>(seed)}).color;
    for (int i = 0; i < pixels; ++i) {
      const double value = image.pixels[i].g;
      moments[i] += dvec2(value, value * value) / static_cast<double>(seeds);
    }
    cost.rays += static_cast<double>(renderer.stats().rays) / (seeds * pixels * scene.film.spp);
  }
  double mean = 0;
  for (const dvec2& pixel : moments) {
    mean += pixel.x / pixels;
    cost.variance += (pixel.y - pixel.x * pixel.x) * seeds / (seeds - 1) / pixels;
  }
  cost.variance /= mean * mean;
  return cost;
}

class Variance : public PictureTest {
 protected:
  void expect_below(const Scene& scene, const Cost& ceiling) const {
    on_each_device([&](Device& device) {
      const Cost cost = measure_cost(device.traits().id, scene);
      EXPECT_LT(cost.variance, ceiling.variance);
      EXPECT_LT(cost.rays, ceiling.rays);
    });
  }
};
INSTANTIATE_TEST_SUITE_P(, Variance, testing::Values(Machine::host, Machine::gpu), machine_name);

TEST_P(Variance, TheLightTreeChoosesAmongManyLights) {
  Scene scene = floor_from_above();
  reference::Random random(5);
  for (int i = 0; i < 400; ++i) {
    const dvec2 place = 6.0 * random.in_square() - 3.0;
    add(scene, Sphere{dvec3(place.x, 0.3, place.y), 0.01}, glowing(dvec3(100 + 200 * random.uniform())));
  }
  expect_below(scene, {.variance = 0.004, .rays = 3.7});
}

TEST_P(Variance, RouletteSparesAPathThatHasEnteredWax) {
  Scene scene = empty_scene(48);
  scene.film.max_bounces = 64;
  scene.environment = ConstantSky{dvec3(1)};
  scene.camera.fov = 1;
  Material wax = glass_of(1.5);
  wax.medium_density = dvec3(3);
  wax.medium_albedo = dvec3(0.99);
  add(scene, Sphere{dvec3(0), 1.0}, wax);
  expect_below(scene, {.variance = 0.001, .rays = 17});
}

TEST_P(Variance, ASunInASkyImageIsSampled) {
  Scene scene = floor_from_above();
  ImageSky sky{.image = {128, 64, std::vector(128 * 64, glm::vec4(1))}};
  sky.image.pixels[16 * 128 + 40] = {5000, 5000, 5000, 1};
  scene.environment = sky;
  expect_below(scene, {.variance = 0.027, .rays = 3.7});
}

TEST_P(Variance, ANearLampIsSampledBySolidAngle) {
  Scene scene = floor_from_above();
  scene.camera.height = 0.4;
  add(scene, Quad{dvec3(-3, 0.4, -0.05), dvec3(6, 0, 0), dvec3(0, 0, 0.1)}, glowing(dvec3(10)));
  expect_below(scene, {.variance = 0.00085, .rays = 3.7});
}

// Light samples alone are noisy for the wide lamp, and the metal's own samples for the small one.
TEST_P(Variance, MisSuitsAWideLampAndASmallOneInGlossyMetal) {
  Scene scene = empty_scene(1);
  scene.camera = floor_from_above().camera;
  add(scene, level_square(0, 3), {.type = MaterialType::metal, .color = dvec3(0.9), .roughness = 0.2});
  add(scene, level_square(4, 4), glowing(dvec3(1)));
  add(scene, Sphere{dvec3(1.5, 2, 0), 0.03}, glowing(dvec3(5000)));
  expect_below(scene, {.variance = 0.00055, .rays = 3.7});
}

TEST_P(Variance, SamplesAreStratifiedOverThePixelAndTheHemisphere) {
  Scene scene = floor_from_above();
  scene.environment = GradientSky{dvec3(0), dvec3(1)};
  scene.materials[0].texture(Slot::color) = add_noise_texture(scene, 96, 96, 150);
  expect_below(scene, {.variance = 0.00024, .rays = 2.5});
}

/// A room from (-1, 0, -1) to (1, height, 1), seen from inside.
Scene room_with_no_ceiling(int max_bounces, double height = 2) {
  Scene scene = empty_scene(max_bounces);
  scene.camera = {.position = dvec3(0, 1.5, 0.9), .look_at = dvec3(0, 0, -0.4), .fov = 55.0};
  const dvec3 corner(-1, 0, -1);
  const dvec3 x(2, 0, 0);
  const dvec3 y(0, height, 0);
  const dvec3 z(0, 0, 2);
  for (const Quad& wall :
       {Quad{corner, x, z}, Quad{corner, x, y}, Quad{corner + z, x, y}, Quad{corner, y, z}, Quad{corner + x, y, z}}) {
    add(scene, wall, matte(dvec3(0.6)));
  }
  return scene;
}

// Ending too few paths breaks the ceiling on rays, and ending too many that on variance.
TEST_P(Variance, RouletteEndsDimPathsAndKeepsBrightOnes) {
  Scene scene = room_with_no_ceiling(64);
  add(scene, level_square(2, 1), {.color = dvec3(0.6), .emission = dvec3(1)});
  expect_below(scene, {.variance = 0.007, .rays = 12});
}

TEST_P(Variance, PortalsLightARoomThroughASkylight) {
  Scene scene = room_with_no_ceiling(2);
  scene.environment = ConstantSky{dvec3(1)};
  for (const double z : {-1.0, 0.1})
    add(scene, Quad{dvec3(-1, 2, z), dvec3(2, 0, 0), dvec3(0, 0, 0.9)}, matte(dvec3(0.6)));
  expect_below(scene, {.variance = 0.016, .rays = 7});
}

// The portals lie level with the walls' tops, where rays from the two skylights have spread toward each other.
TEST_P(Variance, PortalsKeepTwoSkylightsApart) {
  Scene scene = room_with_no_ceiling(2, 2.1);
  scene.environment = ConstantSky{dvec3(1)};
  for (const auto& [z, depth] : {std::pair(-1.0, 0.2), std::pair(-0.7, 1.4), std::pair(0.8, 0.2)})
    add(scene, Quad{dvec3(-1, 2, z), dvec3(2, 0, 0), dvec3(0, 0, depth)}, matte(dvec3(0.6)));
  expect_below(scene, {.variance = 0.2, .rays = 7});
}

}  // namespace
}  // namespace cutrace::pictures
