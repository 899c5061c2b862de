// What a user asks of a data set, and what comes of it.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cutrace/render.h"
#include "cutrace/save.h"
#include "host/job/dataset/frame_lighting.h"
#include "host/job/dataset/model_list.h"
#include "host/job/dataset/viewpoints.h"
#include "host/job/inputs.h"

namespace cutrace {

/// The version of every file that a data set stores. Those of version 1 are migrated before any other is added.
inline constexpr int dataset_format = 2;

/// The axes of an FBX file that are heeded. Release 0.1.0 stood a model up, but did not turn its front.
enum class FbxAxes : std::uint8_t { both, up };

/// The pose of an animated model: that of its clip, or that which its file stores, as release 0.1.0 showed.
enum class ModelPose : std::uint8_t { clip, rest };

inline constexpr std::array<std::string_view, 6> model_formats{"obj", "gltf", "ply", "stl", "fbx", "dae"};

/// The position in `model_formats` of an extension, with no dot and in any case. "glb" counts as "gltf".
std::optional<std::size_t> model_format(std::string_view extension);

inline constexpr std::array<std::string_view, 3> split_names{"train", "val", "test"};

/// How a model is turned into a scene.
struct ModelSetup {
  std::optional<UpAxis> up;
  std::array<std::optional<UpAxis>, model_formats.size()> up_by_format;  ///< These come before `up`.
  std::filesystem::path root;  ///< What a model may read. If empty, the importer's default.
  bool mesh = false;           ///< Whether mesh.ply is wanted.
  FbxAxes fbx_axes = FbxAxes::both;
  std::optional<std::string> variant;  ///< A model that has no variants is shown as it is.
  bool two_sided = false;
  ModelPose pose = ModelPose::clip;
  std::optional<std::string> clip;  ///< A model that has no clips is shown as it is.
  bool file_lights = false;         ///< Whether the model's own lamps are kept.

  /// The axis that is chosen for a file, if any is.
  [[nodiscard]] std::optional<UpAxis> up_of(const std::filesystem::path& file) const;
};

/// The limits on reading and baking one model.
struct LoadLimits {
  double seconds = 300;
  double gigabytes = 16;
};

/// The views of one model.
struct ModelPlan {
  ViewPlan views;
  std::vector<FrameLighting> skies;  ///< Empty, or for each view the sky that takes the place of the job's.
  std::uint64_t hash = 0;            ///< It is 0 for the job's own plan.
};

struct DatasetJob {
  std::filesystem::path folder;
  FilmSettings film{.width = 512, .height = 512};
  RenderOptions render;  ///< Its `progress` is told how far one model is, from several threads at once.
  SaveOptions save;
  std::string ending = ".png";
  ViewPlan views;
  LightingPlan lighting;
  /// If set, it gives each model, by its name, views of its own. Several threads may call it at once.
  std::function<ModelPlan(const DatasetJob&, const std::string& name)> planner;
  /// The weights by which the cameras are dealt to `split_names`, each of which gets a file of its own.
  std::optional<glm::ivec3> splits;
  bool camera_files = false;  ///< Whether each frame's camera is written as an array too.
  ModelSetup setup;
  LoadLimits limits;
  bool replace = false;                ///< Whether a model that is finished with other settings may be rendered again.
  int stored_format = dataset_format;  ///< The oldest that a model in the folder may have.
  std::vector<std::uint64_t> listed;   ///< The place() of each model of all shards, sorted.

  [[nodiscard]] bool lists(std::uint64_t place) const;
  [[nodiscard]] double aspect() const { return 1.0 * film.width / film.height; }
  [[nodiscard]] int frame_count() const { return views.count * lighting.draws; }
  [[nodiscard]] std::string view_name(int view) const;
  [[nodiscard]] ModelPlan plan_of(const ModelEntry& model) const {
    return planner ? planner(*this, model.name) : ModelPlan{views};
  }
  /// Whether the frames of one model may differ in their light.
  [[nodiscard]] bool lighting_varies() const { return planner || lighting.varies(); }
};

/// Throws UsageError if the job's files cannot hold these views.
void check_views(const DatasetJob& job, const ViewPlan& views);

/// One picture of a model.
struct DatasetFrame {
  Viewpoint viewpoint;
  FrameLighting lighting;
};

/// The frames of the model that has this folder and a clip of this length: each camera's, one after another.
std::vector<DatasetFrame> plan_frames(const DatasetJob& job, const ModelPlan& plan, std::string_view name,
                                      double duration);

/// What users filter models by.
struct ModelFigures {
  std::uint64_t triangles = 0;  ///< Each copy of a mesh counts.
  std::uint64_t materials = 0;  ///< Those that are in use.
  double duration = 0;          ///< The seconds of its clip.
  double coverage = 1;          ///< The least mean alpha of a view.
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
  std::optional<ModelFigures> figures;  ///< A model that has failed has none, nor has one that release 0.1.0 rendered.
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
