#include <tbb/global_control.h>

#include "cutrace/context.h"
#include "host/render/devices.h"
#include "host/system/fail.h"
#include "host/system/output_file.h"
#include "host/system/scoped_timer.h"

namespace cutrace {
namespace {

/// Renders in stretches, and saves after each. It leaves the AOVs filled, even when it is cancelled.
bool render_with_checkpoint(RenderContext& context, const RenderGoal& whole, const Checkpoint& checkpoint,
                            Picture& picture) {
  if (checkpoint.as_saved && !exists(checkpoint.file))
    fail("{}: there is no such checkpoint", checkpoint.file.string());
  context.load(checkpoint.file, checkpoint.as_saved);
  if (checkpoint.as_saved) return context.render({.spp = 0});
  bool cancelled = false;
  for (RenderGoal goal{whole.spp, whole.seconds, true};;) {
    const ScopedTimer stretch("until the next checkpoint");
    goal.progress = [&](double fraction) {
      if (whole.progress && !whole.progress(fraction)) cancelled = true;
      return !cancelled && stretch.seconds() < checkpoint.interval;
    };
    const bool finished = context.render(goal);
    if (goal.seconds) *goal.seconds -= stretch.seconds();
    try {
      context.save(checkpoint.file);
    } catch (const Error& error) {
      if (!checkpoint.save_failed) throw;
      checkpoint.save_failed(error);
    }
    context.render({.spp = 0});
    if (finished || cancelled) return finished;
    if (!checkpoint.preview) continue;
    context.resolve(picture);
    checkpoint.preview(picture);
  }
}

}  // namespace

Renderer::Renderer(const std::string& device, int threads) {
  using Limit = tbb::global_control;
  if (threads > 0) thread_limit_ = std::make_shared<Limit>(Limit::max_allowed_parallelism, threads);
  devices_ = std::make_shared<Devices>(open_devices(device));
}

Renderer::Renderer(Devices devices) : devices_(std::make_shared<Devices>(std::move(devices))) {}

std::string Renderer::device() const { return devices_->ids(); }
std::string Renderer::device_name() const { return devices_->names(); }
const std::vector<std::string>& Renderer::warnings() const { return devices_->warnings; }

Picture Renderer::render(const Scene& scene, const RenderOptions& options, const Still& still) {
  if (still.checkpoint && !still.checkpoint->as_saved) check_writable(still.checkpoint->file);
  RenderContext context(scene, *this, options, still.time);
  const ScopedTimer timer("still");
  Picture picture;
  const RenderGoal goal = default_goal(scene.film, options);
  const bool finished =
      still.checkpoint ? render_with_checkpoint(context, goal, *still.checkpoint, picture) : context.render(goal);
  context.resolve(picture);
  stats_ = context.stats();
  stats_.render_seconds = timer.seconds();
  stats_.frames = 1;
  stats_.cancelled = !finished;
  return picture;
}

}  // namespace cutrace
