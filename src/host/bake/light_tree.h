#pragma once

#include <span>
#include <vector>

#include "cutrace/records/lighting.h"
#include "host/accel/aabb.h"

namespace cutrace {

/// What LightNode holds of one light, or of several.
struct Cluster {
  Aabb box;  ///< Empty for lights that are infinitely far.
  glm::vec3 center{0};
  float radius = 0;
  float variance = 0;
  float power = 0;  ///< Intensity at its brightest; irradiance for a far light.
  glm::vec3 axis{0};
  float cone_offset = 1;
  bool two_sided = false;
};

/// Far light from all directions. A surface's guess at its cosine is then a quarter.
inline Cluster all_around(float irradiance) { return {.radius = 1, .variance = 1, .power = 4 * irradiance}; }

/// There is a cluster for each light, and the far ones are first. Also seats the lights.
std::vector<device::LightNode> build_light_tree(std::span<const Cluster> clusters, std::span<device::Light> lights);

}  // namespace cutrace
