// Makes a guide from the vertices of a pilot's paths.
#pragma once

#include "host/render/learn/learned.h"
#include "host/render/learn/lobe_fit.h"

namespace cutrace {

/// A vertex that led to light. Its sample's weight is that light as a share of its pixel's.
struct LitVertex {
  RadianceSample sample;
  int layer;
  glm::ivec3 voxel;  ///< `fit_guide` sets this.
};

/// A vertex whatever it led to.
struct AnyVertex {
  glm::vec3 position;
  int layer;
  float throughput;
};

/// Weights and throughputs must be multiplied by the number of vertices that each stands for. Neither list may be
/// empty, and the first is reordered.
LearnedGuide fit_guide(std::span<LitVertex> lit, std::span<const AnyVertex> any);

}  // namespace cutrace
