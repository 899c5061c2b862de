#include "cutrace/context.h"

#include "host/render/aov_table.h"
#include "host/render/checkpoint_file.h"
#include "host/render/denoiser.h"
#include "host/render/devices.h"
#include "host/render/learn/sampling_plan.h"
#include "host/render/portal_probe.h"
#include "host/render/sampling.h"
#include "host/render/scene_source.h"
#include "host/system/fail.h"
#include "host/system/scoped_timer.h"
#include "host/system/together.h"

namespace cutrace {

struct RenderContext::State {
  template <class Update>
  void update_scenes(const Update& update) {
    run_together(scenes.size(), [&](std::size_t i) { update(scenes[i]); });
  }

  void upload_cameras(BakedCameras baked) {
    update_scenes([&](DeviceScene& scene) { scene.set_cameras(baked); });
    if (!baked.see_the_same_as(cameras)) has_portals = false;
    cameras = std::move(baked);
    has_plan = false;
  }

  [[nodiscard]] BakedCameras scene_camera() const {
    return source->scene != nullptr ? bake_scene_camera(*source->scene, time, origin()) : BakedCameras{};
  }

  [[nodiscard]] const glm::dvec3& origin() const { return scenes.front().header().origin; }

  /// Sizes and empties the buffers at their first use after a change, since several changes may follow one another.
  RenderBuffers& current_buffers() {
    if (has_buffers) return buffers;
    settings = trace_settings(film, options, view_count);
    buffers.reset(settings.layout);
    if (!views.empty())
      cull_tiles(buffers.order, source->culling_boxes, std::span(views).subspan(first_view), settings);
    for (DeviceScene& scene : scenes) scene.set_first_view(first_view);
    has_buffers = true;
    return buffers;
  }

  void take_up_mesh(int mesh) {
    if (!source->baker || source->shared) fail("a scene that is shared or already baked cannot be changed");
    if (!source->baker->update_mesh(mesh)) return;
    for (DeviceScene& scene : scenes) scene.forget();
  }

  void replace_lighting(std::span<const ViewLighting> chosen, bool for_each) {
    has_buffers = false;
    if (chosen.empty() && lightings.empty()) return;
    std::ranges::for_each(chosen, check_lighting);
    lightings.assign(chosen.begin(), chosen.end());
    lighting_for_each_view = for_each && !chosen.empty();
    has_lighting = has_portals = has_plan = false;
  }

  void upload_lighting() {
    if (lighting_for_each_view && std::ssize(lightings) != view_count)
      fail("{} views are selected, but there are {} lightings", view_count, lightings.size());
    if (!has_lighting)
      update_scenes([&](DeviceScene& scene) { scene.set_lighting(lightings, lighting_for_each_view); });
    has_lighting = true;
  }

  /// The portals follow from the scene and the cameras as they are now, and never from earlier ones.
  void find_portals() {
    if (!has_portals && !lighting_for_each_view && may_have_portals(scenes.front().view())) {
      const Enclosure enclosure = probe_enclosure(scenes.front().device(), scenes.front().view(), cameras, stats.rays);
      update_scenes([&](DeviceScene& scene) { scene.set_enclosure(enclosure); });
    }
    has_portals = true;
  }

  void use_plan(SamplingPlan chosen) {
    plan = std::move(chosen);
    for (DeviceScene& scene : scenes) scene.set_guide(plan.guide), scene.set_caustics(plan.caustics);
    const Region& region = settings.layout.region;
    stats.sampling = {1.0 * plan.caustics.light_paths / region.width / region.height, !plan.guide.cells.empty()};
  }

  /// Like the portals, the plan follows from all of the cameras, whichever are selected. Returns false if cancelled.
  bool plan_samples(const RenderGoal& goal) {
    if (has_plan || goal.spp <= 0) return true;
    use_plan({});
    has_plan = true;
    if (options.sampling == Sampling::plain || lighting_for_each_view) return true;
    const ScopedTimer timer("pilot");
    DeviceScene& scene = scenes.front();
    scene.set_first_view(0);
    Pilot pilot(scene, settings, static_cast<int>(cameras.views()));
    pilot.go_on = [&] {
      // A render with a checkpoint stops at each save, and would never get past its pilot.
      has_plan = open_ended || !goal.progress || goal.progress(0);
      return has_plan && (options.time_limit == 0 || timer.seconds() < options.time_limit / 8);
    };
    use_plan(plan_sampling(pilot, open_ended || options.time_limit > 0 ? std::numeric_limits<int>::max() : film.spp));
    scene.set_first_view(first_view);
    stats.rays += pilot.rays();
    stats.pilot_seconds += timer.seconds();
    return has_plan;
  }

  SampleIdentity identity(const FilmSettings& with_film, const RenderOptions& with_options) {
    if (!scene_hash) scene_hash = scene_fingerprint(*source->scene, time);
    return sample_identity(with_lightings(*scene_hash, lightings),
                           std::span(views).subspan(first_view, views.empty() ? 0 : view_count), with_film,
                           options_in_effect(*source->scene, with_options));
  }

