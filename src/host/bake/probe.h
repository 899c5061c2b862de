#pragma once

#include "cutrace/records/scene_view.h"
#include "device/geometry/ray.h"

namespace cutrace {

/// One ray's nearest hit in a baked scene of either format. It is simple and slow: for the few rays that baking needs.
device::Hit probe(const SceneView& scene, BvhLayout format, const device::Ray& ray);

}  // namespace cutrace
