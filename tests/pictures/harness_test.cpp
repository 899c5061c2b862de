// The comparison itself must pass what is right and fail what is wrong.
#include "pictures/picture_test.h"
#include "statistics/significance.h"

namespace cutrace::pictures {
namespace {

PICTURE_SUITE(PlantedFault);

Scene ball_on_floor(double gain = 1) {
  Scene scene = showcase();
  scene.environment = GradientSky{dvec3(0.2 * gain), gain * dvec3(0.9, 1, 1.2)};
  add(scene, Sphere{dvec3(0, 1, 0), 1.0}, matte({0.3, 0.6, 0.8}));
  return scene;
}

/// What a test of resolution `share` can see with the samples at hand.
double visible(double share) { return share / std::sqrt(statistics::effort()); }

TEST_P(PlantedFault, AGainOfOnePercentFailsAgainstTheReference) {
  const Estimate expected = by_reference(ball_on_floor(), {}, 0.01);
  on_each_device([&](Device& device) {
    EXPECT_TRUE(agree(Rig(device, ball_on_floor()).estimate(0.01), expected));
    EXPECT_FALSE(agree(Rig(device, ball_on_floor(1 + visible(0.01))).estimate(0.01), expected));
  });
}

TEST_P(PlantedFault, AGainOfOnePercentFailsAgainstAFormulaAndAnotherStrategy) {
  const auto lit_floor = [](double gain) {
    Scene scene = floor_from_above();
    add(scene, Sphere{dvec3(0), 4.0}, glowing(dvec3(gain)));
    return scene;
  };
  const Estimate exact = by_quadrature(lit_floor(1).film, [](auto, auto) { return dvec3(floor_albedo); });
  on_each_device([&](Device& device) {
    const Estimate right = Rig(device, lit_floor(1)).estimate(0.01);
    const Scene brighter = lit_floor(1 + visible(0.01));
    Rig rig(device, brighter);
    rig.settings.strategy = Strategy::lights;
    const Estimate wrong = rig.estimate(0.01);
    EXPECT_TRUE(agree(right, exact));
    EXPECT_FALSE(agree(wrong, exact));
    EXPECT_FALSE(agree(wrong, right));
  });
}

TEST_P(PlantedFault, FaultsThatKeepEveryMeanFailByTheirPixels) {
  const Scene scene = ball_on_floor();
  const Estimate expected = by_reference(scene, {}, 0.01);
  on_each_device([&](Device& device) {
    const Estimate right = Rig(device, scene).estimate(0.01);
    Estimate swapped = right;
    for (Picture& picture : swapped.replicates) {
      for (int y = 0; y < picture.height; ++y) std::swap(picture.pixels[y * 16], picture.pixels[y * 16 + 3]);
    }
    EXPECT_FALSE(agree(swapped, expected));

    Estimate spoiled = right;
    spoiled.replicates[5].pixels[77].g = std::numeric_limits<double>::quiet_NaN();
    EXPECT_FALSE(agree(spoiled, expected));
  });
}

}  // namespace
}  // namespace cutrace::pictures
