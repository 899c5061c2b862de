// Random places that do not overlap.
#pragma once

#include <cstdint>
#include <glm/glm.hpp>
#include <vector>

#include "host/import/scene_file/obstacle_search.h"
#include "host/scene/pose.h"

namespace cutrace::scene_file {

struct Packing {
  int count = 0;
  std::uint64_t seed = 0;
  Bounds region{glm::dvec3(0), glm::dvec3(0)};  ///< Holds the copies' centres or, with `rest`, their feet.
  glm::dvec2 sizes{1};                          ///< The least and the greatest scale.
  double gap = 0;                               ///< The distance that is kept free around each copy.
  bool turn = false;                            ///< Whether each copy is turned about +Y by a random angle.
  bool rest = false;  ///< Copies stand on the region, or on a sphere that touches it from below.
};

/// A copy is scaled, turned about +Y, and moved.
struct CopyPose {
  double size = 1;
  double degrees = 0;
  glm::dvec3 at{0};
};

/// Stops at the first copy for which no room is found. A smaller count gives the first of the same poses.
std::vector<CopyPose> pack(const Packing& packing, const BoundingBall& original_ball, const Surroundings& surroundings);

}  // namespace cutrace::scene_file
