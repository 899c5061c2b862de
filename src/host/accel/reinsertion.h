// Meister and Bittner 2018, "Parallel reinsertion for bounding volume hierarchy optimization".
#pragma once

#include "host/accel/binary_bvh.h"

namespace cutrace {

/// Moves large subtrees to where they add the least area. The result does not depend on the threads, and is at most
/// `max_height` high if the BVH was.
void reinsert_subtrees(BinaryBvh& bvh, std::uint32_t max_height);

}  // namespace cutrace
