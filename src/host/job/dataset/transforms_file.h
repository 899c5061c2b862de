// transforms.json, as NeRF's synthetic scenes, nerfstudio and TRELLIS have it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "host/job/dataset/dataset_job.h"
#include "host/job/dataset/normalise.h"

namespace cutrace {

std::string transforms_json(const DatasetJob& job, const Normalisation& fit, const std::vector<Viewpoint>& viewpoints);

/// Whether a transforms.json records another normalisation. One that cannot be read records none.
bool has_other_fit(const std::filesystem::path& file, const Normalisation& fit);

struct CameraFile {
  std::vector<Viewpoint> viewpoints;
  std::optional<glm::ivec2> size;
};

/// Throws Error, also for a camera that the renderer does not have: one that is off centre, stretched or distorted.
CameraFile read_cameras(const std::filesystem::path& file);

}  // namespace cutrace
