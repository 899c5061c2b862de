// A data set's models are read and baked in worker processes. These are the messages to and from them.
#pragma once

#include <string>
#include <vector>

#include "host/bake/bake.h"
#include "host/job/dataset/dataset_job.h"
#include "host/job/dataset/model_sources.h"
#include "host/job/dataset/normalise.h"
#include "host/render/tile_culling.h"
#include "host/system/reflection.h"
#include "host/system/worker.h"

namespace cutrace {

inline constexpr std::string_view dataset_service = "dataset";

/// The parts of a message. A request has only the first. A reply's scene is its buffer or, if the model
/// moves, its values.
enum LoaderPart : std::uint8_t { fields_part, scene_part, ply_part };

CUTRACE_MEMBERS(ModelSetup, up, up_by_format, root, mesh, fbx_axes, variant, two_sided, pose, clip, file_lights)
CUTRACE_MEMBERS(ViewPlan, count, layout, elevation, distance, fov, random_turn, ortho_height, given, time, animate)

CUTRACE_MEMBERS(ModelSources, files, missing, own_content, content, stamp)

struct LoadRequest {
  std::string file;
  ModelSetup setup;
  ViewPlan views;
  bool dim_lights = false;
  BakeOptions bake;
  int threads = 1;
};
CUTRACE_MEMBERS(LoadRequest, file, setup, views, dim_lights, bake, threads)

struct LoadReply {
  Normalisation fit;
  ModelFigures figures;
  bool moves = false;  ///< Whether the views show several poses.
  CullingBoxes boxes;
  std::vector<std::string> repairs;
  std::vector<std::string> warnings;
  ModelSources sources;
  double load_seconds = 0;
  double build_seconds = 0;
};
CUTRACE_MEMBERS(LoadReply, fit, figures, moves, boxes, repairs, warnings, sources, load_seconds, build_seconds)

struct LoadedModel {
  LoadReply reply;
  Message message;

  [[nodiscard]] std::string_view ply() const { return message.text(ply_part); }
  [[nodiscard]] BakedScene baked() const { return BakedScene(message.part(scene_part)); }
};

}  // namespace cutrace
