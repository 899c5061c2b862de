// In a room, nearly all samples of the sky end on a wall. So a few paths are sent ahead to find where rays get out, and
// those portals are then sampled like lamps. A portal that is missed or misplaced costs noise, never correctness: the
// BSDFs' own samples still reach all of the sky.
#pragma once

#include "host/backend/device.h"
#include "host/bake/cameras.h"
#include "host/bake/portal_lights.h"

namespace cutrace {

/// The result is the same for every seed, size and count of samples. Adds the rays that it took to `rays`: a few
/// hundred in the open, and some 25,000 in a room.
Enclosure probe_enclosure(Device& device, const SceneView& scene, const BakedCameras& cameras, std::uint64_t& rays);

}  // namespace cutrace
