#include "host/render/still.h"

#include "host/render/checkpoint_file.h"
#include "host/render/darkroom.h"
#include "host/render/sampling.h"
#include "host/render/scene_fingerprint.h"
#include "host/render/shoot.h"
#include "host/system/output_file.h"
#include "host/system/scoped_timer.h"

namespace cutrace {
namespace {

struct StillParts {
  const TraceSettings& settings;
  const RenderOptions& options;
  const Darkroom& darkroom;
  Scheduler& scheduler;
  RenderBuffers& buffers;
  Picture& picture;
};

/// Samples in stretches, and saves after each. It leaves the AOVs filled, even when it is stopped.
Sampled expose_with_checkpoint(const StillParts& parts, SamplingPlan plan, const Checkpoint& checkpoint,
                               const RenderIdentity& identity) {
  RenderOptions unstoppable = parts.options;
  unstoppable.progress = nullptr;
  plan.progressive = true;
  Sampled total;
  while (true) {
    const ScopedTimer stretch("until the next checkpoint");
    plan.progress = [&](double share) {
      if (parts.options.progress && !parts.options.progress(share)) total.stopped = true;
      return !total.stopped && stretch.seconds() < checkpoint.interval;
    };
    const Sampled sampled = sample_color(parts.scheduler, parts.settings, plan, parts.buffers);
    if (plan.seconds) *plan.seconds -= stretch.seconds();
    save_checkpoint(checkpoint.file, identity, parts.buffers);
    total.rays += sampled.rays + sample_aovs(parts.scheduler, parts.settings, unstoppable, parts.buffers).rays;
    if (total.stopped || !sampled.stopped) return total;
    if (checkpoint.preview) {
      parts.darkroom.develop(parts.buffers, 0, parts.picture);
      checkpoint.preview(parts.picture);
    }
  }
}

}  // namespace

RenderStats render_still(const Devices& devices, const Scene& scene, const RenderOptions& options, const Still& still,
                         Picture& picture) {
  const TraceSettings settings = trace_settings(scene.film, options);
  const Darkroom darkroom(scene.film, options);
  if (still.checkpoint) check_writable(still.checkpoint->file);
  RenderStats stats{.frames = 1};

  std::optional<ScopedTimer> timer(std::in_place, "build");
  Shoot shoot(scene, options.accel, devices.all());
  shoot.pose(still.time);
  RenderBuffers buffers(settings.layout, options);
  darkroom.prepare(settings.layout, picture);
  RenderIdentity identity;
  if (still.checkpoint) {
    identity = {scene_fingerprint(scene, still.time), settings_fingerprint(settings, options)};
    load_checkpoint(still.checkpoint->file, identity, buffers);
  }
  const Probing probing = shoot.probing();
  stats.build_seconds = timer->seconds() - probing.seconds;

  timer.emplace("render");
  const Sampled sampled =
      still.checkpoint ? expose_with_checkpoint({settings, options, darkroom, shoot.scheduler(), buffers, picture},
                                                sampling_plan(scene.film, options), *still.checkpoint, identity)
                       : expose(shoot.scheduler(), settings, scene.film, options, buffers);
  stats.sample_seconds = timer->seconds();
  if (sampled.stopped && !still.checkpoint) {
    darkroom.print(buffers, 0, picture);
    picture.aov_set = {};
  } else {
    darkroom.develop(buffers, 0, picture);
  }
  stats.render_seconds = timer->seconds() + probing.seconds;
  stats.samples = buffers.samples();
  stats.rays = sampled.rays + probing.rays;
  stats.cancelled = sampled.stopped;
  return stats;
}

}  // namespace cutrace
