#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <random>
#include <utility>

#include "cutrace/save.h"

namespace cutrace {
namespace {

glm::ivec4 shown(const glm::vec4& pixel, Tonemap tonemap, const SaveOptions& options = {}, double exposure = 0) {
  return to_bitmap({{1, 1, {pixel}}, true, exposure, tonemap}, options).pixels[0];
}

double exact_level(double value) {
  value = std::clamp(value, 0.0, 1.0);
  return 255 * (value <= 0.0031308 ? 12.92 * value : 1.055 * std::pow(value, 1 / 2.4) - 0.055);
}

/// Case by case, as Khronos specifies it.
glm::dvec3 specified_neutral(glm::dvec3 color) {
  const double least = std::min({color.r, color.g, color.b});
  color -= least < 0.08 ? least - least * least / 0.16 : 0.04;
  const double peak = std::max({color.r, color.g, color.b});
  if (peak <= 0.76) return color;
  const double new_peak = 1 - 0.24 * 0.24 / (peak + 1 - 2 * 0.76);
  const double kept = 1 / (0.15 * (peak - new_peak) + 1);
  return color * (new_peak / peak) * kept + new_peak * (1 - kept);
}

// The levels are those that Blender 5.3 gives.
TEST(Screen, FilmicAndAgxAreNearToBlenders) {
  const auto expect_near = [](Tonemap curve, const glm::vec3& radiance, const glm::ivec3& blender, int levels) {
    const glm::ivec3 gap = glm::abs(glm::ivec3(shown({radiance, 1}, curve)) - blender);
    EXPECT_LE(std::max({gap.x, gap.y, gap.z}), levels)
        << static_cast<int>(curve) << " " << radiance.x << " " << radiance.y;
  };
  const glm::vec3 orange(1, 0.25, 0.05);
  expect_near(Tonemap::filmic, orange / 8.0F, {110, 53, 19}, 2);
  expect_near(Tonemap::filmic, orange, {206, 144, 70}, 2);
  expect_near(Tonemap::filmic, orange * 16.0F, {255, 242, 198}, 2);
  expect_near(Tonemap::filmic, {0, 32, 0}, {78, 255, 78}, 4);
  expect_near(Tonemap::agx, orange / 2.0F, {177, 97, 41}, 6);
  expect_near(Tonemap::agx, orange * 4.0F, {244, 194, 169}, 6);
  expect_near(Tonemap::agx, {1, 0, 0}, {219, 57, 33}, 6);
  expect_near(Tonemap::agx, {0, 0, 0.5}, {2, 61, 173}, 6);
  for (const Tonemap curve : {Tonemap::filmic, Tonemap::agx}) {
    expect_near(curve, glm::vec3(0), glm::ivec3(0), 0);
    expect_near(curve, glm::vec3(1e9), glm::ivec3(255), 0);
    for (int step = -120, last = 0; step < 60; ++step) {
      const glm::ivec4 grey = shown({glm::vec3(std::exp2(step / 10.0)), 1}, curve);
      EXPECT_GE(grey.r, std::exchange(last, grey.r));
      EXPECT_LE(std::abs(grey.r - grey.b), 1);
    }
  }
}

TEST(Screen, FollowsTheExactCurvesToRounding) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> stops(-12, 5);
  Picture picture{{20'001, 1, {}}};
  for (int i = 0; i < picture.color.width; ++i) {
    picture.color.pixels.emplace_back(glm::exp2(glm::vec3{stops(random), stops(random), stops(random)}), 1);
  }
  const Bitmap neutral = to_bitmap(picture);
  picture.tonemap = Tonemap::none;
  const Bitmap plain = to_bitmap(picture);
  for (int i = 0; i < picture.color.width; ++i) {
    const glm::dvec3 color = picture.color.pixels[i];
    for (int c = 0; c < 3; ++c) {
      ASSERT_NEAR(plain.pixels[i][c], exact_level(color[c]), 0.505);
      ASSERT_NEAR(neutral.pixels[i][c], exact_level(specified_neutral(color)[c]), 0.505);
    }
  }
}

TEST(Screen, AcesKeepsGreysGreyAndRisesToWhite) {
  int last = 0;
  for (int stop = -12; stop <= 8; ++stop) {
    const glm::ivec4 grey = shown(glm::vec4(glm::vec3(std::exp2(stop)), 1), Tonemap::aces);
    EXPECT_NEAR(grey.r, grey.b, 1);
    EXPECT_GE(grey.g, last);
    last = grey.g;
  }
  EXPECT_EQ(last, 255);
  // The fit takes 0.18 to 0.1056.
  EXPECT_EQ(shown({0.18, 0.18, 0.18, 1}, Tonemap::aces).g, std::lround(exact_level(0.1056)));
}

TEST(Screen, ExposureIsInStops) {
  EXPECT_EQ(shown({0.125, 0.05, 0, 1}, Tonemap::neutral, {}, 2), shown({0.5, 0.2, 0, 1}, Tonemap::neutral));
}

TEST(Screen, AnEdgeKeepsTheColourOfItsObject) {
  const glm::ivec4 inside = shown({2, 0.5, 0.25, 1}, Tonemap::neutral);
  EXPECT_EQ(shown({0.5, 0.125, 0.0625, 0.25}, Tonemap::neutral), glm::ivec4(glm::ivec3(inside), 64));
}

TEST(Screen, ABackgroundPassesNoCurve) {
  const SaveOptions white{.background = glm::vec3(1)};
  EXPECT_EQ(shown(glm::vec4(0), Tonemap::neutral, white, -3), glm::ivec4(255));
  EXPECT_EQ(shown({0, 0, 0, 0.5}, Tonemap::aces, white), glm::ivec4(188, 188, 188, 255));
}

TEST(Screen, WildValuesGiveBlackOrWhite) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  for (const Tonemap tonemap : {Tonemap::neutral, Tonemap::aces, Tonemap::none}) {
    EXPECT_EQ(shown({std::nanf(""), -1, -infinity, 1}, tonemap), glm::ivec4(0, 0, 0, 255));
    EXPECT_EQ(shown({infinity, 1e38, 1e20, 1}, tonemap), glm::ivec4(255));
  }
}

}  // namespace
}  // namespace cutrace
