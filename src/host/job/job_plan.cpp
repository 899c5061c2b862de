#include "host/image/formats.h"
#include "host/image/picture_files.h"
#include "host/job/render_job.h"
#include "host/render/render_buffers.h"
#include "host/scene/pose.h"
#include "host/system/usage_error.h"

namespace cutrace {
namespace {

FrameRange frames_of(const RenderJob& job, const Scene& scene) {
  const int count = frame_count(scene.animation);
  const FrameRange frames = job.frames.value_or(FrameRange{0, count - 1});
  if (frames.last >= count) {
    if (scene.animation.duration <= 0) fail_usage("--frames: the scene has no animation");
    fail_usage("--frames: there is no frame {}: the animation has frames 0 to {}", frames.last, count - 1);
  }
  return frames;
}

void check_video_job(const RenderJob& job, const Scene& scene) {
  const std::string name = job.output.pattern();
  constexpr std::string_view instead = "write numbered frames, such as frame-####.png";
  if (job.output.numbered()) fail_usage("{}: a video's name has no place for a frame number", name);
  if (job.time) fail_usage("{}: --time gives one picture; for a part of a video use --frames", name);
  if (job.checkpoint) fail_usage("{}: a video cannot be resumed: {}", name, instead);
  if (job.render.aovs.any()) fail_usage("{}: a video cannot hold AOVs: {}", name, instead);
  if (scene.animation.duration <= 0) {
    fail_usage("{}: the scene has no animation: give it one, or turn a model with --turntable", name);
  }
}

}  // namespace

JobPlan plan_job(const RenderJob& job, const Scene& scene) {
  if (job.time && job.frames) fail_usage("give --time or --frames, not both");
  const std::filesystem::path name = job.output.pattern();
  const Region region = trace_settings(scene.film, job.render).layout.region;
  check_format(name, region.width, region.height, job.render.transparent && !job.save.background);

  JobPlan plan{.frames = frames_of(job, scene)};
  if (is_video(format_of(name))) {
    check_video_job(job, scene);
    plan.kind = JobKind::video;
  } else if (job.output.numbered() && !job.time && plan.frames.count() > 1) {
    constexpr int most_frames = 1'000'000;
    if (plan.frames.count() > most_frames) {
      fail_usage("one run writes at most {} numbered frames, not {}: choose some with --frames", most_frames,
                 plan.frames.count());
    }
    plan.kind = JobKind::numbered;
  } else {
    if (job.frames && job.frames->count() > 1) {
      fail_usage("{}: several frames need a run of # in the name, such as frame-####.png, or a video", name.string());
    }
    plan.time = job.time.value_or(plan.frames.first / scene.animation.fps);
    plan.frames.first = plan.frames.last = frame_at(scene.animation, plan.time);
  }

  for (int i = 0; i < (plan.kind == JobKind::numbered ? plan.frames.count() : 1); ++i) {
    const auto files = picture_files(job.output.at(plan.frames.first + i), job.render.aovs, job.save);
    plan.outputs.insert(plan.outputs.end(), files.begin(), files.end());
  }
  if (job.as_saved && plan.kind != JobKind::still) fail_usage("--as-saved is for the checkpoint of one picture");
  if (job.checkpoint) plan.outputs.push_back(*job.checkpoint);
  return plan;
}

}  // namespace cutrace