  Devices devices;
  FilmSettings film;
  RenderOptions options;
  TraceSettings settings = trace_settings(film, options);
  std::vector<DeviceScene> scenes = [this] {
    std::vector<DeviceScene> each;
    each.reserve(devices.all.size());
    for (const auto& device : devices.all) each.emplace_back(*device);
    return each;
  }();
  Scheduler scheduler{scenes};
  RenderBuffers buffers{*devices.all.front(), options};
  std::unique_ptr<Denoiser> denoiser;

  std::shared_ptr<SceneSource> source;
  double time = 0;
  std::vector<View> views;  // This is empty while the scene's camera is in use.
  BakedCameras cameras;
  std::vector<ViewLighting> lightings;  // This is empty while the scene's lighting is in use.
  bool lighting_for_each_view = false;
  bool has_lighting = false;
  int first_view = 0;
  int view_count = 1;
  bool has_buffers = false;
  bool has_portals = false;
  SamplingPlan plan;
  bool has_plan = false;
  bool open_ended = false;  // The samples are kept in a checkpoint, so any number of them may follow.
  std::optional<std::uint64_t> scene_hash;
  RenderStats stats;
};

RenderContext::RenderContext(const Devices& devices, const FilmSettings& film, const RenderOptions& options)
    : state_(new State{devices, film, options}) {}

RenderContext::RenderContext(const Scene& scene, const Renderer& renderer, const RenderOptions& options, double seconds)
    : RenderContext(*renderer.devices_, scene.film, options) {
  // The denoiser is first, so that a missing library is told before a long build.
  if (options.denoise) state_->denoiser = std::make_unique<Denoiser>(state_->buffers.device().traits().gpu);
  const ScopedTimer timer("build");
  set_scene(std::make_shared<SceneSource>(scene, BakeOptions{options.accel, state_->devices.bvh_layout()}), seconds);
  state_->current_buffers();
  state_->stats.build_seconds = timer.seconds();
}

RenderContext::RenderContext(RenderContext&&) noexcept = default;
RenderContext& RenderContext::operator=(RenderContext&&) noexcept = default;
RenderContext::~RenderContext() = default;

void RenderContext::set_scene(std::shared_ptr<SceneSource> source, double seconds, std::span<const int> moved_meshes) {
  State& state = *state_;
  if (source->copies.empty()) {
    for (DeviceScene& scene : state.scenes) scene.forget();
  } else if (source != state.source) {
    for (std::size_t i = 0; i < state.scenes.size(); ++i) state.scenes[i].use(source->copies.at(i));
    state.has_lighting = state.has_portals = false;
  }
  state.source = std::move(source);
  for (const int mesh : moved_meshes) state.take_up_mesh(mesh);
  set_time(seconds);
}

void RenderContext::set_settings(const FilmSettings& film, const RenderOptions& options) {
  state_->film = film;
  state_->options = options;
  state_->buffers.set_options(options);
  state_->has_buffers = state_->has_plan = false;
}

void RenderContext::set_time(double seconds) {
  if (!std::isfinite(seconds)) fail("the time must be finite, not {}", seconds);
  State& state = *state_;
  SceneSource& source = *state.source;
  state.time = seconds;
  state.scene_hash.reset();
  state.has_buffers = state.has_plan = false;
  {
    const std::scoped_lock lock(source.mutex);
    if (source.baker) source.baked = source.baker->pose(seconds);
    if (source.baked.header().sections != state.scenes.back().header().sections)
      state.has_lighting = state.has_portals = false;
    state.update_scenes([&](DeviceScene& scene) { scene.update(source.baked, !source.shared); });
  }
  if (state.views.empty()) state.upload_cameras(state.scene_camera());
}

void RenderContext::update_mesh(int mesh) {
  state_->take_up_mesh(mesh);
  set_time(state_->time);
}

void RenderContext::set_cameras(std::span<const View> views) {
  State& state = *state_;
  state.upload_cameras(views.empty() ? state.scene_camera()
                                     : bake_views(views, 1.0 * state.film.width / state.film.height, state.origin()));
  state.views.assign(views.begin(), views.end());
  select_views(0, static_cast<int>(state.cameras.views()));
}

void RenderContext::select_views(int first, int count) {
  State& state = *state_;
  if (first < 0 || count < 1 || count > static_cast<std::int64_t>(state.cameras.views()) - first)
    fail("{} views from number {} cannot be selected: there are {}", count, first, state.cameras.views());
  state.first_view = first;
  state.view_count = count;
  state.has_buffers = false;
}

void RenderContext::set_lighting(const ViewLighting& lighting) { state_->replace_lighting({&lighting, 1}, false); }

void RenderContext::set_lighting(std::span<const ViewLighting> lightings) { state_->replace_lighting(lightings, true); }

bool RenderContext::render() { return render(default_goal(state_->film, state_->options)); }

bool RenderContext::render(const RenderGoal& goal) {
  State& state = *state_;
  const ScopedTimer timer("render");
  RenderBuffers& buffers = state.current_buffers();
  state.upload_lighting();
  state.find_portals();
  const bool planned = state.plan_samples(goal);

  const double sampling_began = timer.seconds();
  const double busy_before = state.devices.busy_seconds();
  const RenderOptions& options = state.options;
  const std::uint32_t most = any_averaged(options.aovs) || options.denoise ? 64 : 1;
  // Where surfaces let some rays pass, guides from the colour's own samples share its noise, which the denoiser keeps.
  const bool cut_out = (state.scenes[0].view().material_traits & device::trait::cut_out) != 0;
  const std::uint32_t least = options.denoise && cut_out ? most : 1;
  RenderGoal rest = goal;
  if (rest.seconds) *rest.seconds -= sampling_began;
  const Sampled color = planned ? sample_color(state.scheduler, state.settings, state.plan.caustics, rest, buffers)
                                : Sampled{.stopped = true};
  const Sampled aovs =
      color.stopped ? Sampled{} : sample_aovs(state.scheduler, state.settings, goal, least, most, buffers);

  RenderStats& stats = state.stats;
  stats.rays += color.rays + aovs.rays;
  stats.gpu_seconds += state.devices.busy_seconds() - busy_before;
  stats.sample_seconds += timer.seconds() - sampling_began;
  stats.render_seconds += timer.seconds();
  stats.cancelled = color.stopped || aovs.stopped;
  return !stats.cancelled;
}

void RenderContext::resolve(Picture& picture, int view) {
  State& state = *state_;
  if (view < 0 || view >= state.view_count) fail("there is no view {}: {} are selected", view, state.view_count);
  const ScopedTimer timer("picture");
  RenderBuffers& buffers = state.current_buffers();
  const bool has_aovs = buffers.aov_samples > 0;
  const auto fit = [](auto& raster, const Region& region) {
    raster.width = region.width;
    raster.height = region.height;
    raster.pixels.resize(std::size_t{1} * region.width * region.height);
    return raster.pixels.empty() ? nullptr : raster.pixels.data();
  };
  const Region region = buffers.layout().region;
  buffers.resolve(view, 1, state.film, {fit(picture.color, region), fit(picture.aovs, has_aovs ? region : Region{})});
  picture.transparent = state.options.transparent;
  picture.exposure = state.film.exposure;
  picture.tonemap = state.film.tonemap;
  picture.aov_set = has_aovs ? state.options.aovs : AovSet{};
  if (state.denoiser && has_aovs) state.denoiser->denoise(picture);
  state.stats.render_seconds += timer.seconds();
  ++state.stats.frames;
}

void RenderContext::resolve(const ResolveTarget& target) {
  const ScopedTimer timer("picture");
  state_->current_buffers().resolve(0, state_->view_count, state_->film, target);
  state_->stats.render_seconds += timer.seconds();
  state_->stats.frames += state_->view_count;
}

void RenderContext::save(const std::filesystem::path& file) {
  save_checkpoint(file, state_->identity(state_->film, state_->options), state_->current_buffers());
}

void RenderContext::load(const std::filesystem::path& file, bool of_any_scene) {
  State& state = *state_;
  state.open_ended = true;
  state.has_plan = false;
  if (std::error_code error; status(file, error).type() == std::filesystem::file_type::not_found) return;
  CheckpointReader reader(file);
  // A release that had no choice of sampling stored none.
  RenderOptions stored = state.options;
  if (!reader.knows_sampling()) stored.sampling = Sampling::automatic;
  // Samples that were taken with opaque glass go on with it.
  RenderOptions opaque = stored;
  opaque.backdrop.reset();
  const FilmSettings opaque_film = with_defaults_of(reader.identity(), state.film, opaque);
  const bool was_opaque = state.identity(opaque_film, opaque).settings == reader.identity().settings;
  if (was_opaque) stored = opaque;
  const FilmSettings film = was_opaque ? opaque_film : state.film;
  RenderOptions options = state.options;
  options.backdrop = stored.backdrop;
  const TraceSettings settings = trace_settings(film, options, state.view_count);
  const SampleIdentity expected = state.identity(film, stored);
  reader.check_settings(expected);
  if (!of_any_scene) {
    const std::size_t poses = state.cameras.poses;
    const auto cameras = std::span(state.cameras.records).subspan(state.first_view * poses, state.view_count * poses);
    reader.check_scene(expected, {*state.source->scene, state.time, *state.source->baker, cameras, settings,
                                  state.scenes.front().view(), state.options.sampling});
  }
  reader.read_samples(state.current_buffers());
  state.film = film;
  state.options = options;
  state.settings = settings;
}

RenderStats RenderContext::stats() const {
  RenderStats stats = state_->stats;
  stats.samples = state_->has_buffers ? state_->buffers.mean_samples() : 0;
  return stats;
}

RenderGoal default_goal(const FilmSettings& film, const RenderOptions& options) {
  return {film.spp, options.time_limit > 0 ? std::optional(options.time_limit) : std::nullopt, false, options.progress};
}

}  // namespace cutrace
