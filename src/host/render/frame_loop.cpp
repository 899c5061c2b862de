// Each worker thread takes a free device, samples a frame on it, gives it back, and then develops and delivers the
// frame. With more workers than devices, a device has its next frame at once, and memory stays flat.
#include "host/render/frame_loop.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "host/render/checkpoint_file.h"
#include "host/render/darkroom.h"
#include "host/render/sampling.h"
#include "host/render/shoot.h"
#include "host/system/fingerprint.h"
#include "host/system/scoped_timer.h"
#include "host/system/thread_count.h"
#include "host/system/together.h"

namespace cutrace {
namespace {

/// Enough to encode frames as fast as a GPU makes them, within 4 GB of films and pictures.
std::size_t encoder_count(const FilmLayout& layout) {
  const std::size_t affordable = (std::size_t{4} << 30) / (std::size_t{layout.tiles()} * tile_pixels * 64);
  return std::clamp<std::size_t>(std::min<std::size_t>(thread_count() / 2, affordable), 1, 16);
}

class FrameLoop {
 public:
  FrameLoop(const Scene& scene, const RenderOptions& options, const Frames& frames)
      : scene_(scene),
        options_(options),
        frames_(frames),
        settings_(trace_settings(scene.film, options)),
        darkroom_(scene.film, options) {
    options_.progress = [this, &options](double share) {
      const std::scoped_lock lock(mutex_);
      if (options.progress && !options.progress(share)) stats_.cancelled = true;
      return !stats_.cancelled;
    };
  }

  RenderStats run(const std::vector<Device*>& devices) {
    std::vector<std::optional<Shoot>> shoots(devices.size());
    clock_.emplace("build");
    run_together(devices.size(),
                 [&](std::size_t i) { shoots[i].emplace(scene_, options_.accel, std::vector{devices[i]}); });
    for (std::optional<Shoot>& shoot : shoots) free_shoots_.push_back(&*shoot);
    stats_.build_seconds = clock_->seconds();

    clock_.emplace("render");
    run_together(
        devices.size() + encoder_count(settings_.layout), [this](std::size_t) { work(); }, [this] { cancel(); });
    clock_.reset();
    stats_.samples /= std::max(stats_.frames, 1);
    stats_.sample_seconds /= static_cast<double>(devices.size());
    return stats_;
  }

 private:
  struct Ticket {
    int frame = 0;
    std::size_t turn = 0;
  };

  void work() {
    RenderBuffers buffers(settings_.layout, options_);
    Picture picture;
    while (Shoot* shoot = take_shoot()) {
      const std::optional<Ticket> ticket = take_ticket();
      const bool exposed = ticket && expose_frame(*shoot, ticket->frame, buffers);
      update([&] { free_shoots_.push_back(shoot); });
      if (!ticket) return;
      if (exposed) develop_frame(buffers, picture);
      if (frames_.in_order && !await_turn(ticket->turn)) return;
      if (exposed) frames_.ready(ticket->frame, picture);
      update([&] { turn_ += exposed || !stats_.cancelled ? 1 : 0; });
    }
  }

  Shoot* take_shoot() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return stats_.cancelled || !free_shoots_.empty(); });
    if (stats_.cancelled) return nullptr;
    Shoot* shoot = free_shoots_.back();
    free_shoots_.pop_back();
    return shoot;
  }

  std::optional<Ticket> take_ticket() {
    const std::scoped_lock lock(ticket_mutex_);
    const std::optional<int> frame = ran_out_ ? std::nullopt : frames_.next();
    ran_out_ = !frame;
    return frame ? std::optional(Ticket{*frame, tickets_++}) : std::nullopt;
  }

  /// False for a frame that is not wanted, or is cancelled.
  bool expose_frame(Shoot& shoot, int frame, RenderBuffers& buffers) {
    const BakedScene& baked = shoot.pose(frame / scene_.animation.fps);
    if (frames_.wanted && !frames_.wanted(frame, frame_fingerprint(baked))) {
      options_.progress(1);
      return false;
    }
    const ScopedTimer timer("frame");
    const Sampled sampled = expose(shoot.scheduler(), settings_, scene_.film, options_, buffers);
    const std::scoped_lock lock(mutex_);
    stats_.sample_seconds += timer.seconds();
    stats_.rays += sampled.rays;
    return !sampled.stopped;
  }

  void develop_frame(const RenderBuffers& buffers, Picture& picture) {
    darkroom_.develop(buffers, 0, picture);
    const double samples = buffers.samples();
    const std::scoped_lock lock(mutex_);
    stats_.render_seconds = clock_->seconds();
    stats_.samples += samples;
    ++stats_.frames;
  }

  bool await_turn(std::size_t turn) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return stats_.cancelled || turn_ == turn; });
    return turn_ == turn;
  }

  [[nodiscard]] std::uint64_t frame_fingerprint(const BakedScene& baked) const {
    const FilmSettings& film = scene_.film;
    const AovSet& aovs = options_.aovs;
    return Fingerprint()
        .add(baked.fingerprint(), settings_fingerprint(settings_, options_), film.spp, film.exposure, film.tonemap)
        .add(options_.time_limit, options_.denoise, aovs.depth, aovs.normal, aovs.albedo, aovs.id)
        .value();
  }

  void cancel() {
    update([&] { stats_.cancelled = true; });
  }

  void update(const std::function<void()>& change) {
    {
      const std::scoped_lock lock(mutex_);
      change();
    }
    changed_.notify_all();
  }

  const Scene& scene_;
  RenderOptions options_;
  const Frames& frames_;
  TraceSettings settings_;
  Darkroom darkroom_;
  std::optional<ScopedTimer> clock_;

  std::mutex ticket_mutex_;  // Apart, because `next` may wait for another machine.
  std::size_t tickets_ = 0;
  bool ran_out_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Shoot*> free_shoots_;
  std::size_t turn_ = 0;
  RenderStats stats_;
};

}  // namespace

RenderStats run_frame_loop(const Devices& devices, const Scene& scene, const RenderOptions& options,
                           const Frames& frames) {
  return FrameLoop(scene, options, frames).run(devices.all());
}

}  // namespace cutrace
