#pragma once

#include <cstdint>

#include "cutrace/scene.h"

namespace cutrace {

/// A hash of the scene's values, but for its film and its names. Checkpoints store it, so it must not change from one
/// release to the next: a new member may count only where it differs from its default.
std::uint64_t scene_fingerprint(const Scene& scene, double time);

}  // namespace cutrace
