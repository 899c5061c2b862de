// Most of a data set's pixels are empty. A tile from which no ray can reach the model is known to be, and is not
// traced.
#pragma once

#include "cutrace/context.h"
#include "host/scene/pose.h"

namespace cutrace {

/// Up to a few thousand boxes that together hold all that a camera can see of a model. There are none
/// if that is not known.
using CullingBoxes = std::vector<Bounds>;

/// The boxes hold the model at each of the times. They are tight if it lies within `extent` and about fills it.
CullingBoxes culling_boxes(const Scene& scene, std::span<const double> times,
                           const Bounds& extent = {glm::dvec3(-0.5), glm::dvec3(0.5)});

/// Takes out the tiles that see none of the boxes. It is for whole, transparent pictures from cameras with no lens.
void cull_tiles(std::vector<std::uint32_t>& tiles, const CullingBoxes& boxes, std::span<const View> views,
                const TraceSettings& settings);

}  // namespace cutrace
