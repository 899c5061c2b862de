// Random numbers, and the polynomials that stand in for the standard library.
#include <algorithm>
#include <vector>

#include "device/sampling/philox.h"
#include "device/sampling/sobol.h"
#include "sampling/chi_square.h"

namespace cutrace::sampling {
namespace {

using device::Dimension;

// The lines for philox4x32 with 10 rounds in Random123's kat_vectors.
TEST(Philox, GivesRandom123sKnownAnswers) {
  EXPECT_EQ(device::philox(glm::uvec4(0), 0), glm::uvec4(0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8));
  EXPECT_EQ(device::philox(glm::uvec4(~0U), ~0ULL), glm::uvec4(0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd));
  EXPECT_EQ(device::philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822),
            glm::uvec4(0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1));
}

/// Whether each grid of as many equal cells as there are points, wide or tall, has one point to a cell.
bool fills_every_grid(const std::vector<glm::vec2>& points) {
  const auto count = static_cast<unsigned>(points.size());
  for (unsigned columns = 1; columns <= count; columns *= 2) {
    const unsigned rows = count / columns;
    std::vector<int> cells(count);
    for (const glm::vec2& point : points) {
      const glm::uvec2 cell = point * glm::vec2(columns, rows);
      if (++cells.at(cell.y * columns + cell.x) > 1) return false;
    }
  }
  return true;
}

TEST(Sobol, EveryAlignedRunOfAPowerOfTwoIsStratifiedInEveryWay) {
  for (int pixel = 0; pixel < 40; ++pixel) {
    const std::uint32_t key = device::pixel_key(1, 2, pixel, 3);
    for (std::uint32_t count = 2; count <= 1024; count *= 2) {
      std::vector<glm::vec2> points(count);
      for (std::uint32_t i = 0; i < count; ++i) {
        points[i] = device::make_sampler(key, pixel * count + i).get_2d(static_cast<Dimension>(pixel % 7), pixel % 5);
      }
      ASSERT_TRUE(fills_every_grid(points)) << count << " points of pixel " << pixel;
      points[0].y = points[1].y;
      ASSERT_FALSE(fills_every_grid(points));
    }
  }
}

/// Two numbers of a pixel chosen at random are uniform and independent.
void expect_independent(const std::function<glm::vec2(std::uint32_t key)>& numbers) {
  int pixel = 0;
  const auto draw = [&](Random&) {
    ++pixel;
    return glm::dvec2(numbers(device::pixel_key(0, 0, pixel % 1024, pixel / 1024)));
  };
  EXPECT_TRUE(follows_on_square(draw, [](const glm::dvec2&) { return 1; }));
}

TEST(Sobol, EachSampleIsUniformOverThePixels) {
  for (const std::uint32_t sample : {0U, 1U, 1000003U}) {
    expect_independent([&](std::uint32_t key) { return device::make_sampler(key, sample).get_2d(Dimension::pixel); });
  }
}

TEST(Sobol, UsesAndBouncesAreIndependent) {
  for (const auto& other :
       {std::pair(Dimension::light, 1), {Dimension::choices, 1}, {Dimension::scatter, 2}, {Dimension::pixel, 0}}) {
    expect_independent([&](std::uint32_t key) {
      const device::Sampler sampler = device::make_sampler(key, 5);
      return glm::vec2(sampler.get_2d(Dimension::scatter, 1).x, sampler.get_2d(other.first, other.second).x);
    });
  }
}

using Use = std::pair<Dimension, int>;

/// The variance of a pixel's mean of the product of two uses, over that which independent numbers have.
double variance_of_product(Use first, Use second, int samples) {
  constexpr int pixels = 800;  // The result is then good to about 5%.
  const auto ramp = [](const glm::vec2& u) { return std::sqrt(6.0) * (u.x + u.y - 1); };
  double squared_error = 0;
  for (int pixel = 0; pixel < pixels; ++pixel) {
    double sum = 0;
    for (int i = 0; i < samples; ++i) {
      const device::Sampler sampler = device::make_sampler(device::pixel_key(0, 0, pixel, 0), i);
      sum += ramp(sampler.get_2d(first.first, first.second)) * ramp(sampler.get_2d(second.first, second.second));
    }
    squared_error += sum * sum / samples / pixels;
  }
  return squared_error;
}

// Padding fails if two pairs of one pixel keep step with each other, as they do without the shuffle.
TEST(Sobol, WithinAPixelAProductOfTwoUsesConverges) {
  std::vector<Use> path;
  const auto expect_converges = [&](Use use) {
    for (const Use& earlier : path) EXPECT_LT(variance_of_product(earlier, use, 1024), 2) << path.size() << " uses";
  };
  const auto extend = [&](Use use) {
    expect_converges(use);
    path.push_back(use);
  };
  for (const Dimension dimension : {Dimension::pixel, Dimension::lens, Dimension::time}) extend({dimension, 0});
  for (int bounce = 0; bounce < 4; ++bounce) {
    extend({Dimension::choices, bounce});
    extend({Dimension::scatter, bounce});
    // A light sample ends its branch of the path, so no later number multiplies it.
    expect_converges({Dimension::light, bounce});
  }
}

TEST(Sobol, APathsFirstUsesAreStratifiedTogether) {
  const Use pixel{Dimension::pixel, 0};
  const Use scatter{Dimension::scatter, 0};
  for (const auto& [first, second] : std::vector<std::pair<Use, Use>>{{pixel, {Dimension::lens, 0}},
                                                                      {pixel, {Dimension::light, 0}},
                                                                      {pixel, scatter},
                                                                      {scatter, {Dimension::light, 1}},
                                                                      {scatter, {Dimension::scatter, 1}}}) {
    EXPECT_LT(variance_of_product(first, second, 16), 1);
    EXPECT_LT(variance_of_product(first, second, 64), 0.4);
    EXPECT_LT(variance_of_product(first, second, 1024), 0.2);
  }
}

TEST(Sobol, NumbersStayUnderOne) {
  EXPECT_EQ(device::unit_float(0), 0);
  EXPECT_LT(device::unit_float(~0U), 1);
}

constexpr int polynomial_steps = 100'000;

TEST(Polynomials, SineAndCosine) {
  double worst = 0;
  for (int i = -polynomial_steps; i <= polynomial_steps; ++i) {
    const float turns = 3.0F * static_cast<float>(i) / polynomial_steps;
    const glm::dvec2 exact(std::cos(2 * reference::pi * turns), std::sin(2 * reference::pi * turns));
    worst = std::max(worst, distance(glm::dvec2(device::sincos(turns)), exact));
  }
  EXPECT_LT(worst, 2e-6);
}

TEST(Polynomials, ArcTangent) {
  double worst = 0;
  for (int i = 1 - polynomial_steps; i < polynomial_steps; ++i) {
    const double angle = reference::pi * i / polynomial_steps;
    const glm::vec2 point = std::pow(10.0, i % 9) * glm::dvec2(std::cos(angle), std::sin(angle));
    worst = std::max(worst, std::abs(2 * reference::pi * device::polar_angle(point.x, point.y) - angle));
  }
  EXPECT_LT(worst, 2e-6);
  EXPECT_EQ(device::polar_angle(0, 0), 0);
}

TEST(Polynomials, Logarithm) {
  for (int i = -polynomial_steps; i <= polynomial_steps; ++i) {
    const auto x = static_cast<float>(std::exp(20.0 * i / polynomial_steps));
    const double exact = std::log(static_cast<double>(x));
    ASSERT_NEAR(device::logarithm(x), exact, 1e-6 * std::abs(exact)) << x;
  }
}

}  // namespace
}  // namespace cutrace::sampling
