#include "host/view/live_scene.h"

#include <algorithm>
#include <cmath>

#include "host/render/devices.h"
#include "host/render/scene_source.h"
#include "host/system/scoped_timer.h"

namespace cutrace::view {
namespace {

constexpr double preview_seconds = 0.03;

/// The options of the pictures that follow a drag.
RenderOptions preview_options(RenderOptions options) {
  options.noise = 0;
  options.sampling = Sampling::plain;  // A pilot would take longer than the preview.
  return options;
}

/// The pixel size at which a film has about so many pixels.
int pixel_size_for(const FilmSettings& film, double pixels) {
  return static_cast<int>(std::ceil(std::sqrt(1.0 * film.width * film.height / pixels)));
}

/// A size that is nearly right stays, so that the preview does not flicker between two.
int next_pixel_size(int size, double seconds) {
  const double fitting = size * std::sqrt(seconds / preview_seconds);
  return fitting > size || fitting < 0.9 * (size - 1) ? static_cast<int>(std::ceil(fitting)) : size;
}

}  // namespace

LiveScene::LiveScene(Scene scene, const Devices& devices, const RenderOptions& options)
    : scene_(std::move(scene)),
      source_(
          std::make_shared<SceneSource>(scene_, BakeOptions{options.accel, devices.bvh_layout()}, /*is_shared=*/true)),
      preview_(devices, source_, preview_options(options)),
      full_(devices, source_, options),
      pixel_size_(pixel_size_for(scene_.film, 10'000)) {}

Frame LiveScene::preview(Shot shot) {
  const ScopedTimer timer("preview");
  shot.pixel_size = pixel_size_;
  Frame frame = *preview_.step(shot, {.spp = 1});
  frame.done = false;
  // Where posing an animation takes most of the time, fewer pixels than these would gain nothing.
  pixel_size_ = std::min(next_pixel_size(shot.pixel_size, timer.seconds()), pixel_size_for(scene_.film, 4000));
  return frame;
}

std::optional<Frame> LiveScene::refine(const Shot& shot, double seconds, const std::function<bool()>& wanted) {
  return full_.step(shot, {.spp = scene_.film.spp, .seconds = seconds, .progress = [&](double) { return wanted(); }});
}

}  // namespace cutrace::view
