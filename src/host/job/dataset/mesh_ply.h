// mesh.ply holds a model's triangles. Vertices at one position are welded, so a closed surface has no seams.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cutrace/scene.h"

namespace cutrace {

/// All of the scene's triangles at a time, with +Z up.
std::string mesh_ply(const Scene& scene, double time);

/// The same from a file of format 1, which was not welded. Returns nothing for any other bytes.
std::optional<std::string> welded_ply(std::string_view old_bytes);

}  // namespace cutrace
