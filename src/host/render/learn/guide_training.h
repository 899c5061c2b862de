#pragma once

#include "host/render/learn/pilot.h"

namespace cutrace {

/// Whether so much of the noise is in indirect light that a guide gains more than it costs.
bool needs_guide(const Pilot& pilot, const PilotSummary& plain);

/// Learns a guide in rounds that double from `first_paths`, each of which is guided by what the earlier ones found, and
/// leaves the pilot's scene with it. `summary` becomes that of the last round. The guide is empty if the first round
/// does not need one, unless the scene is known to have `rare_light`.
LearnedGuide train_guide(Pilot& pilot, std::size_t first_paths, bool rare_light, PilotSummary& summary);

}  // namespace cutrace
