#pragma once

#include "host/render/drawing_changes.h"

namespace cutrace {

/// Whether the ranking of coplanar surfaces changes the picture from that of 0.1.0, where the nearest hit won, and of
/// equally near ones a lamp or else the first. It traces paths from the cameras under both rules, so surfaces that only
/// touch, that look alike, or that no light passes between do not count.
bool ranking_shows(const ResumedRender& render);

}  // namespace cutrace
