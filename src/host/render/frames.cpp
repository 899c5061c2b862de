// The frames of an animation. Each device has a render context or two, and all share one baked scene. A worker thread
// borrows a context, renders a frame on it, gives it back, and then denoises and delivers the frame. With more workers
// than contexts, a device has its next frame at once, and memory stays flat.
#include <condition_variable>

#include "host/render/denoiser.h"
#include "host/render/devices.h"
#include "host/render/identity.h"
#include "host/render/render_buffers.h"
#include "host/render/scene_source.h"
#include "host/system/pool.h"
#include "host/system/scoped_timer.h"
#include "host/system/thread_count.h"
#include "host/system/together.h"

namespace cutrace {
namespace {

/// Enough threads to encode frames as fast as a GPU makes them, within 4 GB of pictures.
std::size_t encoder_count(const FilmLayout& layout) {
  const std::size_t affordable = (std::size_t{4} << 30) / (std::size_t{layout.tiles()} * tile_pixels * 64);
  return std::clamp<std::size_t>(std::min<std::size_t>(thread_count() / 2, affordable), 1, 16);
}

/// Frames overlap if they are so short that the gaps between them count. With a time limit, each needs the whole
/// device.
int context_count(const Device::Traits& traits, const FilmSettings& film, const RenderOptions& options) {
  const std::uint64_t load =
      std::uint64_t{trace_settings(film, options).layout.tiles()} * (film.spp / sample_block + 1);
  return options.time_limit <= 0 && load < std::uint64_t{256} * traits.full_load ? traits.renders : 1;
}

class FrameLoop {
 public:
  FrameLoop(const Devices& devices, const Scene& scene, const RenderOptions& options, const Frames& frames)
      : devices_(devices), scene_(scene), options_(options), frames_(frames) {
    options_.progress = [this, &options](double fraction) {
      const std::scoped_lock lock(mutex_);
      if (options.progress && !options.progress(fraction)) stats_.cancelled = true;
      return !stats_.cancelled;
    };
    for (const auto& device : devices.all) {
      for (int i = context_count(device->traits(), scene.film, options); i > 0; --i)
        contexts_.add(Devices{{device}}, scene.film, options_);
    }
    if (options.denoise) denoiser_.emplace(devices.all.front()->traits().gpu);

    const ScopedTimer timer("build");
    const std::size_t count = contexts_.items().size();
    const auto source =
        std::make_shared<SceneSource>(scene, BakeOptions{options.accel, devices.bvh_layout()}, count > 1);
    for (RenderContext& context : contexts_.items()) context.set_scene(source);
    if (frames.wanted) fingerprints_.emplace(scene, options);
    stats_.build_seconds = timer.seconds();
  }

  RenderStats run() {
    const std::size_t contexts = contexts_.items().size();
    const double busy_before = devices_.busy_seconds();
    const ScopedTimer timer("frames");
    run_together(
        contexts + encoder_count(trace_settings(scene_.film, options_).layout), [&](std::size_t) { work(timer); },
        [this] { update([this] { stats_.cancelled = true; }); });
    for (const RenderContext& context : contexts_.items()) {
      const RenderStats own = context.stats();
      stats_.sample_seconds += own.sample_seconds / static_cast<double>(contexts);
      stats_.rays += own.rays;
      stats_.pilot_seconds += own.pilot_seconds / static_cast<double>(contexts);
    }
    stats_.gpu_seconds = devices_.busy_seconds() - busy_before;
    stats_.samples /= std::max(stats_.frames, 1);
    return stats_;
  }

 private:
  struct Ticket {
    int frame = 0;
    std::size_t turn = 0;  // How many frames were taken before it.
  };

  void work(const ScopedTimer& timer) {
    for (Picture picture;;) {
      Pool<RenderContext>::Lease context = contexts_.take();
      const std::optional<Ticket> ticket = take_ticket();
      if (!ticket) return;
      const bool rendered = render_frame(*context, ticket->frame, picture);
      context.reset();
      if (rendered && denoiser_) denoiser_->denoise(picture);
      if (rendered) update([&] { stats_.render_seconds = timer.seconds(); });
      if (frames_.in_order && !await_turn(ticket->turn)) return;
      if (rendered) frames_.ready(ticket->frame, picture);
      update([&] { turn_ += rendered || !stats_.cancelled ? 1 : 0; });
    }
  }

  std::optional<Ticket> take_ticket() {
    const std::scoped_lock lock(ticket_mutex_);
    update([this] { ran_out_ |= stats_.cancelled; });
    const std::optional<int> frame = ran_out_ ? std::nullopt : frames_.next();
    ran_out_ = !frame;
    return frame ? std::optional(Ticket{*frame, tickets_++}) : std::nullopt;
  }

  /// Returns false for a frame that is not wanted, or is cancelled.
  bool render_frame(RenderContext& context, int frame, Picture& picture) {
    if (frames_.wanted && !frames_.wanted(frame, fingerprints_->of(frame))) {
      options_.progress(1);
      return false;
    }
    context.set_time(frame / scene_.animation.fps);
    if (!context.render()) return false;
    context.resolve(picture);
    const RenderStats own = context.stats();
    update([&] { stats_.samples += own.samples, stats_.sampling = own.sampling, ++stats_.frames; });
    return true;
  }

  bool await_turn(std::size_t turn) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return stats_.cancelled || turn_ == turn; });
    return turn_ == turn;
  }

  void update(const std::function<void()>& change) {
    const std::scoped_lock lock(mutex_);
    change();
    changed_.notify_all();
  }

  const Devices& devices_;
  const Scene& scene_;
  RenderOptions options_;
  const Frames& frames_;
  Pool<RenderContext> contexts_;
  std::optional<Denoiser> denoiser_;
  std::optional<FrameFingerprints> fingerprints_;

  std::mutex ticket_mutex_;  // This is apart from the other, because `next` may wait for another machine.
  std::size_t tickets_ = 0;
  bool ran_out_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t turn_ = 0;
  RenderStats stats_;
};

}  // namespace

void Renderer::render_frames(const Scene& scene, const RenderOptions& options, const Frames& frames) {
  stats_ = FrameLoop(*devices_, scene, options, frames).run();
}

}  // namespace cutrace
