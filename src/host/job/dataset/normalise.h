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
  UpAxis up = UpAxis::y;  ///< The axis that was turned to +Z.
};

struct NormalisedModel {
  Normalisation fit;
  double duration = 0;        ///< Of the model's clip.
  std::vector<double> times;  ///< Those of its poses, each once. With only one, its meshes no longer deform.
};

/// Reads a model into a scene that has no objects yet, with +Y up. Its poses at the times of the views are together
/// centred, and have a longest side of 1. With `dim_lights`, lamps of its own that would glare are dimmed. With
/// `keep_motion`, its meshes deform even if the views have only one time.
NormalisedModel import_normalised(const std::filesystem::path& file, const ModelSetup& setup, const ViewPlan& views,
                                  bool dim_lights, Scene& scene, bool keep_motion = false);

/// Counts the scene's triangles and materials.
ModelFigures count_figures(const Scene& scene);

}  // namespace cutrace
