// The clamp scales scattered light down to a limit, and keeps its hue.
#include <algorithm>

#include "pictures/picture_test.h"

namespace cutrace::pictures {
namespace {

PICTURE_SUITE(Clamp);

constexpr float clamp_limit = 2;
const dvec3 above_limit(12, 6, 3);

Estimate with_clamp(Device& device, const Scene& scene) {
  Rig rig(device, scene);
  rig.settings.clamp = clamp_limit;
  return rig.estimate(0.003);
}

TEST_P(Clamp, CutsALightSampleOnlyWhereItIsBrighter) {
  Scene scene = floor_from_above();
  add(scene, PointLight{dvec3(0, 0.5, 0), above_limit});
  const auto formula = [](const dvec2& place, auto) {
    const dvec3 radiance = floor_albedo / pi * above_limit * 0.5 / std::pow(length(dvec3(place, 0.5)), 3);
    return radiance * std::min(clamp_limit / radiance.r, 1.0);
  };
  const Estimate expected = by_quadrature(scene.film, formula);
  on_each_device([&](Device& device) { EXPECT_TRUE(agree(with_clamp(device, scene), expected)); });
}

TEST_P(Clamp, CutsEachKindOfLightInAMirrorButNotInView) {
  // Each light fills the view along +Y with the radiance `above_limit`.
  std::array<Scene, 3> lit{empty_scene(1), empty_scene(1), empty_scene(1)};
  lit[0].environment = ConstantSky{above_limit};
  add(lit[1], level_square(2, 3), glowing(above_limit));
  add(lit[2], Sun{dvec3(0, 1, 0), above_limit * pi / 4.0, 60.0});
  for (Scene& scene : lit) {
    add(scene, level_square(0, 3), {.type = MaterialType::mirror, .color = dvec3(0.9)});
    for (const bool in_mirror : {true, false}) {
      scene.camera = {
          .position = dvec3(0, 1, 0), .look_at = dvec3(0, in_mirror ? 0 : 2, 0), .up = dvec3(0, 0, 1), .height = 1.0};
      const dvec3 radiance = above_limit * (in_mirror ? clamp_limit / above_limit.r : 1);
      const Estimate expected = by_quadrature(scene.film, [&](auto, auto) { return radiance; });
      on_each_device([&](Device& device) {
        EXPECT_TRUE(agree(with_clamp(device, scene), expected)) << "light " << &scene - lit.data() << ", " << in_mirror;
      });
    }
  }
}

}  // namespace
}  // namespace cutrace::pictures
