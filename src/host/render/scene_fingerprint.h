#pragma once

#include <functional>

#include "cutrace/scene.h"
#include "host/system/fingerprint.h"

namespace cutrace {

/// Each function adds one animated value to a hash, as it is while a frame's shutter is open.
using AnimatedValues = std::vector<std::function<void(Fingerprint&, double open, double close)>>;

/// A hash of the scene's values, but for its film, its names and its ids. Checkpoints store it, so it must not change
/// from one release to the next: a new member may count only where it differs from its default.
/// With `set_aside`, the animated values go there instead, and the animation's duration does not count.
std::uint64_t scene_fingerprint(const Scene& scene, double time, AnimatedValues* set_aside = nullptr);

}  // namespace cutrace
