#include "sampling/chi_square.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "statistics/significance.h"

namespace cutrace::sampling {
namespace {

using glm::dvec2;
using glm::dvec3;
using Density = std::function<double(const dvec2&)>;

struct Cell {
  dvec2 low{0};
  double side = 1;

  [[nodiscard]] Cell quarter(int index) const { return {low + side / 2 * dvec2(index % 2, index / 2), side / 2}; }
  [[nodiscard]] int quarter_of(const dvec2& point) const {
    return (point.x >= low.x + side / 2 ? 1 : 0) + (point.y >= low.y + side / 2 ? 2 : 0);
  }
  [[nodiscard]] std::array<std::span<dvec2>, 4> share_out(std::span<dvec2> points) const {
    std::array<std::span<dvec2>, 4> shares;
    for (int index = 0; index < 4; ++index) {
      const auto rest = std::ranges::partition(points, [&](const dvec2& point) { return quarter_of(point) == index; });
      shares[index] = points.first(points.size() - rest.size());
      points = rest;
    }
    return shares;
  }
};

constexpr double smallest_side = 1e-7;

/// Bins that fit any distribution, however narrow: a quadtree, divided where the points of a pilot run crowd.
class Bins {
 public:
  struct Bin {
    Cell cell;
    int first_child = 0;  ///< 0 for a leaf.
    double expected = 0;
    double observed = 0;
  };

  Bins(const Density& density, double samples, std::span<dvec2> pilot)
      : density_(density), samples_(samples), crowd_(std::max<std::size_t>(pilot.size() / 200, 8)), bins_(1) {
    divide(0, pilot);
  }

  void count(const dvec2& point) {
    Bin* bin = bins_.data();
    while (bin->first_child != 0) bin = &bins_[bin->first_child + bin->cell.quarter_of(point)];
    ++bin->observed;
  }

  [[nodiscard]] const std::vector<Bin>& all() const { return bins_; }

 private:
  void divide(int index, std::span<dvec2> pilot) {
    const Cell cell = bins_[index].cell;
    if (cell.side <= 0.25 && (pilot.size() <= crowd_ || cell.side < smallest_side)) {
      bins_[index].expected = expected_in(cell, pilot, cell.side / 8);
      return;
    }
    const int first = bins_[index].first_child = static_cast<int>(bins_.size());
    for (int i = 0; i < 4; ++i) bins_.push_back({cell.quarter(i)});
    const auto shares = cell.share_out(pilot);
    for (int i = 0; i < 4; ++i) divide(first + i, shares[i]);
  }

  /// Simpson's rule, on cells so small that the trapezoid rule differs by a small part of a sample. A pilot point
  /// that is far denser than the rule's own gives away what it stepped over.
  [[nodiscard]] double expected_in(const Cell& cell, std::span<dvec2> pilot, double largest_side) const {
    if (cell.side <= largest_side) {
      constexpr std::array simpson{1.0 / 6, 4.0 / 6, 1.0 / 6};
      constexpr std::array trapezoid{0.25, 0.5, 0.25};
      dvec2 sums(0);
      double peak = 0;
      for (int y = 0; y < 3; ++y) {
        for (int x = 0; x < 3; ++x) {
          const double value = density_(cell.low + cell.side * (0.5 + 0.4995 * dvec2(x - 1, y - 1)));
          peak = std::max(peak, value);
          sums += value * dvec2(simpson[x] * simpson[y], trapezoid[x] * trapezoid[y]);
        }
      }
      sums *= samples_ * cell.side * cell.side;
      const bool rough = std::abs(sums.x - sums.y) > 0.03 ||
                         std::ranges::any_of(pilot, [&](const dvec2& point) { return density_(point) > 1.5 * peak; });
      if (!rough || cell.side < smallest_side) return sums.x;
    }
    const auto shares = cell.share_out(pilot);
    double sum = 0;
    for (int i = 0; i < 4; ++i) sum += expected_in(cell.quarter(i), shares[i], largest_side);
    return sum;
  }

  const Density& density_;
  double samples_;
  std::size_t crowd_;
  std::vector<Bin> bins_;
};

testing::AssertionResult judge(const std::vector<Bins::Bin>& bins, double samples) {
  constexpr double fewest = 5;
  Bins::Bin pool;
  Bins::Bin total;
  double chi_square = 0;
  int freedom = 1;
  for (const Bins::Bin& bin : bins) {
    total.expected += bin.expected;
    total.observed += bin.observed;
    if (bin.expected < fewest) {
      pool.expected += bin.expected;
      pool.observed += bin.observed;
    } else {
      chi_square += std::pow(bin.observed - bin.expected, 2) / bin.expected;
      ++freedom;
    }
  }
  chi_square += std::pow(pool.observed - pool.expected, 2) / std::max(pool.expected, fewest);
  const bool right_shape = statistics::chi_square_tail(chi_square, freedom) > statistics::verdict_significance / 2;

  // A density that is too large all over shows first in the number of samples kept. The constant is for the quadrature.
  const double variance = total.observed * (1 - total.observed / samples) + 2500;
  const double z = std::abs(total.observed - total.expected) / std::sqrt(variance);
  const bool right_sum = 2 * statistics::normal_tail(z) > statistics::verdict_significance / 2;
  return testing::AssertionResult(right_shape && right_sum)
         << fmt::format("chi-square {:.0f} in {} bins; the density sums to {:.5f}, and {:.5f} of the samples were kept",
                        chi_square, freedom, total.expected / samples, total.observed / samples);
}

}  // namespace

testing::AssertionResult follows_on_square(const Draw<dvec2>& draw, const Density& density) {
  statistics::count_verdict();
  const auto samples = static_cast<int>(1e6 * statistics::effort());
  Random random(1);
  std::vector<dvec2> pilot;
  for (int i = 0; i < samples / 50; ++i) {
    if (const std::optional<dvec2> point = draw(random)) pilot.push_back(*point);
  }
  Bins bins(density, samples, pilot);
  for (int i = 0; i < samples; ++i) {
    const std::optional<dvec2> point = draw(random);
    if (!point) continue;
    if (clamp(*point, 0.0, 1.0) != *point) return testing::AssertionFailure() << "sample " << i << " is out of range";
    bins.count(*point);
  }
  return judge(bins.all(), samples);
}

testing::AssertionResult follows_on_sphere(const Draw<glm::vec3>& draw,
                                           const std::function<double(const glm::vec3&)>& density) {
  using reference::pi;
  // Height and longitude keep areas. Their pole points where no test puts a lobe.
  const glm::dmat3 frame = reference::frame_about(normalize(dvec3(0.37, -0.91, 0.13)));
  return follows_on_square(
      [&](Random& random) -> std::optional<dvec2> {
        const std::optional<glm::vec3> direction = draw(random);
        if (!direction) return std::nullopt;
        if (!(std::abs(length(*direction) - 1) < 1e-4F)) return dvec2(-1);
        const dvec3 local = normalize(dvec3(*direction)) * frame;
        return dvec2(std::atan2(local.y, local.x) / pi, local.z) / 2.0 + 0.5;
      },
      [&](const dvec2& point) {
        const double z = 2 * point.y - 1;
        const double longitude = (2 * point.x - 1) * pi;
        const dvec3 local(std::sqrt(1 - z * z) * dvec2(std::cos(longitude), std::sin(longitude)), z);
        return 4 * pi * density(frame * local);
      });
}

}  // namespace cutrace::sampling
