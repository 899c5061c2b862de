#pragma once

#include "cutrace/scene.h"

namespace cutrace {

/// Throws an Error if an object or the camera could, at any time, lie so far out that floats would overflow.
/// The scene's handles are valid.
void check_extent(const Scene& scene);

}  // namespace cutrace
