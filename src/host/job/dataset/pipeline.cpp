// Three kinds of thread, joined by short queues: some admit models, each through a loader process; one for each device
// samples a model's views in batches; and the rest develop and write single views.
#include "host/job/dataset/pipeline.h"

#include <algorithm>
#include <atomic>
#include <limits>
#include <memory>

#include "cutrace/error.h"
#include "host/job/dataset/model_folder.h"
#include "host/job/dataset/model_preparer.h"
#include "host/job/dataset/transforms_file.h"
#include "host/render/darkroom.h"
#include "host/render/sampling.h"
#include "host/render/shoot.h"
#include "host/render/tiles.h"
#include "host/system/bounded_queue.h"
#include "host/system/output_file.h"
#include "host/system/scoped_timer.h"
#include "host/system/thread_count.h"
#include "host/system/together.h"

namespace cutrace {
namespace {

/// Enough views to fill the device several times over, so that it seldom drains. A count that divides the model's
/// spares a film of another size for the rest.
int views_in_batch(const DatasetJob& job, const Device::Traits& traits) {
  // With a noise level, the samples of the AOVs follow the noisiest tile of the film, which must not be another view's.
  if (job.render.noise > 0 && (job.render.aovs.any() || job.render.denoise)) return 1;
  const std::uint32_t tiles = std::max(16 * traits.full_load, 1024U);
  const std::uint32_t view_tiles = trace_settings(job.film, job.render).layout.tiles_per_view();
  const int most = std::clamp(static_cast<int>(tiles / view_tiles), 1, job.views.count);
  for (int views = most; 2 * views > most; --views) {
    if (job.views.count % views == 0) return views;
  }
  return most;
}

/// A GPU that has had a bad access refuses everything from then on, whereas one that ran out of memory recovers.
bool still_works(Device& device) {
  const Scene scene{.film = {.width = tile_side, .height = tile_side, .spp = 1}, .objects = {{Sphere{}}}};
  const TraceSettings settings = trace_settings(scene.film, {});
  RenderBuffers buffers(settings.layout, {});
  try {
    Shoot shoot(scene, Accel::wide, {&device});
    shoot.pose(0);
    expose(shoot.scheduler(), settings, scene.film, {}, buffers);
    return true;
  } catch (const Error&) {
    return false;
  }
}

class Pipeline {
 public:
  Pipeline(const DatasetJob& job, const Devices& devices, const ModelQueue& queue)
      : job_(job),
        queue_(queue),
        devices_(devices.all()),
        settings_(dataset_fingerprint(job)),
        darkroom_(job.film, job.render),
        batch_(views_in_batch(job, devices_.front()->traits())),
        films_(films_per_device * devices_.size()),
        free_films_(films_.size()),
        prepared_models_(devices_.size()) {
    for (FilmSlot& film : films_) free_films_.put(&film);
  }

  DatasetStats run() {
    const std::size_t threads = thread_count();
    const std::size_t loaders = std::min(threads, std::clamp<std::size_t>(threads / 2, 2, 4 + 4 * devices_.size()));
    const std::size_t writers = std::min({threads, films_.size() * batch_, 16 * devices_.size()});
    // The last thread of a kind to end closes the queue that it fed.
    const auto stop = [this] { halt(); };
    run_together(
        3,
        [&](std::size_t kind) {
          if (kind == 0) {
            run_together(loaders, [&](std::size_t) { admit_models(static_cast<int>(threads)); }, stop);
            prepared_models_.close();
          } else if (kind == 1) {
            run_together(devices_.size(), [&](std::size_t i) { sample_models(*devices_[i]); }, stop);
            halt();
          } else {
            run_together(writers, [&](std::size_t) { write_views(); }, stop);
          }
        },
        stop);
    stats_.devices = static_cast<int>(devices_.size());
    return stats_;
  }

 private:
  static constexpr std::size_t films_per_device = 3;
  using FilmSlot = std::optional<RenderBuffers>;

  struct ModelTask {
    PreparedModel prepared;
    std::atomic<int> unwritten_views;
    std::atomic<double> seconds;
  };

  struct ExposedView {
    std::shared_ptr<ModelTask> task;
    std::shared_ptr<FilmSlot> film;  ///< Free again once all its views are developed.
    int place = 0;                   ///< In the film.
    int number = 0;
  };

  void admit_models(int threads) {
    ModelPreparer preparer(job_, settings_, devices_.front()->traits().bvh_layout, threads);
    while (go_on(0)) {
      const std::optional<ModelEntry> model = queue_.next();
      std::optional<PreparedModel> prepared =
          model ? preparer.prepare(*model, [this] { return go_on(0); }) : std::nullopt;
      if (!prepared) return;
      const LoadReply& reply = prepared->loaded.reply;
      add_stats({.load_seconds = reply.load_seconds, .build_seconds = reply.build_seconds});
      if (prepared->outcome.status >= ModelStatus::kept) {
        queue_.done(prepared->outcome);
      } else {
        prepared_models_.put(std::move(*prepared));
      }
    }
  }

