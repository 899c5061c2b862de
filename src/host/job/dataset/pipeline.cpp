// Three kinds of thread work at once. Some prepare models, each through a loader process, and hand them to an idle
// render context. One for each context renders a model's views in batches. The rest denoise and write single views.
// Contexts and pictures are borrowed from pools, so no kind of thread runs far ahead, and memory stays flat.
#include "host/job/dataset/pipeline.h"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "host/job/dataset/model_preparer.h"
#include "host/job/dataset/transforms_file.h"
#include "host/render/denoiser.h"
#include "host/render/render_buffers.h"
#include "host/render/scene_source.h"
#include "host/scene/members.h"
#include "host/system/output_file.h"
#include "host/system/pool.h"
#include "host/system/scoped_timer.h"
#include "host/system/thread_count.h"
#include "host/system/thread_pool.h"
#include "host/system/together.h"

namespace cutrace {
namespace {

/// Enough views to fill the device several times over, so that it seldom drains.
int views_in_batch(const DatasetJob& job, const Device::Traits& traits) {
  // With a noise level, the samples of the AOVs follow the noisiest tile of the film, which must not be another view's.
  if (job.render.noise > 0 && (job.render.aovs.any() || job.render.denoise)) return 1;
  const std::uint32_t tiles = std::max(16 * traits.full_load, 1024U);
  const std::uint32_t view_tiles = trace_settings(job.film, job.render).layout.tiles_per_view();
  // All the skies of a batch are in memory at once.
  constexpr int most_skies = 32;
  const int most = job.planner || std::ssize(job.lighting.skies->folder_files()) > most_skies ? most_skies : most_views;
  return std::clamp(static_cast<int>(tiles / view_tiles), 1, std::min(job.frame_count(), most));
}

/// Returns the first frame of each batch, and then the number of frames. The frames of a batch have one pose.
std::vector<int> batch_starts(const PreparedModel& model, int most_frames) {
  std::vector starts{0};
  for (int frame = 1; frame < std::ssize(model.frames); ++frame) {
    const bool moved =
        model.loaded.reply.moves && model.frames[frame].viewpoint.time != model.frames[frame - 1].viewpoint.time;
    if (moved || frame - starts.back() == most_frames) starts.push_back(frame);
  }
  starts.push_back(static_cast<int>(model.frames.size()));
  return starts;
}

double mean_alpha(const Image& image) {
  double sum = 0;
  for (const glm::vec4& pixel : image.pixels) sum += pixel.a;
  return sum / static_cast<double>(image.pixels.size());
}

/// A GPU that has had a bad access refuses everything from then on, whereas one that ran out of memory recovers.
bool still_works(const Devices& device) {
  const Scene scene{.film = {.width = tile_side, .height = tile_side, .spp = 1}, .objects = {{Sphere{}}}};
  try {
    Renderer(device).render(scene);
    return true;
  } catch (const Error&) {
    return false;
  }
}

class Pipeline {
 public:
  Pipeline(const DatasetJob& job, const Devices& devices, const ModelQueue& queue)
      : job_(job),
        devices_(devices),
        queue_(queue),
        layout_(devices.bvh_layout()),
        settings_(job),
        search_(job),
        migration_(job, settings_),
        batch_(views_in_batch(job, devices.all.front()->traits())) {
    if (job.render.denoise) denoiser_.emplace(devices.all.front()->traits().gpu);
    for (int round = 0; round < renders_; ++round) {
      for (const auto& device : devices.all) samplers_.add(Devices{{device}}, job);
    }
    working_samplers_ = samplers_.items().size();
    for (std::size_t i = 0; i < 3 * devices.all.size() * batch_; ++i) pictures_.add();
  }

  DatasetStats run() {
    const std::size_t threads = thread_count();
    const std::size_t devices = devices_.all.size();
    const double busy_before = devices_.busy_seconds();
    const std::size_t loaders = std::min(threads, std::clamp<std::size_t>(threads / 2, 2, 4 + 4 * devices));
    {
      // Views that are rendered already are still written after a halt.
      ThreadPool writers(std::min({threads, pictures_.items().size(), 16 * devices}));
      ThreadPool renderers(samplers_.items().size());
      run_together(loaders, [&](std::size_t) { guarded([&] { prepare_models(renderers, writers); }); });
    }
    if (failure_) std::rethrow_exception(failure_);
    for (const Sampler& sampler : samplers_.items()) {
      const RenderStats own = sampler.context.stats();
      stats_.add({.sample_seconds = own.render_seconds / renders_, .rays = own.rays});
    }
    stats_.add({.gpu_seconds = devices_.busy_seconds() - busy_before, .devices = static_cast<int>(devices)});
    return stats_;
  }

