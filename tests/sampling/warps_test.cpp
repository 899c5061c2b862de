// Maps from the unit square to other shapes, and the test of the test.
#include "device/material/ggx.h"
#include "device/sampling/warp.h"
#include "sampling/chi_square.h"
#include "statistics/significance.h"

namespace cutrace::sampling {
namespace {

using glm::dvec2;
using glm::dvec3;
using glm::vec3;
using reference::pi;

vec3 draw_cosine(Random& random) { return device::sample_cosine(uniform_pair(random)); }

TEST(PlantedFault, AWrongDensityFails) {
  const double tilt = 0.05 / std::sqrt(statistics::effort());
  const auto cosine = [](const vec3& direction) { return std::max(direction.z, 0.0F) / pi; };
  EXPECT_TRUE(follows_on_sphere(draw_cosine, cosine));
  EXPECT_FALSE(
      follows_on_sphere(draw_cosine, [&](const vec3& d) { return cosine(d) * (1 + 0.001 / statistics::effort()); }));
  EXPECT_FALSE(follows_on_sphere(draw_cosine, [&](const vec3& d) { return cosine(d) * (1 + tilt * d.x); }));
}

TEST(PlantedFault, AWrongSamplerFails) {
  const auto even = [](const dvec2&) { return 1; };
  const auto lossy = [](Random& random) {
    return random.uniform() < 0.01 ? std::nullopt : std::optional(random.in_square());
  };
  EXPECT_FALSE(follows_on_square(lossy, even));
  EXPECT_FALSE(follows_on_square([](Random& random) { return dvec2(random.uniform()); }, even));
  EXPECT_FALSE(follows_on_square([](Random& random) { return random.in_square() / 0.0 * 0.0; }, even));
}

TEST(Warp, Disk) {
  EXPECT_TRUE(
      follows_on_square([](Random& random) { return dvec2(device::sample_disk(uniform_pair(random))) / 3.0 + 0.5; },
                        [](const dvec2& point) { return length(point - 0.5) < 1.0 / 3 ? 9 / pi : 0; }));
}

TEST(Warp, Triangle) {
  EXPECT_TRUE(
      follows_on_square([](Random& random) { return dvec2(device::sample_triangle(uniform_pair(random))) * 0.9; },
                        [](const dvec2& point) { return point.x + point.y < 0.9 ? 2 / 0.81 : 0; }));
}

TEST(Warp, Gaussian) {
  const auto density = [](const dvec2& point) {
    const double radius = 5 * length(point - 0.5);
    return radius < 2 ? 25 * 2 / pi * std::exp(-2 * radius * radius) / (1 - std::exp(-8)) : 0;
  };
  EXPECT_TRUE(follows_on_square(
      [](Random& random) { return dvec2(device::sample_gaussian(uniform_pair(random))) / 5.0 + 0.5; }, density));
}

TEST(Warp, Cone) {
  for (const float depth : {1e-5F, 0.3F, 1.5F, 2.0F}) {
    const auto density = [&](const vec3& d) {
      return std::pow(distance(d, vec3(0, 0, 1)), 2) <= 2 * depth ? device::cone_pdf(depth) : 0;
    };
    EXPECT_TRUE(
        follows_on_sphere([&](Random& random) { return device::sample_cone(uniform_pair(random), depth); }, density))
        << depth;
  }
}

TEST(Warp, VisibleNormals) {
  for (const device::Ggx ggx : {device::Ggx{0.02F, 0.02F}, {1, 1}, {0.6F, 0.1F}}) {
    const vec3 wo = normalize(vec3(0.6F, -0.7F, 0.2F));
    const auto density = [&](const vec3& normal) {
      return normal.z > 0 ? ggx.visible_ndf(wo, normal) * std::max(dot(wo, normal), 0.0F) : 0;
    };
    EXPECT_TRUE(
        follows_on_sphere([&](Random& random) { return ggx.sample_visible(wo, uniform_pair(random)); }, density))
        << ggx.alpha_x;
  }
}

}  // namespace
}  // namespace cutrace::sampling
