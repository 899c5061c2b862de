#include "host/cli/render_report.h"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "host/image/formats.h"
#include "host/image/video.h"
#include "host/scene/pose.h"

namespace cutrace {
namespace {

std::string after_interruption(const RenderJob& job, const JobPlan& plan, const JobResult& result) {
  if (plan.kind == JobKind::numbered) {
    return fmt::format("{} of {} frames are done, and the same command goes on from there",
                       result.stats.frames + result.kept_frames, plan.frames.count());
  }
  if (!job.checkpoint) return "nothing was written";
  if (result.checkpoint_failed) return "the picture is written, but " + job.checkpoint->string() + " may lack samples";
  return fmt::format("{} holds {:.1f} samples a pixel, and the same command goes on from there",
                     job.checkpoint->string(), result.stats.samples);
}

}  // namespace

void announce_job(Console& console, const Renderer& renderer, const Scene& scene, const RenderJob& job,
                  const JobPlan& plan) {
  for (const std::string& warning : renderer.warnings()) console.warn(warning);
  if (format_of(job.output.pattern()) == Format::gif && scene.animation.fps > fastest_gif) {
    console.warn(fmt::format("a GIF plays at most {} frames a second, so some of the {} are dropped", fastest_gif,
                             scene.animation.fps));
  }
  const std::string frames = plan.kind == JobKind::still ? "" : counted(plan.frames.count(), "frame") + " of ";
  console.note(fmt::format("Rendering {}{}x{} at {} on {} ({})", frames, scene.film.width, scene.film.height,
                           counted(scene.film.spp, "sample"), renderer.device(), renderer.device_name()));
}

void report_job(Console& console, const Scene& scene, const RenderJob& job, const JobPlan& plan,
                const JobResult& result) {
  const RenderStats& stats = result.stats;
  if (stats.cancelled) {
    console.error("interrupted: " + after_interruption(job, plan, result));
    return;
  }
  if (result.kept_frames > 0)
    console.note(fmt::format("Kept {} from an earlier run", counted(result.kept_frames, "frame")));
  if (stats.frames == 0) return;
  const std::filesystem::path written = plan.kind == JobKind::still ? plan.outputs.front() : job.output.pattern();
  console.note(fmt::format("Wrote {}: {} in {}, {:.1f} million rays a second", written.string(),
                           counted(std::round(stats.samples * 10) / 10, "sample"), format_seconds(stats.render_seconds),
                           static_cast<double>(stats.rays) / stats.render_seconds / 1e6));
  if (plan.kind == JobKind::still && !job.time && !job.frames && frame_count(scene.animation) > 1) {
    console.note(
        fmt::format("This is the first of {} frames. For all, use -o NAME.mp4 or -o NAME-####.png; for another, "
                    "--time SECONDS.",
                    frame_count(scene.animation)));
  }
}

std::string stats_json(const Renderer& renderer, const Scene& scene, double load_seconds, const JobResult& result) {
  using Stats = nlohmann::ordered_json;
  const RenderStats& stats = result.stats;
  const bool even = stats.samples == std::floor(stats.samples);
  const Stats json{{"device", renderer.device()},
                   {"device_name", renderer.device_name()},
                   {"width", scene.film.width},
                   {"height", scene.film.height},
                   {"frames", stats.frames},
                   {"samples", even ? Stats(static_cast<std::uint64_t>(stats.samples)) : Stats(stats.samples)},
                   {"rays", stats.rays},
                   {"light_paths", stats.sampling.light_paths},
                   {"guiding", stats.sampling.guiding},
                   {"load_seconds", load_seconds},
                   {"build_seconds", stats.build_seconds},
                   {"render_seconds", stats.render_seconds},
                   {"pilot_seconds", stats.pilot_seconds},
                   {"sample_seconds", stats.sample_seconds},
                   {"gpu_seconds", stats.gpu_seconds},
                   {"write_seconds", result.write_seconds}};
  return json.dump(2) + "\n";
}

}  // namespace cutrace
