#pragma once

#include "cutrace/records/lighting.h"
#include "cutrace/scene.h"
#include "host/accel/block.h"

namespace cutrace {

/// Writes a sky image, and the running sums by which it is sampled. Returns the mean radiance over all
/// directions, of the part that sampling seeks.
float bake_sky_image(const Image& image, Block& block, device::Sky& sky);

/// Sets all but the image.
void pose_sky(const Environment& environment, double time, device::Sky& sky);

}  // namespace cutrace
