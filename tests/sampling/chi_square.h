// Pearson's test of whether a sampler has the density that it claims.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <optional>

#include "reference/random.h"

namespace cutrace::sampling {

using reference::Random;

/// Gives nothing for a sample that is lost. The density then integrates to less than 1.
template <class Point>
using Draw = std::function<std::optional<Point>(Random&)>;

/// Draws a million points in the unit square.
testing::AssertionResult follows_on_square(const Draw<glm::dvec2>& draw,
                                           const std::function<double(const glm::dvec2&)>& density);

/// The same for unit directions, with a density by solid angle.
testing::AssertionResult follows_on_sphere(const Draw<glm::vec3>& draw,
                                           const std::function<double(const glm::vec3&)>& density);

/// A float from 0 to just under 1.
inline float uniform(Random& random) { return static_cast<float>(std::floor(random.uniform() * 0x1p24) * 0x1p-24); }
inline glm::vec2 uniform_pair(Random& random) { return {uniform(random), uniform(random)}; }

}  // namespace cutrace::sampling
