#pragma once

#include <span>

#include "cutrace/scene.h"

namespace cutrace {

/// Gives smooth tangents to each of the scene's meshes that has none, if one of the objects shows it with a normal map
/// or anisotropy. They agree with MikkTSpace's (Mikkelsen 2008), against which most normal maps are baked.
void add_missing_tangents(std::span<const Object> objects, Scene& scene);

}  // namespace cutrace
