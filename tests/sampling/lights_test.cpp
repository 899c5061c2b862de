// Every light sampler has the density that material samples are weighed by.
#include "device/light/lights.h"
#include "host/bake/bake.h"
#include "reference/hit.h"
#include "reference/lookup.h"

#include "sampling/chi_square.h"

namespace cutrace::sampling {
namespace {

using glm::dvec3;
using glm::vec3;

constexpr device::Features all_features = device::feature::all;

/// A scene as device code sees it.
struct Baked {
  explicit Baked(Scene source) : scene(std::move(source)) {}

  Scene scene;
  Baker baker{scene, {}};
  SceneView view = baker.pose(0).view();
};

/// The camera is at the origin, so that the baked space is the world's.
Scene with_emitter(const Shape& shape, const Transform& transform = {}) {
  return {.camera = {.position = dvec3(0), .look_at = dvec3(0, 0, -1)},
          .objects = {{.shape = shape, .transform = transform, .material = 0}},
          .materials = {{.emission = dvec3(1, 2, 3)}}};
}

/// The reference says which directions meet the emitter, and how far away.
void expect_surface_light(const Scene& scene, std::initializer_list<vec3> origins) {
  const Baked baked(scene);
  ASSERT_EQ(baked.view.lighting.lights.size, 1);
  const device::Light& light = baked.view.lighting.lights[0];
  const reference::World world(scene, 0);
  Random unused(0);
  for (const vec3& origin : origins) {
    const auto density = [&](const vec3& direction) -> double {
      const auto hit = nearest_hit(world, {origin, direction}, unused);
      return hit ? device::surface_light_pdf<all_features>(baked.view, light, {origin, direction, 0},
                                                           static_cast<float>(hit->distance))
                 : 0;
    };
    const auto sample = [&](Random& random) {
      return device::sample_light<all_features>(baked.view, baked.view.lighting.sky, light, origin, 0,
                                                uniform_pair(random));
    };
    SCOPED_TRACE(testing::Message() << "from " << origin.x << ", " << origin.y << ", " << origin.z);
    EXPECT_TRUE(follows_on_sphere([&](Random& random) { return sample(random).direction; }, density));

    Random random(5);
    int mismatches = 0;
    for (int i = 0; i < 5000; ++i) {
      const device::LightSample drawn = sample(random);
      const auto hit = nearest_hit(world, {origin, drawn.direction}, unused);
      const bool right = hit && drawn.t_max < hit->distance && drawn.t_max > 0.98 * hit->distance &&
                         std::abs(density(drawn.direction) / drawn.pdf - 1) < 1e-3 &&
                         distance(drawn.weight * drawn.pdf, vec3(1, 2, 3)) < 1e-4F;
      mismatches += right ? 0 : 1;
    }
    // Rounding puts a sample just past the outline now and then.
    EXPECT_LT(mismatches, 5);
  }
}

TEST(LightSampler, Sphere) {
  expect_surface_light(with_emitter(Sphere{}), {{0.3F, 0.2F, 0.5F}, {0, 1.01F, 0}, {2, 1, 2}, {100, 0, 70}});
}

TEST(LightSampler, Ellipsoid) {
  expect_surface_light(with_emitter(Sphere{}, {.scale = dvec3(2, 0.5, -1), .rotate = dvec3(10, 20, 30)}),
                       {{0.3F, 0.2F, 0.1F}, {1, 2, 1}});
}

const std::initializer_list<vec3> around_flat_light{{0.1F, 0.2F, 0.02F}, {0.5F, -1, -1}, {3, 0.3F, 0.3F}, {20, 30, 40}};

TEST(LightSampler, Parallelogram) {
  expect_surface_light(with_emitter(Quad{dvec3(-1.25, -1, 0), dvec3(2, 0, 0), dvec3(0.5, 2, 0)}), around_flat_light);
}

TEST(LightSampler, Triangle) {
  Scene scene = with_emitter(MeshInstance{0});
  scene.meshes.push_back({.positions = {{-1, -1, 0}, {1, -0.5F, 0}, {0.2F, 1, 0}}, .triangles = {{0, 1, 2}}});
  expect_surface_light(scene, around_flat_light);
}

TEST(LightSampler, Sun) {
  for (const double angle : {0.53, 100.0}) {
    const Baked baked({.objects = {{Sun{dvec3(1, 2, 3), dvec3(1), angle}}}});
    const device::Light& sun = baked.view.lighting.lights[0];
    const auto density = [&](const vec3& direction) {
      return device::sees_sun(sun, direction) ? device::sample_sun_light(sun, {}).pdf : 0;
    };
    EXPECT_TRUE(follows_on_sphere(
        [&](Random& random) { return device::sample_sun_light(sun, uniform_pair(random)).direction; }, density))
        << angle;
  }
}

TEST(LightSampler, SkyImage) {
  for (const glm::ivec2& size : {glm::ivec2(1, 2), glm::ivec2(13, 7), glm::ivec2(64, 32)}) {
    SCOPED_TRACE(size.x);
    Random random(6);

    ImageSky image{.image = {size.x, size.y}, .rotate = 70.0};
    for (int i = 0; i < size.x * size.y; ++i) image.image.pixels.emplace_back(i % 29 == 1 ? 300 : uniform(random));
    const Baked baked({.environment = image});
    const device::Sky& sky = baked.view.lighting.sky;
    const auto sample_sky = [&](Random& numbers) {
      return device::sample_light<all_features>(baked.view, baked.view.lighting.sky, baked.view.lighting.lights[0],
                                                vec3(0), 0, uniform_pair(numbers));
    };
    // In longitude and latitude the density has no peaks at the poles, and can be integrated closely.
    using reference::pi;
    const auto draw = [&](Random& numbers) {
      const dvec3 d = sample_sky(numbers).direction;
      return glm::dvec2(std::atan2(d.x, d.z) / (2 * pi) + 0.5, std::atan2(std::hypot(d.x, d.z), d.y) / pi);
    };
    const auto density = [&](const glm::dvec2& point) {
      const double longitude = 2 * pi * (point.x - 0.5);
      const double sine = std::sin(pi * point.y);
      const vec3 direction(sine * std::sin(longitude), std::cos(pi * point.y), sine * std::cos(longitude));
      return device::eval_sky(sky, direction).pdf * 2 * pi * pi * sine;
    };
    EXPECT_TRUE(follows_on_square(draw, density));
    int mismatches = 0;
    for (int i = 0; i < 5000; ++i) {
      const device::LightSample sample = sample_sky(random);
      const double radiance = reference::sky_radiance(baked.scene.environment, normalize(dvec3(sample.direction)), 0).x;
      mismatches +=
          std::abs(sample.weight.x * device::eval_sky(sky, sample.direction).pdf / radiance - 1) < 1e-2 ? 0 : 1;
    }
    EXPECT_LT(mismatches, 5);
  }
}

TEST(LightSampler, TheTreeChoosesEachLightAsOftenAsItSays) {
  for (const int count : {5, 300}) {
    Random random(7);
    Scene scene = with_emitter(Sun{});
    for (int i = 1; i < count; ++i) {
      const dvec3 place = 10.0 * dvec3{random.in_square(), random.uniform()} - 5.0;
      const std::array<Shape, 4> shapes{PointLight{}, SpotLight{}, Sphere{dvec3(0), 0.3}, Quad{}};
      scene.objects.push_back(
          {.shape = shapes[i % 4], .transform = {.rotate = 70.0 * place, .translate = place}, .material = 0});
    }
    const Baked baked(scene);
    const device::Lighting& lighting = baked.view.lighting;
    ASSERT_EQ(lighting.lights.size, count);
    const device::Receiver receiver{{0.5F, -1, 2}, {0.6F, 0.8F, 0}};
    std::vector<double> pmfs(count);
    for (int i = 0; i < count; ++i) pmfs[i] = device::light_pmf(lighting, lighting.lights[i], receiver);

    // Each light has one cell of a grid on the square.
    constexpr int side = 32;
    int mismatches = 0;
    const auto draw = [&](Random& numbers) -> std::optional<glm::dvec2> {
      device::LightTreeSample choice =
          device::sample_child<device::bvh_width, device::Lanes::paths>(lighting.nodes[0], receiver, uniform(numbers));
      while (!choice.at_light()) choice = device::descend_light_tree(lighting, choice, receiver);
      if (choice.pmf == 0) return std::nullopt;
      mismatches += std::abs(choice.pmf / pmfs.at(choice.child) - 1) < 1e-3 ? 0 : 1;
      return (glm::dvec2(glm::uvec2(choice.child % side, choice.child / side)) + numbers.in_square()) / double{side};
    };
    const auto density = [&](const glm::dvec2& point) {
      const glm::ivec2 cell = point * double{side};
      return cell.y * side + cell.x < count ? pmfs[cell.y * side + cell.x] * side * side : 0;
    };
    EXPECT_TRUE(follows_on_square(draw, density)) << count;
    EXPECT_EQ(mismatches, 0);
  }
}

}  // namespace
}  // namespace cutrace::sampling
