#pragma once

#include <filesystem>
#include <string>

#include "host/import/staging/staging.h"
#include "host/job/inputs.h"

namespace cutrace {

/// The text of a scene file in `folder` that shows what `load_inputs` has made of models.
std::string staged_file_text(const Inputs& inputs, const Scene& scene, const StagingRecord& record,
                             const std::filesystem::path& folder);

}  // namespace cutrace
