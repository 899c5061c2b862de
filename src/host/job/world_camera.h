#pragma once

#include "cutrace/scene.h"

namespace cutrace {

/// The scene's camera at a time, with no keys and no parent. A level camera gets +Y for its `up`, which shows the
/// same and stays right when a user moves the camera. Throws Error if the camera has no view.
Camera world_camera(const Scene& scene, double time);

}  // namespace cutrace
