// From a scene to the files that a user asked for.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "cutrace/render.h"
#include "cutrace/save.h"
#include "host/job/inputs.h"
#include "host/job/output_name.h"

namespace cutrace {

struct FrameRange {
  int first = 0;
  int last = 0;  ///< This frame is included.

  [[nodiscard]] int count() const { return last - first + 1; }
};

struct RenderJob {
  OutputName output;
  RenderOptions render;  ///< Its `progress` is told how far the whole job is.
  SaveOptions save;
  std::optional<double> time;
  std::optional<FrameRange> frames;
  std::optional<std::filesystem::path> checkpoint;
  double checkpoint_interval = Checkpoint().interval;
  bool as_saved = false;
  std::function<void(const std::string&)> warn;  ///< It is told when the checkpoint cannot be saved.
};

enum class JobKind : std::uint8_t { still, numbered, video };

/// What a job means for a scene.
struct JobPlan {
  JobKind kind = JobKind::still;
  double time = 0;    ///< Only a still has a time.
  FrameRange frames;  ///< For a still, the nearest frame.
  std::vector<std::filesystem::path> outputs;
};

/// Throws UsageError for what makes no sense together. It touches no file.
JobPlan plan_job(const RenderJob& job, const Scene& scene);

struct JobResult {
  RenderStats stats;
  double write_seconds = 0;        ///< Summed over frames, though they are written while others render.
  int kept_frames = 0;             ///< The frames that an earlier run had finished.
  bool checkpoint_failed = false;  ///< A save failed, so the checkpoint may lack samples.
};

/// Returns a function for Frames::next that counts through the range.
std::function<std::optional<int>()> count_through(FrameRange frames);

/// Numbered frames that an interrupted run has finished are left out.
JobResult run_job(Renderer& renderer, const Scene& scene, const RenderJob& job, const JobPlan& plan);

/// Release 0.1.0 showed both sides of every material, and models in the grey studio. If the job's checkpoint was begun
/// so, this loads the scene again in that way, so that the same command goes on from it.
void keep_look_of_checkpoint(const Inputs& inputs, const RenderJob& job, const JobPlan& plan, Scene& scene);

}  // namespace cutrace
