#pragma once

#include <string>

#include "cutrace/scene.h"
#include "host/scene/pose.h"

namespace cutrace {

inline constexpr double studio_floor_albedo = 0.38;

/// Broad, soft lights around a camera on the +Z side, with +Y up. At and below the horizon it is exactly as bright as
/// it makes a floor of `studio_floor_albedo`, so that the floor has no edge to be seen.
ImageSky studio_sky();

/// Holds the irradiance that the scene's lights give the model to a limit, with a warning if that dims them.
/// Exporters disagree by a factor of 683 on a light's unit, and the brighter reading would burn the picture white.
/// Returns the factor by which they were multiplied.
double dim_glaring_lights(const Bounds& bounds, const std::string& files, Scene& scene);

}  // namespace cutrace
