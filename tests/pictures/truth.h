// What a picture should show: by the reference renderer, or by a formula.
#pragma once

#include "pictures/estimate.h"
#include "reference/renderer.h"

namespace cutrace::pictures {

Estimate by_reference(const Scene& scene, const reference::Shot& shot, double resolution, const Weights& weights = {});

/// The radiance at a place in the picture, from (-1, -1) at the bottom left to (1, 1). It is averaged over `spare`,
/// which covers the unit square.
using Formula = std::function<glm::dvec3(const glm::dvec2& place, const glm::dvec2& spare)>;

/// Integrates the formula over each pixel.
Estimate by_quadrature(const FilmSettings& film, const Formula& formula, double resolution = 0.003);

}  // namespace cutrace::pictures
