#pragma once

#include "cutrace/records/lighting.h"
#include "cutrace/scene.h"
#include "host/accel/scene_buffer.h"

namespace cutrace {

/// What decides how often a sky image should be sampled.
struct SkyPower {
  float mean_radiance = 0;
  float contrast = 0;      ///< The mean square of the whole sky's radiance over its squared mean.
  float sun_fraction = 0;  ///< The fraction of samples whose pdf is above `sun_pdf_threshold`.
};

/// An environment in a buffer of its own, apart from any scene's.
struct BakedSky {
  SceneBuffer buffer;
  device::Sky offsets;
  SkyPower power;
};

/// Writes a sky image and the CDFs by which it is sampled.
SkyPower bake_sky_image(const Image& image, SceneBuffer& buffer, device::Sky& sky);

/// Sets the sky's values at a time, apart from its image.
void pose_sky(const Environment& environment, double time, device::Sky& sky);

}  // namespace cutrace
