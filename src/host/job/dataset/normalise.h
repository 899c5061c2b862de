#pragma once

#include <filesystem>
#include <glm/glm.hpp>
#include <string>

#include "cutrace/scene.h"
#include "host/job/dataset/dataset_job.h"

namespace cutrace {

/// normalised = scale x turned + offset, with +Z up.
struct Normalisation {
  double scale = 1;
  glm::dvec3 offset{0};
};

/// Reads a model into a scene that has no objects yet: with +Y up, centred, and with a longest side of 1.
Normalisation import_normalised(const std::filesystem::path& file, const ModelSetup& setup, Scene& scene);

/// All of the scene's triangles, with +Z up, as a binary PLY.
std::string mesh_ply(const Scene& scene);

}  // namespace cutrace
