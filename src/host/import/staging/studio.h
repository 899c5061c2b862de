#pragma once

#include "cutrace/scene.h"

namespace cutrace {

inline constexpr double studio_floor_albedo = 0.5;

/// Broad, soft lights around a camera on the +Z side, with +Y up. At and below the horizon it is exactly as bright as
/// it makes a floor of `studio_floor_albedo`, so that the floor has no edge to be seen.
ImageSky studio_sky();

}  // namespace cutrace
