// Writes transforms.json and its kin, as NeRF's synthetic scenes, nerfstudio and TRELLIS have them.
#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>

#include "host/job/dataset/dataset_job.h"
#include "host/job/dataset/normalise.h"

namespace cutrace {

std::string transforms_json(const DatasetJob& job, const Normalisation& fit, std::span<const DatasetFrame> frames);

/// The file for one of `split_names`. Its paths have no extension, which NeRF's loaders add.
std::string split_json(const DatasetJob& job, const Normalisation& fit, std::span<const DatasetFrame> frames,
                       int split);

/// World to camera, as a NumPy array of 3x4.
std::string camera_npy(const Viewpoint& viewpoint);

/// Whether a transforms.json records another normalisation. One that cannot be read records none.
bool has_other_fit(const std::filesystem::path& file, const Normalisation& fit);

// The migration makes a file from these parts too.
nlohmann::ordered_json lighting_json(const FrameLighting& lighting);
/// Each frame gets one line, since a file that is indented throughout is twice as long.
std::string transforms_text(const nlohmann::ordered_json& top, const nlohmann::ordered_json& frames);

}  // namespace cutrace