  void sample_models(Device& device) {
    Scheduler scheduler({&device});
    const double busy_before = device.busy_seconds();
    for (bool works = true; works && go_on(0);) {
      std::optional<PreparedModel> prepared = prepared_models_.take();
      if (!prepared) break;
      const auto task = std::make_shared<ModelTask>(std::move(*prepared), job_.views.count, 0);
      try {
        for (int first = 0; first < job_.views.count && sample_batch(scheduler, task, first);) first += batch_;
      } catch (const Error& error) {
        works = still_works(device);
        ModelOutcome outcome = task->prepared.outcome;
        outcome.status = works ? ModelStatus::failed : ModelStatus::downed_device;
        outcome.message = outcome.model.file + ": " + error.what();
        queue_.done(outcome);
      }
      task->prepared.loaded.message = {};
    }
    add_stats({.gpu_seconds = device.busy_seconds() - busy_before});
  }

  /// False if the run is stopped.
  bool sample_batch(Scheduler& scheduler, const std::shared_ptr<ModelTask>& task, int first) {
    const std::optional<FilmSlot*> free = free_films_.take();
    if (!free) return false;
    const std::shared_ptr<FilmSlot> film(*free, [this](FilmSlot* slot) { free_films_.put(slot); });
    const int views = std::min(batch_, job_.views.count - first);
    RenderOptions options = job_.render;
    options.progress = [&](double share) { return go_on((first + share * views) / job_.views.count); };
    const TraceSettings settings = trace_settings(job_.film, options, views);
    if (!*film || (*film)->film.layout().views != views) film->emplace(settings.layout, options);

    const ScopedTimer timer("sample views");
    PreparedModel& prepared = task->prepared;
    (*film)->order = visible_tiles(scattered_tiles(settings.layout), prepared.loaded.reply.boxes,
                                   std::span(prepared.viewpoints).subspan(first, views), settings);
    scheduler.load(prepared.loaded.drop_views(first == 0 ? 0 : batch_));
    const Sampled sampled = expose(scheduler, settings, job_.film, options, **film);
    if (sampled.stopped) return false;
    task->seconds += timer.seconds();
    add_stats({.sample_seconds = timer.seconds(),
               .samples = (*film)->samples() * views,
               .views = static_cast<std::uint64_t>(views),
               .rays = sampled.rays});
    for (int place = 0; place < views; ++place) exposed_.put({task, film, place, first + place});
    return true;
  }

  void write_views() {
    Picture picture;
    while (std::optional<ExposedView> view = exposed_.take()) {
      const ScopedTimer timer("write view");
      darkroom_.develop(**view->film, view->place, picture);
      view->film.reset();
      if (job_.render.aovs.normal) {
        for (Aovs& pixel : picture.aovs.pixels) pixel.normal = to_z_up(pixel.normal);
      }
      ModelTask& task = *view->task;
      save(picture, task.prepared.folder / job_.view_name(view->number), job_.save);
      task.seconds += timer.seconds();
      if (--task.unwritten_views == 0) finish(task);
      add_stats({.write_seconds = timer.seconds()});
    }
  }

  void finish(ModelTask& task) {
    PreparedModel& prepared = task.prepared;
    write_file(prepared.folder / transforms_name,
               transforms_json(job_, prepared.loaded.reply.fit, prepared.viewpoints));
    prepared.outcome.seconds += task.seconds;
    queue_.done(prepared.outcome);
  }

  bool go_on(double share) {
    if (job_.render.progress && !job_.render.progress(share)) halted_ = true;
    return !halted_;
  }

  /// Views that are sampled already are still written.
  void halt() {
    halted_ = true;
    prepared_models_.close();
    free_films_.close();
    exposed_.close();
  }

  void add_stats(const DatasetStats& more) {
    const std::scoped_lock lock(stats_mutex_);
    stats_.add(more);
  }

  const DatasetJob& job_;
  const ModelQueue& queue_;
  std::vector<Device*> devices_;
  std::uint64_t settings_;
  Darkroom darkroom_;
  int batch_;
  std::vector<FilmSlot> films_;
  BoundedQueue<FilmSlot*> free_films_;
  BoundedQueue<PreparedModel> prepared_models_;
  BoundedQueue<ExposedView> exposed_{std::numeric_limits<std::size_t>::max()};  // The films limit it.
  std::atomic<bool> halted_ = false;
  std::mutex stats_mutex_;
  DatasetStats stats_;
};

}  // namespace

DatasetStats render_models(const DatasetJob& job, const Devices& devices, const ModelQueue& queue) {
  return Pipeline(job, devices, queue).run();
}

}  // namespace cutrace
