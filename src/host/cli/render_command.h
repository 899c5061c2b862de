#pragma once

#include <functional>

#include "host/cli/command.h"
#include "host/job/render_job.h"

namespace cutrace {

using JobRunner = std::function<JobResult(Renderer&, const Scene&, const RenderJob&, const JobPlan&)>;

/// The command with no name. It reads the options, loads the scene and checks the outputs, calls `runner`, and reports.
Command render_command(const JobRunner& runner = run_job);

}  // namespace cutrace
