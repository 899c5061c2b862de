// Finds the closed shapes whose insides a path must keep track of.
#pragma once

#include "host/bake/materials.h"

namespace cutrace {

/// Writes the sizes of the scene's volumes, if it has any. Returns a box, in the devices' space, that holds those with
/// a medium at all times. `matrices` are the objects' at time 0.
Bounds bake_volumes(const Scene& scene, const Plan& plan, const std::vector<glm::dmat4>& matrices,
                    const MaterialBaker& materials, SceneBuffer& buffer, SceneView& view);

/// Whether a light under this root of the light tree may be within the box.
bool may_hold_light(const Bounds& box, const device::LightNode& root);

}  // namespace cutrace
