// The messages and statistics that the render command writes before and after its work.
#pragma once

#include <string>

#include "host/cli/console.h"
#include "host/job/render_job.h"

namespace cutrace {

void announce_job(Console& console, const Renderer& renderer, const Scene& scene, const RenderJob& job,
                  const JobPlan& plan);

void report_job(Console& console, const Scene& scene, const RenderJob& job, const JobPlan& plan,
                const JobResult& result);

std::string stats_json(const Renderer& renderer, const Scene& scene, double load_seconds, const JobResult& result);

}  // namespace cutrace
