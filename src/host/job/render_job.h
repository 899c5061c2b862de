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

/// For Frames::next.
std::function<std::optional<int>()> count_through(FrameRange frames);

/// Numbered frames that an interrupted run has finished are left out.
JobResult run_job(Renderer& renderer, const Scene& scene, const RenderJob& job, const JobPlan& plan);

}  // namespace cutrace
