#pragma once

#include "host/render/learn/pilot.h"

namespace cutrace {

/// Whether the scene may have caustics that only light paths can find: those of a light with no size.
bool has_point_caustics(const SceneView& scene);

/// Chooses how many light paths pay, perhaps none, and where they start. `camera` is the summary of the camera's paths.
LearnedCaustics train_caustics(Pilot& pilot, const PilotSummary& camera);

}  // namespace cutrace
