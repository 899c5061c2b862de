#include "host/view/session.h"

#include <nlohmann/json.hpp>

#include "host/image/formats.h"
#include "host/image/picture_files.h"
#include "host/import/scene_file/writing.h"
#include "host/job/world_camera.h"
#include "host/system/fail.h"
#include "host/view/pass_colors.h"

namespace cutrace::view {
namespace {

using nlohmann::json;

/// A message may quote a file that is not UTF-8.
std::string one_line(const json& value) { return value.dump(-1, ' ', false, json::error_handler_t::replace); }

json camera_at(const Scene& scene, double time) { return json::parse(scene_file::to_text(world_camera(scene, time))); }

/// Returns null for the colour.
const AovKind* pass_named(const std::string& name) {
  const auto* kind = std::ranges::find(aov_kinds, name, &AovKind::name);
  if (kind == aov_kinds.end() && name != "color") fail("there is no pass '{}'", name);
  return kind != aov_kinds.end() ? kind : nullptr;
}

double number_in(const json& request, const char* key, double otherwise, double least, double most) {
  const double number = request.value(key, otherwise);
  if (!(number >= least && number <= most)) fail("the {} must be from {} to {}", key, least, most);
  return number;
}

}  // namespace

Session::Session(ViewJob job, const SaveOptions& save)
    : title_(job.inputs.files.front().stem().string()),
      save_(save),
      has_alpha_(job.options.transparent && !save.background),
      denoise_at_first_(job.options.denoise),
      gpu_(job.devices.all.front()->traits().gpu),
      reloader_(std::move(job)) {
  if (denoise_at_first_) denoiser();
}

Denoiser& Session::denoiser() {
  const std::scoped_lock lock(denoiser_mutex_);
  return denoiser_ ? *denoiser_ : denoiser_.emplace(gpu_);
}

std::string Session::scene() {
  reloader_.poll();
  const auto [live, version, error] = reloader_.state();
  json answer{
      {"title", title_}, {"version", version}, {"error", error}, {"denoise", denoise_at_first_}, {"passes", {"color"}}};
  for (const AovKind& kind : aov_kinds) answer["passes"].push_back(kind.name);
  if (live) {
    const Scene& scene = live->scene();
    answer.update({{"warnings", scene.warnings},
                   {"camera", camera_at(scene, 0)},
                   {"width", scene.film.width},
                   {"height", scene.film.height},
                   {"spp", scene.film.spp},
                   {"exposure", scene.film.exposure},
                   {"duration", scene.animation.duration},
                   {"fps", scene.animation.fps}});
  }
  return one_line(answer);
}

std::optional<std::string> Session::frame(const std::string& request) {
  const json asked = json::parse(request);
  const std::shared_ptr<LiveScene> live = reloader_.state().live;
  if (!live) fail("no scene has loaded yet");
  const bool is_preview = asked.value("preview", false);
  const bool denoise = asked.value("denoise", false) && !is_preview;
  const AovKind* pass = pass_named(asked.value("pass", "color"));
  const double exposure = number_in(asked, "exposure", live->scene().film.exposure, -100, 100);
  const double seconds = number_in(asked, "seconds", 0, 0, 60);
  const Format format = format_of("frame." + asked.value("format", has_alpha_ ? "png" : "jpg"));
  if (is_video(format)) fail("a frame cannot be a video");
  Shot shot{.time = number_in(asked, "time", 0, 0, 1e9), .aovs = denoise || pass != nullptr};
  if (asked.contains("camera")) shot.camera = asked["camera"].get<std::string>();
  Denoiser* filter = denoise && pass == nullptr ? &denoiser() : nullptr;

  const std::int64_t epoch = asked.contains("epoch") ? asked["epoch"].get<std::int64_t>() : ++epoch_;
  std::optional<Frame> frame =
      is_preview ? live->preview(shot) : live->refine(shot, seconds, [&] { return epoch == epoch_; });
  if (!frame) return std::nullopt;
  Picture& picture = frame->picture;
  picture.exposure = exposure;
  if (filter != nullptr) filter->denoise(picture);
  if (pass != nullptr && format != Format::exr) show_pass(*pass, picture);
  if (pass == nullptr) picture.aov_set = {};

  const json status{{"epoch", epoch},
                    {"samples", frame->samples},
                    {"rays_per_second", frame->rays_per_second},
                    {"done", frame->done},
                    {"camera", camera_at(live->scene(), shot.time)}};
  return one_line(status) + '\n' + encode_picture(picture, format, save_);
}

}  // namespace cutrace::view
