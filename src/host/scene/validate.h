#pragma once

#include <optional>
#include <string>

#include "cutrace/scene.h"

namespace cutrace {

/// Throws an Error that names the first handle, size or number with which the scene cannot be rendered.
/// It starts with the scene's first source, if it has one. One pass over everything but the pixels of bitmaps.
void validate(const Scene& scene);

void validate(const Environment& environment);

/// Does the same for a scene that was valid before one of its meshes changed.
void validate_changed_mesh(const Scene& scene, int mesh);

/// Why the camera has no view at one of its keys or in one of the frames, if that is so.
std::optional<std::string> camera_fault(const Camera& camera, const Animation& animation);

}  // namespace cutrace
