// Other ranks' devices, as devices of rank 0. The scheduler then hands them tiles, and the frame loop frames, as they
// come free. So checkpoints, time limits and videos need to know nothing of MPI.
#pragma once

#include <string>

#include "host/mpi/world.h"
#include "host/render/devices.h"

namespace cutrace {

/// On rank 0: its own devices, and then those of each other rank.
Devices borrow_devices(World& world, const std::string& choice);

/// On another rank: works for rank 0 until that has closed the devices.
void lend_devices(World& world, const Devices& devices);

}  // namespace cutrace
