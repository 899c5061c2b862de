#include "pictures/estimate.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "statistics/significance.h"

namespace cutrace::pictures {
namespace {

constexpr int replicate_count = 64;

/// Floats and the polynomials for sines are exact to far less than this share of a value, and no noise hides that.
constexpr double rounding = 1e-4;

/// The means of the square cells of a picture, in rows, with the variance of each.
struct Cells {
  int across = 0;
  std::vector<glm::dvec4> means;
  std::vector<glm::dvec4> variances;
};

glm::dvec4 average(const std::vector<glm::dvec4>& values) {
  return std::accumulate(values.begin(), values.end(), glm::dvec4(0)) / static_cast<double>(values.size());
}

Cells cells_of(const Estimate& estimate, int side) {
  const Picture& first = estimate.replicates.front();
  Cells cells{.across = (first.width + side - 1) / side};
  for (int top = 0; top < first.height; top += side) {
    for (int left = 0; left < first.width; left += side) {
      const glm::ivec2 size = glm::min(glm::ivec2(first.width - left, first.height - top), side);
      std::vector<glm::dvec4> values;
      for (const Picture& picture : estimate.replicates) {
        glm::dvec4 sum(0);
        for (int y = top; y < top + size.y; ++y) {
          for (int x = left; x < left + size.x; ++x) sum += picture.pixels[y * picture.width + x];
        }
        values.push_back(sum / static_cast<double>(size.x * size.y));
      }
      const glm::dvec4 mean = average(values);
      for (glm::dvec4& value : values) value = (value - mean) * (value - mean);
      cells.means.push_back(mean);
      cells.variances.push_back(average(values) / (replicate_count - 1.0));
    }
  }
  return cells;
}

int longer_side(const Estimate& estimate) {
  return std::max(estimate.replicates.front().width, estimate.replicates.front().height);
}

/// The standard error of the whole picture's mean colour, as a share of that colour.
double relative_noise(const Estimate& estimate) {
  const Cells whole = cells_of(estimate, longer_side(estimate));
  const double noise = glm::length(glm::sqrt(glm::dvec3(whole.variances[0])));
  return noise > 0 ? noise / glm::length(glm::dvec3(whole.means[0])) : 0;
}

testing::AssertionResult cells_agree(const Estimate& actual, const Estimate& expected, int side, double significance) {
  const Cells a = cells_of(actual, side);
  const Cells b = cells_of(expected, side);
  // A cell that missed a rare bright path looks quieter than it is, so none counts as quieter than the average one.
  const glm::dvec4 least_variance = average(a.variances) + average(b.variances);
  const glm::dvec4 brightness = glm::abs(average(b.means));
  const double threshold = significance / static_cast<double>(4 * a.means.size());
  int failures = 0;
  std::string report;
  for (int cell = 0; cell < std::ssize(a.means); ++cell) {
    const glm::dvec4 noise = glm::sqrt(glm::max(a.variances[cell] + b.variances[cell], least_variance));
    const glm::dvec4 excess =
        glm::abs(a.means[cell] - b.means[cell]) - rounding * glm::max(glm::abs(b.means[cell]), brightness);
    for (int channel = 0; channel < 4; ++channel) {
      const double t = excess[channel] / noise[channel];
      if (excess[channel] <= 0 || statistics::student_tails(t, replicate_count - 1) > threshold) continue;
      if (++failures > 6) continue;
      report += fmt::format("\n  at ({}, {}), {} is {:.6g}, not {:.6g}: {:.1f} standard errors", cell % a.across * side,
                            cell / a.across * side, "RGBA"[channel], a.means[cell][channel], b.means[cell][channel], t);
    }
  }
  if (failures == 0) return testing::AssertionSuccess();
  return testing::AssertionFailure() << fmt::format("{} means of {}x{} pixels differ:{}", failures, side, side, report);
}

}  // namespace

Picture Estimate::mean() const {
  return {replicates.front().width, replicates.front().height, cells_of(*this, 1).means};
}

Estimate measure(const Source& source, double resolution, const Weights& weights) {
  // `agree` fails a whole picture at about 5.8 standard errors of the difference. This leaves 7.
  const double wanted_noise = resolution / 10 / std::sqrt(statistics::effort());
  constexpr std::uint32_t most_samples = 1U << 10U;
  Estimate estimate{std::vector<Picture>(replicate_count)};
  SampleRange next{0, static_cast<std::uint32_t>(std::ceil(2 * statistics::effort()))};
  while (true) {
    const std::uint32_t total = next.first + next.count;
    for (int replicate = 0; replicate < replicate_count; ++replicate) {
      Picture picture = source(replicate, next);
      const std::vector<glm::dvec4>& before = estimate.replicates[replicate].pixels;
      for (std::size_t i = 0; i < picture.pixels.size(); ++i) {
        if (!weights.empty()) picture.pixels[i] *= glm::dvec4(glm::dvec3(weights[i]), 1);
        if (next.first > 0) picture.pixels[i] += before[i] * static_cast<double>(next.first);
        picture.pixels[i] /= static_cast<double>(total);
      }
      estimate.replicates[replicate] = std::move(picture);
    }
    const double excess = relative_noise(estimate) / wanted_noise;
    // A NaN ends it too, for `agree` to report.
    if (!(excess > 1)) return estimate;
    if (total >= most_samples) {
      ADD_FAILURE() << "Still " << excess << " times too noisy to judge";
      return estimate;
    }
    next = {total, static_cast<std::uint32_t>(std::ceil(total * std::clamp(excess * excess - 1, 0.2, 1.0)))};
  }
}

testing::AssertionResult agree(const Estimate& actual, const Estimate& expected) {
  statistics::count_verdict();
  const std::array sides{longer_side(expected), 4, 1};
  for (const int side : sides) {
    testing::AssertionResult result =
        cells_agree(actual, expected, side, statistics::verdict_significance / sides.size());
    if (!result) return result;
  }
  return testing::AssertionSuccess();
}

}  // namespace cutrace::pictures
