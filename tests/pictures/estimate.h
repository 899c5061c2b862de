// Noisy pictures with error bars, and the test of whether two show the same.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <vector>

#include "cutrace/image.h"
#include "cutrace/records/work.h"

namespace cutrace::pictures {

using Picture = Raster<glm::dvec4>;

/// Independent pictures of one thing. Sobol points are not independent, so only the spread of these tells the noise.
struct Estimate {
  std::vector<Picture> replicates;

  [[nodiscard]] Picture mean() const;
};

/// For each pixel of one replicate, the sum of a range of its samples.
using Source = std::function<Picture(int replicate, SampleRange samples)>;

/// A factor for each pixel's colour, or none.
using Weights = std::vector<double>;

/// Adds samples until two such estimates would differ clearly if one were brighter by the share `resolution`.
Estimate measure(const Source& source, double resolution, const Weights& weights = {});

/// Tests each channel of the whole picture's mean, of each tile's, and of each pixel. Pixels show a small shape that
/// is wrong, and means a small even bias.
testing::AssertionResult agree(const Estimate& actual, const Estimate& expected);

}  // namespace cutrace::pictures
