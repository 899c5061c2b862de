// Fits the lobes of one cell of a guide to the directions from which light came.
#pragma once

#include <span>

#include "cutrace/records/learned.h"

namespace cutrace {

struct RadianceSample {
  glm::vec3 position;
  glm::vec3 direction;
  float nearness;  ///< The inverse of the distance to what the ray met.
  float diffuse_pdf;
  float weight;
};

/// The cell's `survival` is left at zero. No target comes nearer to the samples than `least_distance`.
device::GuideCell fit_lobes(std::span<const RadianceSample> samples, float least_distance);

}  // namespace cutrace
