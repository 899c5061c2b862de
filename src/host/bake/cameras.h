#pragma once

#include "host/bake/bake.h"
#include "host/bake/plan.h"
#include "host/bake/shutter.h"

namespace cutrace {

void bake_cameras(const Scene& scene, const Plan& plan, std::span<const View> views, const Shutter& shutter,
                  SceneBuffer& buffer, SceneView& view);

}  // namespace cutrace
