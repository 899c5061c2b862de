#pragma once

#include <span>
#include <vector>

#include "cutrace/records/lighting.h"

namespace cutrace {

/// A shadow ray stops short of both of two coincident lights, such as the faces of a flat box, but only one can be
/// seen. Marks those that must not be sampled: all but the first where they tie exactly, and else all, since rounding
/// decides.
std::vector<bool> hidden_twins(std::span<const device::Light> lights);

}  // namespace cutrace
