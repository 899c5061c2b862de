#pragma once

#include <vector>

#include "cutrace/records/learned.h"

namespace cutrace {

/// A guide with its arrays in the host's memory. It has no cells if paths are not guided.
struct LearnedGuide {
  device::Guide grid_shape;  ///< Its spans are not set.
  std::vector<device::GuideCell> cells;
  std::vector<std::uint32_t> grid;
};

struct LearnedCaustics {
  std::uint32_t light_paths = 0;  ///< How many a view has for each sample of its pixels.
  std::vector<float> caster_cdf;
  float splat_scale = 0;       ///< The fixed point's steps in a radiance of 1.
  double camera_variance = 0;  ///< The relative variance that the caustics would have with no light paths.
};

}  // namespace cutrace
