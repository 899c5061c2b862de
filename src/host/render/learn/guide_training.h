#pragma once

#include "host/render/learn/pilot.h"

namespace cutrace {

/// Learns a guide in rounds, each of which is guided by what the earlier ones found. `summary` is that of plain paths,
/// and becomes that of the guided ones. The guide is empty if it does not pay. The pilot's scene is left with it.
LearnedGuide train_guide(Pilot& pilot, PilotSummary& summary);

}  // namespace cutrace
