// In a room nearly all samples of the sky end on a wall. So a few paths are sent ahead to find where rays get out, and
// those places are then sampled like lamps. A window that is missed or misplaced costs noise, never correctness: the
// materials' own samples still reach all of the sky.
#pragma once

#include <vector>

#include "cutrace/records/scene_view.h"

namespace cutrace {

/// A rectangle on the box around the room, with u x v inward. No two overlap.
struct Portal {
  glm::vec3 corner;
  glm::vec3 u;
  glm::vec3 v;
  float radiance;  ///< The mean of the sky seen through it.
};

struct Enclosure {
  float openness = 1;  ///< The share of scattered rays that reach the sky.
  std::vector<Portal> portals;
  std::uint64_t rays = 0;
};

/// The same for every seed, size and count of samples. In the open it takes a few hundred rays.
Enclosure find_enclosure(const SceneView& scene, BvhLayout format);

}  // namespace cutrace
