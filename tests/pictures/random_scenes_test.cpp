// A property of all scenes: every device draws what the reference does. The scenes are small and random, and full of
// what floats find hard: things that touch, lie in one plane, have no thickness, or are far away.
#include <array>
#include <functional>

#include "pictures/picture_test.h"
#include "reference/random.h"
#include "statistics/significance.h"

namespace cutrace::pictures {
namespace {

PICTURE_SUITE(RandomScenes);

/// Makes a floor with things on it and a lamp above, in a random order. The scene is to be drawn at time 1.
class SceneMaker {
 public:
  explicit SceneMaker(int seed) : random_(seed) {}

  Scene make() && {
    scene_.environment = ConstantSky{dvec3(between(0.05, 0.4))};
    scene_.animation.duration = 2;
    add_stage();
    std::vector<std::function<void()>> steps{[&] { add_floor(); }, [&] { add_lamp(); }};
    for (int i = one_of(4); i > 0; --i) steps.emplace_back([&] { add_rug(); });
    for (int i = one_of(3); i > 0; --i) steps.emplace_back([&] { add_solid(matte(color())); });
    // There is only one piece of glass, so that none touches another.
    if (one_of(2) == 0) steps.emplace_back([&] { add_solid({.type = MaterialType::glass, .color = dvec3(1)}); });
    if (one_of(2) == 0)
      steps.emplace_back([&] { add(scene_, Sun{dvec3(0.3, 1, 0.8), dvec3(1.5), 0.0}, {}, {}, stage_); });
    for (; !steps.empty(); steps.pop_back()) {
      std::swap(steps[one_of(static_cast<int>(steps.size()))], steps.back());
      steps.back()();
    }
    return std::move(scene_);
  }

 private:
  double between(double low, double high) { return glm::mix(low, high, random_.uniform()); }
  int one_of(int count) { return static_cast<int>(random_.uniform() * count); }
  dvec3 between(const dvec3& low, const dvec3& high) {
    return glm::mix(low, high, dvec3{random_.in_square(), random_.uniform()});
  }
  dvec3 color() { return between(dvec3(0.05), dvec3(0.9)); }

  /// The stage carries all else and the camera. It may be tilted, stand far off, or travel far from where it began.
  void add_stage() {
    Transform transform;
    if (one_of(3) > 0) transform.rotate = between(dvec3(-180), dvec3(180));
    const int place = one_of(4);
    if (place == 0) transform.translate = between(dvec3(-1e5), dvec3(1e5));
    travels_ = place == 1;
    if (travels_) transform.translate = going(dvec3(0), between(dvec3(-100), dvec3(100)));
    stage_ = add_group(scene_, transform);
    scene_.camera = {.position = between({-1, 1.5, 2}, {1, 2, 3}), .look_at = dvec3(0), .fov = 35.0, .parent = stage_};
  }

  /// Adds a level rectangle that faces either way: a quad, a mesh, an instance, or if it `may_be_box` a flat box.
  void add_sheet(const dvec3& center, double half_side, const Material& material, bool may_be_box) {
    const int form = one_of(may_be_box ? 5 : 3);
    Shape shape = level_square(0, 1);
    if (form == 1 || form == 2) shape = keep(scene_, sheet_mesh(1 + one_of(3)));
    if (form == 2) add(scene_, shape, matte(color()), {.translate = dvec3(0, -50, 0)}, stage_);
    if (form > 2) shape = Box{dvec3(-1, 0, -1), dvec3(1, 0, 1)};
    const bool flipped = material.emits_from_back ? one_of(2) == 0 : true;
    const dvec3 scale(half_side, 1, half_side * between(0.8, 1.0));
    add(scene_, shape, material,
        {.scale = scale, .rotate = dvec3(flipped ? 180 : 0, between(0, 360), 0), .translate = center}, stage_);
  }

  void add_floor() {
    const Material material = matte(color());
    if (one_of(4) > 0) return add_sheet(dvec3(0), between(3, 20), material, false);
    add(scene_, Box{dvec3(-4, -0.5, -4), dvec3(4, 0, 4)}, material, {}, stage_);
  }

  void add_rug() {
    Material material = matte(color());
    if (one_of(4) == 0) material.opacity = 0.6;
    const dvec3 center = between({-0.7, 0, -0.7}, {0.7, 0, 0.7});
    add_sheet(center, between(0.3, 0.9), material, material.opacity.at(0) == 1);
  }

  void add_solid(const Material& material) {
    const Shape shape = one_of(4) == 0 ? Shape(Sphere{dvec3(0, 1, 0), 1.0}) : Box{dvec3(-1, 0, -1), dvec3(1, 1, 1)};
    add(scene_, shape, material,
        {.scale = between(dvec3(0.2), dvec3(0.5)),
         .rotate = dvec3(0, between(0, 90), 0),
         .translate = between({-0.6, 0, -0.6}, {0.6, 0, 0.6})},
        stage_);
  }

  /// The lamp may be flush with a ceiling, overlap a second lamp, or carry a label.
  void add_lamp() {
    const dvec3 center = between({-1, 2.2, -1.5}, {1, 2.6, 0});
    Material material = glowing(4.0 * color());
    material.emits_from_back = one_of(2) == 0;
    add_sheet(center, between(0.9, 1.3), material, true);
    const int neighbor = travels_ ? 0 : one_of(4);
    if (neighbor == 1) add_sheet(center, 1.6, matte(color()), false);
    if (neighbor == 3) add_sheet(center, 0.6, matte(color()), true);
    if (neighbor == 2) add_sheet(center + dvec3(0.9, 0, 0), 0.7, glowing(4.0 * color()), false);
  }

  reference::Random random_;
  Scene scene_ = empty_scene(4);
  int stage_ = -1;
  bool travels_ = false;
};

TEST_P(RandomScenes, AllDevicesAgreeWithTheReference) {
  const auto count = static_cast<int>(std::ceil(60 * std::min(std::sqrt(statistics::effort()), 2.0)));
  for (int seed = 0; seed < count; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    expect_reference(SceneMaker(seed).make(), {.resolution = 0.06, .time = 1, .all_indexes = seed % 4 == 0});
  }
}

}  // namespace
}  // namespace cutrace::pictures