 private:
  struct Sampler {
    Sampler(const Devices& own, const DatasetJob& job) : device(own), context(own, job.film, job.render) {}
    Devices device;
    RenderContext context;
  };

  struct ModelTask {
    ModelTask(PreparedModel model, int most_frames)
        : prepared(std::move(model)),
          starts(batch_starts(prepared, most_frames)),
          alphas(prepared.frames.size()),
          unwritten_views(starts.back()) {}

    [[nodiscard]] int batches() const { return static_cast<int>(starts.size()) - 1; }

    PreparedModel prepared;
    std::vector<int> starts;
    Scene scene;  // Only a model with several poses has values here.
    std::shared_ptr<SceneSource> source;
    std::vector<double> alphas;  // The mean of each view.
    std::atomic<int> unwritten_views;
    std::atomic<double> seconds = 0;
    std::atomic<int> next_batch = 0;
    std::atomic<int> renderers = 0;  // So many contexts still need the baked scene.
    std::atomic<bool> failed = false;
  };

  /// A sky that cannot be read is no fault of the model's, and ends the run.
  struct SkyError : std::runtime_error {
    using runtime_error::runtime_error;
  };

  void make_source(ModelTask& task, bool shared) {
    const LoadedModel& loaded = task.prepared.loaded;
    if (!loaded.reply.moves) {
      task.source = std::make_shared<SceneSource>(loaded.baked(), loaded.reply.boxes);
      return;
    }
    const ScopedTimer timer("build");
    Serializer::unpack(loaded.message.text(scene_part), task.scene);
    task.source = std::make_shared<SceneSource>(task.scene, BakeOptions{job_.render.accel, layout_}, shared);
    task.source->culling_boxes = loaded.reply.boxes;
    add_stats({.build_seconds = timer.seconds()});
  }

  void prepare_models(ThreadPool& renderers, ThreadPool& writers) {
    ModelPreparer preparer(job_, settings_, search_, migration_, layout_, thread_count());
    while (go_on(0)) {
      const std::optional<ModelEntry> model = queue_.next();
      auto prepared = model ? preparer.prepare(*model, [this] { return go_on(0); }) : std::nullopt;
      if (!prepared) return;
      const LoadReply& reply = prepared->loaded.reply;
      add_stats({.load_seconds = reply.load_seconds, .build_seconds = reply.build_seconds});
      if (prepared->outcome.status >= ModelStatus::kept) {
        queue_.done(prepared->outcome);
        continue;
      }
      const auto task = std::make_shared<ModelTask>(std::move(*prepared), batch_);
      // Contexts share a model's batches, so that one starts while the last drains.
      const int contexts = std::min(renders_, task->batches());
      make_source(*task, contexts > 1);
      task->renderers = contexts;
      for (int i = 0; i < contexts; ++i) {
        renderers.submit([this, task, &writers, sampler = samplers_.take()](std::size_t) mutable {
          if (!halted_ && task->next_batch < task->batches()) guarded([&] { render_or_fail(sampler, task, writers); });
          if (--task->renderers > 0) return;
          task->source = nullptr;
          task->scene = {};
          task->prepared.loaded.message = {};
        });
      }
    }
  }

  void render_or_fail(Pool<Sampler>::Lease& sampler, const std::shared_ptr<ModelTask>& task, ThreadPool& writers) {
    try {
      render_model(sampler->context, task, writers);
    } catch (const Error& error) {
      const bool works = still_works(sampler->device);
      ModelOutcome outcome = task->prepared.outcome;
      outcome.status = works ? ModelStatus::failed : ModelStatus::downed_device;
      outcome.message = outcome.model.file + ": " + error.what();
      if (!task->failed.exchange(true)) queue_.done(outcome);
      if (works) return;
      // The last context to fail goes back to the pool, so that no thread waits there for ever.
      if (--working_samplers_ == 0) halted_ = true;
      if (!halted_) sampler.release();  // NOLINT(bugprone-unused-return-value): the pool still owns it
    }
  }

  [[nodiscard]] std::vector<ViewLighting> lightings_of(std::span<const DatasetFrame> frames) const try {
    std::vector<ViewLighting> lightings;
    lightings.reserve(frames.size());
    for (const DatasetFrame& frame : frames) lightings.push_back(view_lighting(frame.lighting, *job_.lighting.skies));
    return lightings;
  } catch (const Error& error) {
    throw SkyError(error.what());
  }

