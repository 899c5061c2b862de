// Finds the closed shapes whose insides a path must keep track of.
#pragma once

#include "host/bake/materials.h"

namespace cutrace {

/// Writes the sizes of the scene's volumes, if it has any. Returns a box, in the devices' space, that holds those with
/// a medium at all times. `matrices` are the objects' at time 0.
Bounds bake_volumes(const Scene& scene, const Plan& plan, const std::vector<glm::dmat4>& matrices,
                    const MaterialBaker& materials, SceneBuffer& buffer, SceneView& view);

/// Notes the children of the light tree's root that may lie within the media, which the box holds.
void find_lamps_in_media(const Bounds& box, const device::LightNode& root, device::Volumes& volumes);

}  // namespace cutrace
