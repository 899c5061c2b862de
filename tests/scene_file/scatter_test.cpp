#include <set>

#include "host/scene/pose.h"
#include "host/scene/validate.h"
#include "scene_file/scene_text.h"

namespace cutrace {
namespace {

/// Centres and radii, in the order of the objects.
std::vector<glm::dvec4> spheres_in(const Scene& scene) {
  std::vector<glm::dvec4> spheres;
  for (int i = 0; i < std::ssize(scene.objects); ++i) {
    if (!std::holds_alternative<Sphere>(scene.objects[i].shape)) continue;
    const glm::dmat4 matrix = world_matrix(scene, i, 0) * shape_matrix(scene, scene.objects[i].shape, 0);
    spheres.emplace_back(glm::dvec3(matrix[3]), glm::length(matrix[0]));
  }
  return spheres;
}

double gap_between(const glm::dvec4& a, const glm::dvec4& b) { return glm::length(glm::dvec3(a - b)) - a.w - b.w; }

double least_gap(const std::vector<glm::dvec4>& spheres) {
  double least = 1e9;
  for (std::size_t i = 0; i < spheres.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) least = std::min(least, gap_between(spheres[i], spheres[j]));
  }
  return least;
}

std::string scatter_with(const std::string& keys) { return R"({"type": "scatter", )" + keys + "}"; }

TEST(Scatter, NothingOverlaps) {
  for (int seed = 0; seed < 8; ++seed) {
    const std::string common =
        R"("count": 120, "size": [0.05, 0.5], "min": [-4, -2, -4], "max": [4, 2, 4], "seed": )" + std::to_string(seed);
    const Scene scene = parse_scene(
        with_objects(scatter_with(common) + "," + scatter_with(common + R"(, "scale": 0.7, "rotate": [20, 30, 40])") +
                     R"(, {"type": "group", "translate": [1, 0, 0], "objects": [{"type": "sphere", "scale": 2}]})"));
    validate(scene);
    const auto spheres = spheres_in(scene);
    ASSERT_EQ(spheres.size(), 241);
    EXPECT_GE(least_gap(spheres), 0);
    EXPECT_LT(least_gap(spheres), 0.02);
    for (int i = 1; i <= 120; ++i) {
      EXPECT_TRUE(glm::all(glm::lessThanEqual(glm::abs(spheres[i]), glm::dvec4(4, 2, 4, 0.5))) && spheres[i].w >= 0.05);
    }
  }
}

TEST(Scatter, KeepsAGap) {
  const Scene scene =
      parse_scene(with_objects(scatter_with(R"("count": 30, "gap": 1, "min": [0, 0, 0], "max": [20, 1, 20])")));
  EXPECT_GE(least_gap(spheres_in(scene)), 1);
}

TEST(Scatter, DrawsTheSameOnAnyMachine) {
  // The first four outputs of SplitMix64 from the seed 1234567.
  const Scene scene = parse_scene(
      with_objects(scatter_with(R"("count": 1, "seed": 1234567, "size": [1, 2], "min": [0, 0, 0], "max": [1, 1, 1])")));
  const auto unit = [](std::uint64_t bits) { return static_cast<double>(bits >> 11) * 0x1p-53; };
  EXPECT_EQ(spheres_in(scene).at(0), glm::dvec4(unit(3203168211198807973U), unit(9817491932198370423U),
                                                unit(4593380528125082431U), 1 + unit(6457827717110365317U)));
}

TEST(Scatter, SaysHowManyFitAndThatManyDo) {
  const auto text = [](int count) {
    return with_objects(scatter_with(R"("min": [0, 0, 0], "max": [20, 0, 20], "count": )" + std::to_string(count)));
  };
  const std::string message = refusal_of(text(1'000'000));
  ASSERT_THAT(message, testing::HasSubstr("of the 1000000 copies fit"));
  const int fit = std::stoi(message.substr(message.find("only ") + 5));
  EXPECT_GT(fit, 60);
  EXPECT_EQ(spheres_in(parse_scene(text(fit))).size(), fit);
  EXPECT_THAT(refusal_of(text(fit + 1)), testing::HasSubstr("only " + std::to_string(fit)));
  EXPECT_THAT(refusal_of(text(2'000'000'000)), testing::HasSubstr("to 10000000"));
}

TEST(Scatter, RestsOnARoundGround) {
  const auto spheres = spheres_in(parse_scene(
      with_objects(R"({"type": "sphere", "center": [0, -100, 0], "radius": 100},)" +
                   scatter_with(R"("count": 100, "size": [0.1, 0.4], "min": [-9, 0, -9], "max": [9, 0, 9])"))));
  for (std::size_t i = 1; i <= 100; ++i) EXPECT_NEAR(gap_between(spheres[0], spheres.at(i)), 0, 1e-12);
}

TEST(Scatter, CopiesStandOnAFloorAndKeepOffAWall) {
  const Scene scene = parse_scene(with_objects(
      R"({"type": "quad", "corner": [-50, 0, 50], "u": [100, 0, 0], "v": [0, 0, -100]},
         {"type": "quad", "corner": [-50, 0, -50], "u": [100, 0, 100], "v": [0, 9, 0]},)" +
      scatter_with(R"("count": 25, "min": [-9, 0, -9], "max": [9, 0, 9], "size": [0.5, 1], "turn": true,
        "object": {"type": "group", "translate": [7, 3, 0], "objects": [
          {"type": "sphere", "radius": 0.5}, {"type": "sphere", "radius": 0.25, "center": [0.8, 0.3, 0]}]})") +
      R"(, {"type": "sun"})"));
  const auto spheres = spheres_in(scene);
  ASSERT_EQ(spheres.size(), 50);
  EXPECT_GE(least_gap(spheres), 0);
  for (std::size_t i = 0; i < 50; ++i) {
    if (i % 2 == 0) {
      EXPECT_NEAR(spheres[i].y, spheres[i].w, 1e-12);
    }
    EXPECT_GT(std::abs(spheres[i].x - spheres[i].z) / std::sqrt(2), spheres[i].w);
    EXPECT_LT(std::max(std::abs(spheres[i].x), std::abs(spheres[i].z)), 10);
  }
  std::multiset<std::uint32_t> ids;
  for (const Object& object : scene.objects) {
    if (!std::holds_alternative<Group>(object.shape)) ids.insert(object.id);
  }
  for (std::uint32_t id = 1; id <= 28; ++id) EXPECT_EQ(ids.count(id), id >= 3 && id <= 27 ? 2 : 1) << id;
}

TEST(Scatter, MayIgnoreWhatEnclosesIt) {
  const auto text = [](const std::string& avoid) {
    return with_objects(R"({"type": "sphere", "radius": 50},)" +
                        scatter_with(R"("count": 5, "min": [0, 0, 0], "max": [9, 9, 9], "avoid": )" + avoid));
  };
  EXPECT_THAT(refusal_of(text("true")), testing::HasSubstr("only 0 of the 5"));
  EXPECT_EQ(spheres_in(parse_scene(text("false"))).size(), 6);
}

TEST(Scatter, DrawsMaterialsByWeightWithRandomValues) {
  const Scene scene = parse_scene(with_objects(scatter_with(R"("count": 4000, "min": [0, 0, 0], "max": [99, 99, 99],
    "materials": [{"weight": 3, "material": {"type": "diffuse", "color": {"random": [0.2, [0.4, 0.2, 1]]}}},
                  {"material": {"type": "glass"}}])")));
  std::set<int> glasses;
  std::set<double> reds;
  for (const Object& object : std::span(scene.objects).subspan(1)) {
    const Material& material = scene.materials.at(object.material);
    const glm::dvec3 color = material.color.at(0);
    if (material.type == MaterialType::glass) {
      glasses.insert(object.material);
    } else {
      reds.insert(color.r);
      EXPECT_EQ(color.g, 0.2);
    }
  }
  EXPECT_EQ(glasses.size(), 1);
  EXPECT_NEAR(reds.size(), 3000, 4 * std::sqrt(4000 * 0.75 * 0.25));
  EXPECT_NEAR(*reds.begin(), 0.2005, 0.0005);
  EXPECT_NEAR(*reds.rbegin(), 0.3995, 0.0005);
}

TEST(Scatter, NestedCountsAreRefusedBeforeTheyAreMade) {
  const std::string region = R"("min": [0, 0, 0], "max": [1e6, 1e6, 1e6], )";
  const std::string inner = scatter_with(region + R"("count": 1000)");
  EXPECT_THAT(refusal_of(with_objects(scatter_with(region + R"("count": 1000000, "object": )" + inner))),
              testing::HasSubstr("at most 20000000 objects"));
}

TEST(ManyScatters, TheSharedTreeGivesThePlacesThatAListGives) {
  // Empty scatters use up the passes that are listed, so that the last ones search the tree.
  const auto places = [](int empty_scatters) {
    std::string objects = R"({"type": "sphere", "center": [0, -100, 0], "radius": 100}, {"type": "box", "scale": 2})";
    const auto add = [&](int count, int seed) {
      objects += R"(, {"type": "scatter", "min": [-6, 0, -6], "max": [6, 0, 6], "size": 0.1, "count": )" +
                 std::to_string(count) + R"(, "seed": )" + std::to_string(seed) + R"(, "rotate": [0, )" +
                 std::to_string(7 * seed) + ", 0]}";
    };
    for (int i = 0; i < empty_scatters; ++i) add(0, 0);
    for (int seed = 0; seed < 20; ++seed) add(40, seed);
    const Scene scene = parse_scene(with_objects(objects));
    std::vector<glm::dvec3> found;
    found.reserve(800);
    for (const Object& copy : std::span(scene.objects).last(800)) found.push_back(copy.transform.translate.at(0));
    return found;
  };
  EXPECT_TRUE(places(0) == places(600));
}

}  // namespace
}  // namespace cutrace
