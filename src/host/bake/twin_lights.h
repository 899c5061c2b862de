#pragma once

#include <span>
#include <vector>

#include "cutrace/records/scene_view.h"

namespace cutrace {

/// What hides a light: nothing, a light with the very same corners, or any other.
enum class Twin : std::uint8_t { none, exact, overlapping };

/// A shadow ray stops short of both of two lights that overlap in one plane, such as the faces of a flat box, but only
/// one can be seen. Marks those that another outranks, and that must not be sampled. Rays still find what shows of
/// them. Labels may be listed too, as lights of no colour. All are in world space, and the scene must have its
/// materials and instances.
std::vector<Twin> hidden_twins(const SceneView& scene, std::span<const device::Light> lights);

}  // namespace cutrace
