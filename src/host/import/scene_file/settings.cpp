#include "host/import/scene_file/settings.h"

#include <fmt/core.h>

#include "host/import/scene_file/arrays.h"
#include "host/import/scene_file/fields.h"
#include "host/import/staging/studio.h"
#include "host/scene/validate.h"
#include "host/system/limits.h"
#include "host/system/reflection.h"

namespace cutrace::scene_file {
namespace {

/// Points the camera along the matrix's -Z, at the distance that is in focus.
void place_camera(const glm::dmat4& to_world, const Fields& fields, Camera& camera) {
  if (glm::determinant(glm::dmat3(to_world)) < 0) fields.fail("matrix", "a camera's matrix must not mirror");
  if (!camera.focus_distance && !holds_at_keys([](double diameter) { return diameter == 0; }, camera.aperture)) {
    fields.fail("aperture", R"(with a "matrix", an "aperture" needs a "focus_distance")");
  }
  const glm::dvec3 position(to_world[3]);
  camera.position = position;
  camera.look_at = position - glm::normalize(glm::dvec3(to_world[2])) * camera.focus_distance.value_or(1.0).at(0);
  camera.up = glm::normalize(glm::dvec3(to_world[1]));
}

}  // namespace

FilmSettings read_film(Json json, FilmSettings film) {
  Fields fields(json);
  constexpr Range side{1, limits::image_side};
  fields.read("width", film.width, side);
  fields.read("height", film.height, side);
  fields.read("spp", film.spp, {1, 1e9});
  int max_bounces = -1;
  fields.read("max_bounces", max_bounces, {0, 1e4});
  film.max_bounces_chosen |= max_bounces >= 0;
  if (max_bounces >= 0) film.max_bounces = max_bounces;
  fields.choose("filter", film.filter, filter_names);
  fields.read("exposure", film.exposure, {-64, 64});
  fields.choose("tonemap", film.tonemap, tonemap_names);
  fields.finish();
  if (static_cast<std::size_t>(film.width) * film.height > limits::image_pixels) {
    json.fail(fmt::format("an image may have at most {} pixels", limits::image_pixels));
  }
  return film;
}

Animation read_animation(Json json) {
  Animation animation;
  Fields fields(json);
  fields.read("duration", animation.duration, positive);
  fields.read("fps", animation.fps, positive);
  fields.read("shutter", animation.shutter, zero_to_one);
  fields.finish({"duration"});
  if (animation.duration * animation.fps > limits::frames) {
    json.fail(fmt::format("an animation may have at most {} frames", limits::frames));
  }
  return animation;
}

Camera read_camera(Json json, const Animation& animation, const Handles& names) {
  Camera camera;
  Fields fields(json);
  fields.read("position", camera.position, coordinates);
  fields.read("look_at", camera.look_at, coordinates);
  fields.read("up", camera.up, directions);
  const auto matrix = fields.matrix({"position", "look_at", "up"});
  fields.read("fov", camera.fov, {.min = 0, .max = 180, .open = true});
  fields.read("height", camera.height, positive);
  fields.read("aperture", camera.aperture, not_negative);
  fields.read("focus_distance", camera.focus_distance, positive);
  fields.read("shift", camera.shift, {.min = -1e4, .max = 1e4, .repeats = false});
  if (const auto parent = fields.find("parent")) camera.parent = look_up(names, *parent, "object name");
  fields.finish();
  if (matrix) place_camera(*matrix, fields, camera);
  if (camera.height && find_member(json, "fov")) {
    fields.fail("height", R"(a camera takes "fov" for perspective or "height" for an orthographic view, not both)");
  }
  if (const auto fault = camera_fault(camera, animation)) json.fail(*fault);
  return camera;
}

Environment read_environment(Json json, Assets& assets) {
  Fields fields(json);
  const std::size_t type = fields.type({"constant", "gradient", "palette", "image", "studio"});
  const bool studio = type == std::variant_size_v<Environment>;
  Studio look = Studio::grey;
  if (studio) fields.choose("look", look, studio_names);
  auto environment = studio ? Environment(studio_sky(look)) : alternative_at<Environment>(type);
  if (auto* constant = std::get_if<ConstantSky>(&environment)) {
    fields.read("color", constant->color, not_negative);
    fields.finish({"color"});
  } else if (auto* gradient = std::get_if<GradientSky>(&environment)) {
    fields.read("bottom", gradient->bottom, not_negative);
    fields.read("top", gradient->top, not_negative);
    fields.finish();
  } else if (auto* palette = std::get_if<PaletteSky>(&environment)) {
    fields.read("brightness", palette->brightness);
    fields.read("contrast", palette->contrast);
    fields.read("frequency", palette->frequency);
    fields.read("offsets", palette->offsets);
    fields.read("shift", palette->shift);
    fields.finish();
  } else if (auto* image = std::get_if<ImageSky>(&environment)) {
    const std::optional source = studio ? std::nullopt : std::optional(ImageSource(fields));
    if (source && source->file) assets.name_sky(*source->file);
    fields.read("scale", image->scale, not_negative);
    fields.read("rotate", image->rotate);
    source ? source->finish(fields) : fields.finish();
    if (source && source->image) image->image = read_sky_array(*source->image);
  }
  return environment;
}

}  // namespace cutrace::scene_file
