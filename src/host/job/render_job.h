// From a scene to the files that a user asked for.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "cutrace/render.h"
#include "cutrace/save.h"
#include "host/job/output_name.h"

namespace cutrace {

struct FrameRange {
  int first = 0;
  int last = 0;  ///< Included.

  [[nodiscard]] int count() const { return last - first + 1; }
};

struct RenderJob {
  OutputName output;
  RenderOptions render;  ///< Its `progress` hears the share of the whole job.
  SaveOptions save;
  std::optional<double> time;
  std::optional<FrameRange> frames;
  std::optional<std::filesystem::path> checkpoint;
  double checkpoint_interval = Checkpoint().interval;
};

enum class JobKind : std::uint8_t { still, numbered, video };

/// What a job means for a scene.
struct JobPlan {
  JobKind kind = JobKind::still;
  double time = 0;    ///< Of a still.
  FrameRange frames;  ///< For a still, the nearest frame.
  std::vector<std::filesystem::path> outputs;
};

/// Throws UsageError for what makes no sense together. It touches no file.
JobPlan plan_job(const RenderJob& job, const Scene& scene);

struct JobResult {
  RenderStats stats;
  double write_seconds = 0;  ///< Summed over frames, though they are written while others render.
  int kept_frames = 0;       ///< Those that an earlier run had finished.
};

using NextFrame = std::function<std::optional<int>()>;

NextFrame count_through(FrameRange frames);

JobResult run_still(Renderer& renderer, const Scene& scene, const RenderJob& job, const JobPlan& plan);

/// Where an unfinished run of numbered frames notes them: the job's checkpoint, or a hidden file beside them.
std::filesystem::path ledger_file(const RenderJob& job, FrameRange frames);

/// Leaves out the frames that the ledger has. A hidden ledger is removed once the run is complete.
JobResult run_numbered(Renderer& renderer, const Scene& scene, const RenderJob& job, const JobPlan& plan,
                       const NextFrame& next);

JobResult run_video(Renderer& renderer, const Scene& scene, const RenderJob& job, const JobPlan& plan);

/// Whichever of the three the plan names.
JobResult run_job(Renderer& renderer, const Scene& scene, const RenderJob& job, const JobPlan& plan);

}  // namespace cutrace
