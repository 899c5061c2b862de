#pragma once

#include "host/bake/materials.h"

namespace cutrace {

/// Lists the objects that may cast caustics, with the areas of their primitives at rest. There are none if a surface
/// is one-sided, since a light path would not meet it as the camera's path does.
void bake_casters(const Scene& scene, const Plan& plan, const std::vector<glm::dmat4>& matrices,
                  const MaterialBaker& materials, SceneBuffer& buffer, SceneView& view);

}  // namespace cutrace
