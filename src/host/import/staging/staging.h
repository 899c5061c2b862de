#pragma once

#include <vector>

#include "cutrace/load.h"
#include "host/import/model.h"

namespace cutrace {

/// What a scene file needs to repeat a staging, beyond what the staged scene shows.
struct StagingRecord {
  std::vector<Model> models;  ///< One for each file.
  double light_scale = 1;     ///< The factor by which the models' own lights were dimmed.
};

/// Does the work of `load_models`. The floor, if there is one, is the scene's last object.
Scene stage_models(const std::vector<std::filesystem::path>& files, const Staging& staging, StagingRecord& record);

}  // namespace cutrace