  void render_model(RenderContext& context, const std::shared_ptr<ModelTask>& task, ThreadPool& writers) {
    const std::span<const DatasetFrame> frames = task->prepared.frames;
    std::vector<View> views;
    views.reserve(frames.size());
    for (const DatasetFrame& frame : frames)
      views.push_back(
          view_from(frame.viewpoint, task->prepared.outcome.name, static_cast<int>(views.size()), job_.aspect()));
    context.set_scene(task->source, frames[0].viewpoint.time);
    context.set_cameras(views);
    if (!job_.lighting_varies()) context.set_lighting(lightings_of(frames.first(1))[0]);
    for (int batch = 0; !task->failed && (batch = task->next_batch++) < task->batches();) {
      const ScopedTimer timer("render views");
      const int first = task->starts[batch];
      const int count = task->starts[batch + 1] - first;
      const auto progress = [&](double fraction) { return go_on((first + fraction * count) / frames.size()); };
      context.set_time(frames[first].viewpoint.time);
      context.select_views(first, count);
      if (job_.lighting_varies()) context.set_lighting(lightings_of(frames.subspan(first, count)));
      if (!context.render({.spp = job_.film.spp, .progress = progress})) return;
      task->seconds += timer.seconds();
      add_stats({.samples = context.stats().samples * count, .views = static_cast<std::uint64_t>(count)});
      for (int view = first; view < first + count; ++view) {
        Pool<Picture>::Lease picture = pictures_.take();
        context.resolve(*picture, view - first);
        writers.submit([this, task, view, picture = std::move(picture)](std::size_t) {
          guarded([&] { write_view(*task, view, *picture); });
        });
      }
    }
  }

  void write_view(ModelTask& task, int view, Picture& picture) {
    const ScopedTimer timer("write view");
    const PreparedModel& model = task.prepared;
    task.alphas[view] = mean_alpha(picture.color);
    if (denoiser_) denoiser_->denoise(picture);
    if (job_.render.aovs.normal || job_.render.aovs.position) {
      for (Aovs& pixel : picture.aovs.pixels) {
        pixel.normal = to_z_up(pixel.normal);
        pixel.position = to_z_up(pixel.position);
      }
    }
    save(picture, model.folder->path() / job_.view_name(view), job_.save);
    if (job_.camera_files)
      write_file(model.folder->path() / view_file_name(view, camera_ending), camera_npy(model.frames[view].viewpoint));
    task.seconds += timer.seconds();
    if (--task.unwritten_views == 0) finish_model(task);
    add_stats({.write_seconds = timer.seconds()});
  }

  void finish_model(ModelTask& task) {
    PreparedModel& model = task.prepared;
    const LoadReply& reply = model.loaded.reply;
    if (const auto empty = std::ranges::count(task.alphas, 0.0); empty > 0)
      model.warn(fmt::format("nothing of it is seen in {} of its {} views", empty, model.frames.size()));
    model.record.figures = reply.figures;
    model.record.figures->coverage = std::round(std::ranges::min(task.alphas) * 1e6) / 1e6;
    for (int split = 0; job_.splits && split < std::ssize(split_names); ++split)
      write_file(model.folder->path() / split_file_name(split_names[split]),
                 split_json(job_, reply.fit, model.frames, split));
    model.folder->finish(model.record, transforms_json(job_, reply.fit, model.frames));
    model.outcome.figures = model.record.figures;
    model.outcome.seconds += task.seconds;
    queue_.done(model.outcome);
  }

  bool go_on(double fraction) {
    if (job_.render.progress && !job_.render.progress(fraction)) halted_ = true;
    return !halted_;
  }

  /// The first exception halts the run, which throws it at its end.
  void guarded(const std::function<void()>& work) {
    try {
      work();
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
      halted_ = true;
    }
  }

  void add_stats(const DatasetStats& more) {
    const std::scoped_lock lock(mutex_);
    stats_.add(more);
  }

  const DatasetJob& job_;
  const Devices& devices_;
  const ModelQueue& queue_;
  BvhLayout layout_;
  SettingsHash settings_;
  FolderSearch search_;
  Migration migration_;
  int batch_;
  int renders_ =
      std::ranges::min(devices_.all, {}, [](const auto& own) { return own->traits().renders; })->traits().renders;
  std::optional<Denoiser> denoiser_;
  Pool<Sampler> samplers_;
  Pool<Picture> pictures_;
  std::atomic<std::size_t> working_samplers_;
  std::atomic<bool> halted_ = false;
  std::mutex mutex_;
  std::exception_ptr failure_;
  DatasetStats stats_;
};

}  // namespace

DatasetStats render_models(const DatasetJob& job, const Devices& devices, const ModelQueue& queue) {
  return Pipeline(job, devices, queue).run();
}

}  // namespace cutrace
