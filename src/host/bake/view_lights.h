// Joins the lights of single views to a baked scene's own. Each view gets a root for the light tree, with its sky and
// its lamps. The scene's lights hang below all these roots, so they are neither rebuilt nor copied for each view.
#pragma once

#include <span>
#include <vector>

#include "cutrace/lighting.h"
#include "host/bake/baked_scene.h"

namespace cutrace {

/// The arrays that all the views share.
struct LightArrays {
  std::vector<device::Light> lights;
  std::vector<device::LightNode> nodes;
  std::vector<std::uint32_t> shadowless;
};

/// Throws Error if a lighting has too many lamps, or a number that no lamp can have.
void check_lighting(const ViewLighting& lighting);

/// Adds the views' lights to the scene's `arrays`, and returns a record for each view. Its spans have offsets into
/// those arrays, counted in items, and its sky has offsets into the sky's own buffer. The first view's root is node 0.
std::vector<device::Lighting> add_view_lights(const BufferHeader& scene, std::span<const ViewLighting> views,
                                              LightArrays& arrays);

}  // namespace cutrace
