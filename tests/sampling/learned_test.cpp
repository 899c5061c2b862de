// The samplers of media, of guiding and of light paths have the densities that they claim.
#include "device/caustics/casters.h"
#include "device/guide/guide.h"
#include "device/volume/flight.h"
#include "host/bake/bake.h"
#include "host/render/learn/lobe_fit.h"
#include "sampling/chi_square.h"

namespace cutrace::sampling {
namespace {

using glm::vec3;

TEST(PhaseFunction, FollowsItsPdf) {
  for (const float g : {-0.6F, 0.0F, 0.8F}) {
    const device::Phase phase{g};
    const vec3 wo(0, 0, 1);
    EXPECT_TRUE(follows_on_sphere([&](Random& random) { return phase.sample(wo, uniform_pair(random), 0).wi; },
                                  [&](const vec3& wi) { return phase.eval(wo, wi).pdf; }))
        << g;
    EXPECT_EQ(phase.eval(wo, -wo).pdf > phase.eval(wo, wo).pdf, g > 0);
  }
}

TEST(Flights, HaveTheDensityThatTheirWeightsUndo) {
  const device::Medium medium{.extinction = {1, 3, 6}, .scattering = {0.5, 3, 4}};
  SceneView scene;
  scene.volumes.lamps[0] = {0.1, 0, 0.3, 0};
  for (const std::uint32_t lamps : {0, 1}) {
    scene.volumes.lamp_count = lamps;
    const auto flight = [&](std::uint32_t key) {
      return device::Flight(scene, {}, medium, {{vec3(0), {0, 0, 1}, 0}, {key, 0}, {0.2, 1, 0.5}});
    };
    double passed = 0;
    double drawn = 0;
    const auto draw = [&](Random& random) -> std::optional<glm::dvec2> {
      const double distance = flight(static_cast<std::uint32_t>(random.uniform() * 0x1p32)).sample();
      drawn += 1;
      passed += distance < 1 ? 0 : 1;
      return distance < 1 ? std::optional(glm::dvec2(distance, random.uniform())) : std::nullopt;
    };
    EXPECT_TRUE(follows_on_square(draw, [&](const glm::dvec2& at) {
      return 0.5 * std::exp(-at.x) / flight(0).weight(static_cast<float>(at.x), true).x;
    }));
    const double expected = std::exp(-1.0) / flight(0).weight(1, false).x;
    EXPECT_NEAR(passed / drawn, expected, 6 * std::sqrt(expected / drawn));
  }
}

TEST(Guiding, TheMixtureFollowsItsPdf) {
  device::GuideCell cell{};
  cell.target = {{{1, -2, 0, 0.1F}, {0, 1, 3, 0}, {2, 0.5F, -1, 0.1F}}};
  cell.sharpness = {20, 2, 1, 1};
  cell.weight = {0.3F, 0.2F, 0, 0.15F};
  const device::Shading<device::Phase> shading{{0.4F}, device::make_frame({0, 0, 1})};
  const device::PathState path{{vec3(0), {0, 0, -1}, 0}};
  const auto shade = [&](const glm::vec2& u, const vec3& toward) {
    return device::shade_guided(shading, path, {.sample = {toward}}, {u, 0, 0}, cell, vec3(0));
  };
  const auto draw = [&](Random& random) {
    const device::BsdfSample sample = shade(uniform_pair(random), {0, 0, 1}).next;
    return sample.weight == vec3(0) ? std::nullopt : std::optional(sample.wi);
  };
  EXPECT_TRUE(follows_on_sphere(draw, [&](const vec3& wi) { return shade(glm::vec2(0.5), wi).to_light.pdf; }));
}

TEST(Guiding, LobesAimAtWhereRaysConverge) {
  // The rays meet a globe, and are on their way to a small lamp at its centre.
  const vec3 lamp(0, 2, 0);
  Random random(1);
  std::vector<RadianceSample> samples(400);
  for (RadianceSample& sample : samples) {
    const vec3 position(2 * uniform(random) - 1, 0, 2 * uniform(random) - 1);
    const vec3 offset = lamp + 0.03F * vec3(random.in_cone({0, 1, 0}, 2)) - position;
    sample = {position, glm::normalize(offset), 1 / (glm::length(offset) - 0.5F), 0.3F, 1};
  }
  const device::GuideCell cell = fit_lobes(samples, 0.1F);
  const vec3 position(0.9, 0, -0.9);
  const vec3 toward = glm::normalize(lamp - position);
  EXPECT_GT(device::guide_pdfs(cell, position, toward, toward).x, 100);
}

TEST(Casters, PointsAreEvenOverTheirAreas) {
  // Seen from above, two stretched copies of a mesh of unequal triangles and a quad tile the unit square.
  Scene scene;
  scene.materials = {{.type = MaterialType::mirror}};
  scene.meshes = {{.positions = {{0, 0, 0}, {1, 0, 0}, {1, 0.2, 0}, {1, 1, 0}, {0, 1, 0}},
                   .triangles = {{0, 1, 2}, {0, 2, 3}, {0, 3, 4}}}};
  scene.objects = {{MeshInstance{0}, {.scale = glm::dvec3(0.125, 1, 1)}, -1, 0},
                   {MeshInstance{0}, {.scale = glm::dvec3(0.375, 1, 1), .translate = glm::dvec3(0.125, 0, 0)}, -1, 0},
                   {Quad{glm::dvec3(0.5, 0, 0), glm::dvec3(0.5, 0, 0), glm::dvec3(0, 1, 0)}, {}, -1, 0}};
  Baker baker(scene, {});
  SceneView view = baker.pose(0).view();
  const std::array cdf{0.0F, 0.5F, 0.7F, 1.0F};
  view.caustics.caster_cdf = {{.data = cdf.data()}, cdf.size()};
  const auto density = [](const glm::dvec2& at) {
    return at.x < 0.125 ? 0.5 / 0.125 : (at.x < 0.5 ? 0.2 / 0.375 : 0.3 / 0.5);
  };
  int mismatches = 0;
  const auto draw = [&](Random& random) {
    const glm::vec2 u = uniform_pair(random);
    const device::CasterPoint point = device::sample_caster(view, 0, u, uniform_pair(random));
    const glm::dvec2 at = glm::clamp(glm::dvec2(point.position + view.origin), 0.0, 1 - 1e-9);
    mismatches += std::abs(point.area * density(at) - 1) > 1e-3 ? 1 : 0;
    return at;
  };
  EXPECT_TRUE(follows_on_square(draw, density));
  EXPECT_LT(mismatches, 20) << "Only a point on a border may seem to be on the other side";
}

}  // namespace
}  // namespace cutrace::sampling
