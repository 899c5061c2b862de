// What a user asks of a data set, and what comes of it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cutrace/render.h"
#include "cutrace/save.h"
#include "host/job/dataset/model_list.h"
#include "host/job/dataset/viewpoints.h"
#include "host/job/inputs.h"

namespace cutrace {

/// The version of every file that a data set stores. A model of another version is rendered again.
inline constexpr int dataset_format = 1;

/// The axes of an FBX file that are heeded. Release 0.1.0 stood a model up, but did not turn its front.
enum class FbxAxes : std::uint8_t { both, up };

/// The pose of an animated model: that of its clip, or that which its file stores, as release 0.1.0 showed.
enum class ModelPose : std::uint8_t { clip, rest };

/// How a model is turned into a scene.
struct ModelSetup {
  std::optional<UpAxis> up;
  std::optional<EnvironmentChoice> environment;  ///< In place of the studio.
  std::filesystem::path root;                    ///< What a model may read. If empty, the importer's default.
  bool mesh = false;                             ///< Whether mesh.ply is wanted.
  FbxAxes fbx_axes = FbxAxes::both;
  std::optional<std::string> variant;  ///< A model that has no variants is shown as it is.
  bool two_sided = false;
  ModelPose pose = ModelPose::clip;
};

/// The limits on reading and baking one model.
struct LoadLimits {
  double seconds = 300;
  double gigabytes = 16;
};

struct DatasetJob {
  std::filesystem::path folder;
  FilmSettings film{.width = 512, .height = 512};
  RenderOptions render;  ///< Its `progress` is told how far one model is, from several threads at once.
  SaveOptions save;
  std::string ending = ".png";
  ViewPlan views;
  ModelSetup setup;
  LoadLimits limits;
  bool replace = false;               ///< Whether a model that is finished with other settings may be rendered again.
  std::vector<std::uint64_t> listed;  ///< The place() of each model of all shards, sorted.

  [[nodiscard]] bool lists(std::uint64_t place) const;
  [[nodiscard]] double aspect() const { return 1.0 * film.width / film.height; }
  [[nodiscard]] std::string view_name(int view) const;
};

std::string view_file_name(int view, std::string_view ending);

enum class ModelStatus : std::uint8_t {
  rendered,
  replaced,  ///< Rendered over views that were made with other settings or from other files, or were damaged.
  kept,      ///< An earlier run had finished it.
  failed,
  downed_device
};

struct ModelOutcome {
  ModelEntry model;
  ModelStatus status = ModelStatus::failed;
  std::string name;  ///< Its folder; empty if it got none.
  std::string message;
  std::vector<std::string> repairs;
  std::vector<std::string> warnings;
  double seconds = 0;
};

/// Where models come from, and where their outcomes go. Several threads may call either at once.
struct ModelQueue {
  std::function<std::optional<ModelEntry>()> next;
  std::function<void(const ModelOutcome&)> done;
};

/// Seconds are summed over the threads, processes and devices that work at once.
struct DatasetStats {
  double load_seconds = 0;
  double build_seconds = 0;
  double sample_seconds = 0;
  double write_seconds = 0;
  double gpu_seconds = 0;
  double samples = 0;  ///< The mean samples of a pixel, summed over the views.
  std::uint64_t views = 0;
  std::uint64_t rays = 0;
  int devices = 0;

  void add(const DatasetStats& more);
};

}  // namespace cutrace
