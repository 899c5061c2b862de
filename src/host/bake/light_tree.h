#pragma once

#include <span>
#include <vector>

#include "cutrace/records/lighting.h"
#include "host/accel/aabb.h"

namespace cutrace {

/// The bounds and the power of one light, or of several.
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

/// A cluster's power is held to this, so that sums of powers stay finite.
inline constexpr float max_light_power = 1e25F;

/// The cluster of a far light that comes from all directions. A surface's estimate of its cosine is then a quarter.
inline Cluster all_around(float irradiance) { return {.radius = 1, .variance = 1, .power = 4 * irradiance}; }

/// A child of a node of the light tree.
struct LightTreeChild {
  Cluster cluster;
  std::uint32_t link;  ///< A light, or a node plus LightNode::inner_bit.
};

/// Returns a cluster that holds the children, and sends light wherever any of them does.
Cluster merge_clusters(std::span<const LightTreeChild> children);

device::LightNode make_light_node(std::span<const LightTreeChild> children);
void set_child(device::LightNode& node, std::uint32_t slot, const LightTreeChild& child);
/// The inverse of `set_child`, but with a box around the cluster's sphere.
LightTreeChild get_child(const device::LightNode& node, std::uint32_t slot);

/// Makes the children those of node `index`, and sets their parent slots.
void set_children(std::uint32_t index, std::span<const LightTreeChild> children, std::span<device::LightNode> nodes,
                  std::span<device::Light> lights);

/// There is a cluster for each light, and the infinitely far ones are first. It also sets each light's `parent_slot`.
/// With `spare_slot`, the root is left with room for one more child.
std::vector<device::LightNode> build_light_tree(std::span<const Cluster> clusters, std::span<device::Light> lights,
                                                bool spare_slot);

}  // namespace cutrace
