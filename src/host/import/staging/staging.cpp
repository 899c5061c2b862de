#include "host/import/staging/staging.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "host/import/clips.h"
#include "host/import/import.h"
#include "host/import/staging/framing.h"
#include "host/import/staging/studio.h"
#include "host/import/words.h"

namespace cutrace {
namespace {

/// Places each model upright, where its own coordinates put it. Returns their cameras.
std::vector<NamedCamera> place_upright(const std::vector<Model>& models, const Staging& staging, Scene& scene) {
  std::vector<NamedCamera> cameras;
  std::uint32_t id = 0;
  for (const Model& model : models) {
    const int stand = append(scene.objects, {.transform = {.orientation = upright_turn(model, staging.up)}});
    const int first = place_model(model, stand, -1, ++id, scene);
    for (const NamedCamera& camera : model.cameras) cameras.emplace_back(camera).camera.parent += first;
    scene.animation.duration = std::max(scene.animation.duration, model.duration);
  }
  return cameras;
}

Camera chosen_camera(const std::vector<NamedCamera>& cameras, const std::string& choice, const std::string& files) {
  std::vector<std::string> listed;
  for (const NamedCamera& camera : cameras) {
    if (camera.name == choice || camera.lens_name == choice) return camera.camera;
    listed.push_back(fmt::format("{} '{}'", listed.size(), printable(camera.name)));
  }
  for (std::size_t i = 0; i < cameras.size(); ++i) {
    if (std::to_string(i) == choice) return cameras[i].camera;
  }
  if (cameras.empty()) fail("{}: there is no camera in it", files);
  fail("{}: there is no camera '{}'; it has {}", files, printable(choice), fmt::join(listed, ", "));
}

/// The default view is from the front right, and from higher up for a flat model.
glm::dvec2 default_view(const Bounds& bounds) {
  const glm::dvec3 size = bounds.max - bounds.min;
  const double breadth = std::min(size.x, size.z);
  return {30, size.y >= breadth / 2 ? 20 : 40 - 40 * size.y / breadth};
}

void add_floor(const Bounds& bounds, double albedo, std::uint32_t id, Scene& scene) {
  const double size = glm::distance(bounds.min, bounds.max);
  const double side = 100 * size;
  // A little below the model, which may have a floor of its own.
  const glm::dvec3 middle(bounds.center().x, bounds.min.y - size / 2000, bounds.center().z);
  const int material = append(scene.materials, {.name = "floor", .color = glm::dvec3(albedo)});
  const Quad floor{middle - glm::dvec3(side, 0, side) / 2.0, glm::dvec3(0, 0, side), glm::dvec3(side, 0, 0)};
  scene.objects.push_back({.shape = floor, .material = material, .id = id});
}

/// Returns keys that go from `start` through a turntable's one turn.
template <class T>
Keyed<T> turning(const T& start, const T& axis, double seconds) {
  if (seconds <= 0) return start;
  return {{{0, start}, {seconds, start + turntable_degrees * axis}}, Ease::linear};
}

}  // namespace

Scene load_models(const std::vector<std::filesystem::path>& files, const Staging& staging) {
  StagingRecord unused;
  return stage_models(files, staging, unused);
}

Scene stage_models(const std::vector<std::filesystem::path>& files, const Staging& staging, StagingRecord& record) {
  if (files.empty()) fail("no model was given");
  const std::string names = files[0].string() + (files.size() > 1 ? " and the others" : "");
  if (staging.camera &&
      (staging.view || staging.ortho || staging.turntable > 0 || staging.fov || staging.aperture > 0)) {
    fail("{}: its own camera cannot be combined with a view, a lens, an orthographic camera or a turntable", names);
  }
  std::vector<ModelRequest> requests;
  requests.reserve(files.size());
  for (const std::filesystem::path& file : files) {
    requests.push_back({file,
                        {.root = staging.root,
                         .named_by_user = true,
                         .clip = staging.clip,
                         .variant = staging.variant,
                         .two_sided = staging.two_sided}});
  }
  Scene scene{.film = staging.film};
  const std::vector<Model>& models = record.models = import_models(requests, scene);
  require_clips(staging.clip, models, names);
  require_variants(staging.variant, models, names);
  const std::vector<NamedCamera> cameras = place_upright(models, staging, scene);
  if (staging.turntable > 0) scene.animation.duration = staging.turntable;

  const Bounds bounds = bounds_over_time(scene);
  const double size = glm::distance(bounds.min, bounds.max);
  if (!(size > 0 && size < 1e30)) fail("{}: its transforms leave it no size, or one beyond 1e30", names);

  // On a turntable the camera and the sky go round together, which looks the same and leaves the BVH as it is.
  glm::dvec2 view = staging.view.value_or(default_view(bounds));
  if (staging.camera) {
    scene.camera = chosen_camera(cameras, *staging.camera, names);
    const glm::dvec3 back = world_matrix(scene, scene.camera.parent, 0)[2];
    view.x = glm::degrees(std::atan2(back.x, back.z));
  } else {
    scene.camera = frame_scene(scene, bounds, view, staging);
    const Transform orbit{.rotate = turning(glm::dvec3(0, view.x, 0), glm::dvec3(0, 1, 0), staging.turntable),
                          .translate = bounds.center()};
    scene.camera.parent = append(scene.objects, {.transform = orbit});
  }

  // Another environment may be much brighter than the studio, and would burn out a white floor.
  const Studio studio = staging.environment ? Studio::grey : staging.studio.value_or(default_studio);
  scene.environment = staging.environment ? *staging.environment : studio_sky(studio);
  if (auto* sky = std::get_if<ImageSky>(&scene.environment)) {
    sky->rotate = turning(staging.environment ? sky->rotate.at(0) : view.x, 1.0, staging.turntable);
  }
  if (!staging.environment) record.light_scale = dim_glaring_lights(bounds, names, scene);

  const glm::dvec4 eye = world_matrix(scene, scene.camera.parent, 0) * glm::dvec4(scene.camera.position.at(0), 1);
  if (staging.floor && view.y >= 0 && eye.y > bounds.min.y) {
    add_floor(bounds, floor_albedo(studio), files.size() + 1, scene);
    scene.objects.back().shadow_catcher = staging.shadow_catcher;
  }
  return scene;
}

Camera reframed_camera(Scene& staged, const FilmSettings& film) {
  // The last object is the floor, or else the group that carries the camera.
  const Shape floor = std::exchange(staged.objects.back().shape, Group{});
  const Bounds bounds = bounds_over_time(staged);
  Camera camera = frame_scene(staged, bounds, default_view(bounds), {.film = film});
  camera.parent = staged.camera.parent;
  staged.objects.back().shape = floor;
  return camera;
}

}  // namespace cutrace
