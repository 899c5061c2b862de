#pragma once

#include "cutrace/records/lighting.h"
#include "cutrace/scene.h"
#include "host/accel/scene_buffer.h"

namespace cutrace {

/// Of the part of a sky image that sampling seeks.
struct SkyPower {
  float mean_radiance = 0;
  float contrast = 0;      ///< The mean square over the squared mean, of the whole sky.
  float sun_fraction = 0;  ///< In directions above `sun_pdf_threshold`.
};

/// Writes a sky image, and the running sums by which it is sampled.
SkyPower bake_sky_image(const Image& image, SceneBuffer& buffer, device::Sky& sky);

/// Sets all but the image.
void pose_sky(const Environment& environment, double time, device::Sky& sky);

}  // namespace cutrace
