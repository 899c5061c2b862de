#include "host/job/render_job.h"

#include <fmt/core.h>

#include <atomic>

#include "host/image/aov_files.h"
#include "host/image/picture_files.h"
#include "host/image/video.h"
#include "host/job/frame_log.h"
#include "host/render/checkpoint_file.h"
#include "host/render/identity.h"
#include "host/system/scoped_timer.h"

namespace cutrace {
namespace {

/// Renders the range, times their writing, and turns the progress of one frame into that of the job.
JobResult run_frames(Renderer& renderer, const Scene& scene, const RenderJob& job, FrameRange range, Frames frames) {
  std::atomic<int> latest = range.first;
  std::atomic<double> write_seconds = 0;
  frames.next = [&, next = count_through(range)] {
    const std::optional<int> frame = next();
    if (frame) latest = *frame;
    return frame;
  };
  frames.ready = [&, write = frames.ready](int frame, const Picture& picture) {
    const ScopedTimer timer("deliver frame");
    write(frame, picture);
    write_seconds += timer.seconds();
  };
  RenderOptions options = job.render;
  if (options.progress) {
    options.progress = [&](double fraction) {
      return job.render.progress((latest - range.first + fraction) / range.count());
    };
  }
  renderer.render_frames(scene, options, frames);
  return {renderer.stats(), write_seconds};
}

/// Saves a job's pictures, and warns of the first that its PNGs cannot hold.
class PictureWriter {
 public:
  explicit PictureWriter(const RenderJob& job) : job_(job) {}

  void write(const Picture& picture, int frame) {
    save(picture, job_.output.at(frame), job_.save);
    if (!job_.warn || warned_ || !exceeds_png_range(picture, job_.save) || warned_.exchange(true)) return;
    job_.warn(fmt::format(
        "a PNG holds depths up to {:g}, coordinates up to half of that and ids up to 65535, so some are cut: give a "
        "larger --depth-unit or another --aov-format",
        png_depth_limit(job_.save)));
  }

 private:
  const RenderJob& job_;
  std::atomic<bool> warned_ = false;
};

JobResult run_still(Renderer& renderer, const Scene& scene, const RenderJob& job, const JobPlan& plan) {
  JobResult result;
  PictureWriter writer(job);
  const auto write = [&](const Picture& picture) {
    const ScopedTimer timer("deliver picture");
    writer.write(picture, plan.frames.first);
    result.write_seconds += timer.seconds();
  };
  Still still{plan.time};
  const auto save_failed = [&](const Error& error) {
    if (!std::exchange(result.checkpoint_failed, true) && job.warn)
      job.warn(error.what() + std::string(". The render goes on"));
  };
  if (job.checkpoint) still.checkpoint = {*job.checkpoint, job.checkpoint_interval, write, save_failed, job.as_saved};
  const Picture picture = renderer.render(scene, job.render, still);
  result.stats = renderer.stats();
  if (!result.stats.cancelled || job.checkpoint) write(picture);
  return result;
}

/// Where numbered frames are noted as they finish: the job's checkpoint, or until the end a hidden file beside them.
std::filesystem::path frame_log_file(const RenderJob& job, FrameRange frames) {
  if (job.checkpoint) return *job.checkpoint;
  // Runs that share a folder, such as the tasks of a Slurm array, each have their own.
  const std::filesystem::path pattern = job.output.pattern();
  const std::uint64_t run = Fingerprint().add_bytes(pattern.filename().native()).add(frames.first, frames.last).value();
  return pattern.parent_path() / fmt::format(".cutrace-{:016x}.frames", run);
}

JobResult run_numbered(Renderer& renderer, const Scene& scene, const RenderJob& job, const JobPlan& plan) {
  FrameLog log(frame_log_file(job, plan.frames));
  const auto files_of = [&](int frame) { return picture_files(job.output.at(frame), job.render.aovs, job.save); };
  std::atomic<int> kept = 0;
  const auto wanted = [&](int frame, std::uint64_t pixels) {
    Fingerprint fingerprint;
    add_file_settings(fingerprint.add(pixels), job.save);
    const bool done = log.is_done(frame, fingerprint.value(), files_of(frame));
    kept += done ? 1 : 0;
    return !done;
  };
  PictureWriter writer(job);
  const auto write = [&](int frame, const Picture& picture) {
    writer.write(picture, frame);
    log.record(frame, files_of(frame));
  };
  JobResult result = run_frames(renderer, scene, job, plan.frames, {.wanted = wanted, .ready = write});
  result.kept_frames = kept;
  if (!result.stats.cancelled && !job.checkpoint) remove(frame_log_file(job, plan.frames));
  return result;
}

JobResult run_video(Renderer& renderer, const Scene& scene, const RenderJob& job, const JobPlan& plan) {
  const Region region = job.render.region.value_or(Region{0, 0, scene.film.width, scene.film.height});
  const bool alpha = job.render.transparent && !job.save.background;
  VideoFile video(job.output.pattern(), {region.width, region.height, scene.animation.fps, alpha}, job.save);
  const auto write = [&](int, const Picture& picture) { video.add(picture); };
  JobResult result = run_frames(renderer, scene, job, plan.frames, {.ready = write, .in_order = true});
  if (result.stats.cancelled) return result;
  const ScopedTimer timer("finish video");
  video.finish();
  result.write_seconds += timer.seconds();
  return result;
}

}  // namespace

std::function<std::optional<int>()> count_through(FrameRange frames) {
  return [frames]() mutable { return frames.count() > 0 ? std::optional(frames.first++) : std::nullopt; };
}

void keep_look_of_checkpoint(const Inputs& inputs, const RenderJob& job, const JobPlan& plan, Scene& scene) {
  if (std::error_code error; plan.kind != JobKind::still || !job.checkpoint || !exists(*job.checkpoint, error)) return;
  const std::uint64_t stored = CheckpointReader(*job.checkpoint).identity().scene;
  if (stored == scene_fingerprint(scene, plan.time)) return;
  const auto fits = [&](bool two_sided, std::optional<Studio> studio) {
    Inputs earlier = inputs;
    earlier.staging.two_sided |= two_sided;
    earlier.staging.studio = studio;
    Scene loaded = load_inputs(earlier);
    if (stored != scene_fingerprint(loaded, plan.time)) return false;
    scene = std::move(loaded);
    return true;
  };
  const bool in_default_studio = !inputs.has_scene_file() && !inputs.environment && !inputs.staging.studio;
  if (in_default_studio && (fits(false, Studio::grey) || fits(true, Studio::grey))) return;
  fits(true, inputs.staging.studio);
}

JobResult run_job(Renderer& renderer, const Scene& scene, const RenderJob& job, const JobPlan& plan) {
  if (plan.kind == JobKind::video) return run_video(renderer, scene, job, plan);
  if (plan.kind == JobKind::numbered) return run_numbered(renderer, scene, job, plan);
  return run_still(renderer, scene, job, plan);
}

}  // namespace cutrace
