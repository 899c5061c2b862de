#pragma once

#include "cutrace/scene.h"
#include "host/import/model.h"

namespace cutrace {

/// Moves what `import_model` stored in `part` into the scene, and renumbers the model's handles. Models can thus be
/// read in parallel, each into a part of its own.
void merge_model(Scene part, Model& model, Scene& scene);

}  // namespace cutrace
