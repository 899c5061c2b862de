// Most of a data set's pixels are empty. A tile from which no ray can reach the model is known to be, and is not
// traced.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cutrace/records/work.h"
#include "host/job/dataset/viewpoints.h"
#include "host/scene/pose.h"

namespace cutrace {

/// Up to a few thousand boxes, with +Z up, that together hold all that a camera can see of a normalised model. Empty
/// if that is not known.
using CullingBoxes = std::vector<Bounds>;

CullingBoxes culling_boxes(const Scene& scene);

/// Those of a film's tiles that may see the model, in the order given. There is a viewpoint for each of its views.
std::vector<std::uint32_t> visible_tiles(std::vector<std::uint32_t> tiles, const CullingBoxes& boxes,
                                         std::span<const Viewpoint> viewpoints, const TraceSettings& settings);

}  // namespace cutrace
