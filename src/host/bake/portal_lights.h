// Adds portals to a baked scene's lights. They depend on the cameras, so the bake only leaves room for them: at the end
// of the lights, at the end of the light tree's nodes, and in its root. New cameras thus never rebuild the tree.
#pragma once

#include <vector>

#include "host/bake/baked_scene.h"

namespace cutrace {

inline constexpr std::size_t max_portals = 6;

/// A rectangle through which the sky is sampled, with u x v pointing into the room. No two overlap.
struct Portal {
  glm::vec3 corner;
  glm::vec3 u;
  glm::vec3 v;
  float radiance;  ///< The mean of the sky that is seen through it.
};

/// How far the cameras are shut off from the sky.
struct Enclosure {
  float openness = 1;  ///< The fraction of scattered rays that reach the sky.
  std::vector<Portal> portals;
};

/// Portals need a sky that gives light, and a BVH, without which the probe would be too slow.
inline bool may_have_portals(const SceneView& scene) {
  const device::Sky& sky = scene.lighting.sky;
  return scene.accel.type == Accel::wide && (sky.base != glm::vec3(0) || sky.scale != glm::vec3(0));
}

/// The lights to which portals may be added.
struct PortalBase {
  device::Lighting lighting;
  device::LightNode root{};
  float sun_fraction = 0;  ///< As in SkyPower.
};

struct PortalLights {
  device::Lighting lighting;  ///< Its counts include what is added.
  device::LightNode root;
  std::vector<device::Light> lights;     ///< They follow the baked ones.
  std::vector<device::LightNode> nodes;  ///< One follows the baked ones if the root has no room for each portal.
};

PortalLights make_portal_lights(const PortalBase& base, const Enclosure& enclosure);

}  // namespace cutrace
