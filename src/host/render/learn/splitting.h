// Splitting at the camera: noisy tiles get more samples than the render asks for, and quiet ones fewer.
#pragma once

#include "host/render/learn/pilot.h"

namespace cutrace {

/// The factor for the samples of each tile of a film with one view. Their mean is about 1. There are none if the noise
/// is too even to gain from them.
std::vector<float> choose_tile_rates(const FilmLayout& layout, const Raster<PilotPixel>& picture);

}  // namespace cutrace
