#include "host/view/viewport.h"

#include "host/bake/cameras.h"
#include "host/import/scene_file/scene_file.h"
#include "host/render/aov_table.h"
#include "host/render/scene_source.h"

namespace cutrace::view {

Viewport::Viewport(const Devices& devices, std::shared_ptr<SceneSource> source, const RenderOptions& options)
    : scene_(*source->scene), options_(options), context_(devices, scene_.film, options) {
  context_.set_scene(std::move(source));
}

void Viewport::restart(const Shot& shot) {
  const std::optional<Shot> before = std::exchange(shot_, std::nullopt);
  FilmSettings film = scene_.film;
  film.width = std::max(film.width / shot.pixel_size, 1);
  film.height = std::max(film.height / shot.pixel_size, 1);
  RenderOptions options = options_;
  options.denoise = shot.aovs;
  for (const AovKind& kind : aov_kinds) options.aovs.*kind.wanted = shot.aovs;
  context_.set_settings(film, options);
  if (!before || before->time != shot.time) context_.set_time(shot.time);
  std::vector<View> views;
  if (shot.camera) views.push_back(view_at(scene_, parse_camera({"camera", *shot.camera}), shot.time));
  context_.set_cameras(views);
  shot_ = shot;
}

std::optional<Frame> Viewport::step(const Shot& shot, const RenderGoal& goal) {
  std::optional<Frame> frame;
  thread_.submit([&](std::size_t) { frame = step_here(shot, goal); }).get();
  return frame;
}

std::optional<Frame> Viewport::step_here(const Shot& shot, const RenderGoal& goal) {
  if (goal.progress && !goal.progress(0)) return std::nullopt;
  // AOVs that are no longer wanted are kept, so that a user can compare passes and lose no samples.
  Shot with_aovs = shot;
  with_aovs.aovs = true;
  if (shot_ != shot && shot_ != with_aovs) restart(shot);

  const RenderStats before = context_.stats();
  if (!context_.render(goal)) return std::nullopt;
  const RenderStats after = context_.stats();
  const bool traced = after.rays > before.rays;
  const double seconds = after.sample_seconds + after.pilot_seconds - before.sample_seconds - before.pilot_seconds;
  if (traced) rays_per_second_ = static_cast<double>(after.rays - before.rays) / seconds;
  Frame frame{.samples = after.samples,
              .rays_per_second = rays_per_second_,
              .done = after.samples >= goal.spp || (options_.noise > 0 && !traced)};
  context_.resolve(frame.picture);
  return frame;
}

}  // namespace cutrace::view
