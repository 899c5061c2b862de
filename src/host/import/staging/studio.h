#pragma once

#include <string>

#include "cutrace/load.h"
#include "host/scene/pose.h"

namespace cutrace {

inline constexpr Studio default_studio = Studio::white;

double floor_albedo(Studio studio);

/// Broad, soft lights around a camera on the +Z side, with +Y up. At and below the horizon it is exactly as bright as
/// it makes the studio's floor, so that the floor has no edge to be seen.
ImageSky studio_sky(Studio studio = Studio::grey);

/// Holds the irradiance that the scene's lights give the model to a limit, with a warning if that dims them.
/// Exporters disagree by a factor of 683 on a light's unit, and the brighter reading would burn the picture white.
/// Returns the factor by which they were multiplied.
double dim_glaring_lights(const Bounds& bounds, const std::string& files, Scene& scene);

}  // namespace cutrace
