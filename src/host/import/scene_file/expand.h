#pragma once

#include "cutrace/scene.h"
#include "host/import/scene_file/assets.h"
#include "host/import/scene_file/draft.h"
#include "host/import/scene_file/materials.h"

namespace cutrace::scene_file {

/// Makes a draft the objects of a scene that has none yet. Its own objects keep their indices; the parts of its
/// models and the copies of its scatters follow them. The assets are loaded. Throws Error.
void expand(Draft draft, const Assets& assets, MaterialReader& materials, Scene& scene);

}  // namespace cutrace::scene_file
