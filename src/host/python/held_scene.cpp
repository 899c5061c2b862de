#include "host/python/held_scene.h"

#include <mutex>

#include "host/import/staging/framing.h"
#include "host/import/staging/studio.h"
#include "host/job/dataset/normalise.h"
#include "host/job/inputs.h"
#include "host/scene/validate.h"
#include "host/system/usage_error.h"

namespace cutrace::python {
namespace {

Scene load_normalised(const std::filesystem::path& file, const Staging& staging) {
  // The camera is at the front right, and sees all of the unit cube.
  Scene scene{
      .film = DatasetJob().film, .camera = {.position = glm::dvec3(1.2, 0.9, 2.1)}, .environment = studio_sky()};
  const ModelSetup setup{.up = staging.up,
                         .root = staging.root,
                         .variant = staging.variant,
                         .two_sided = staging.two_sided,
                         .clip = staging.clip};
  scene.animation.duration =
      import_normalised(file, setup, {}, /*dim_lights=*/true, scene, /*keep_motion=*/true).duration;
  return scene;
}

}  // namespace

std::shared_ptr<HeldScene> HeldScene::load(const std::filesystem::path& file, const Staging& staging, bool normalise) {
  const bool scene_file = is_scene_file(file);
  if (scene_file && (normalise || staging.up || staging.clip || staging.variant))
    fail_usage("{}: normalize, up, clip and variant are for a model, and this is a scene file", file.string());
  if (normalise) return std::make_shared<HeldScene>(load_normalised(file, staging), Origin::normalised_model);
  return std::make_shared<HeldScene>(load_inputs({.files = {file}, .staging = staging}),
                                     scene_file ? Origin::scene_file : Origin::staged_model);
}

bool HeldScene::move_vertices(const std::string& name, Mesh mesh) {
  const std::scoped_lock lock(mutex_);
  const auto own = std::ranges::find(scene_.meshes, name, &Mesh::name);
  if (own == scene_.meshes.end() || own->positions.size() != mesh.positions.size() ||
      own->normals.size() != mesh.normals.size() || !own->tangents.empty() || own->triangles != mesh.triangles ||
      own->uvs != mesh.uvs || own->colors != mesh.colors) {
    return false;
  }
  const int index = static_cast<int>(own - scene_.meshes.begin());
  const auto exchange_vertices = [&] { own->positions.swap(mesh.positions), own->normals.swap(mesh.normals); };
  exchange_vertices();
  try {
    validate_changed_mesh(scene_, index);
  } catch (...) {
    exchange_vertices();
    throw;
  }
  ++mesh_versions_[index];
  return true;
}

std::optional<Camera> HeldScene::reframed_camera_for(const FilmSettings& film) {
  const auto aspect_of = [](const FilmSettings& own) { return 1.0 * own.width / own.height; };
  if (origin_ != Origin::staged_model || aspect_of(film) == aspect_of(scene_.film)) return std::nullopt;
  if (const auto reading = lock(); last_framing_ && last_framing_->first == aspect_of(film))
    return last_framing_->second;
  const std::scoped_lock writing(mutex_);
  return last_framing_.emplace(aspect_of(film), reframed_camera(scene_, film)).second;
}

}  // namespace cutrace::python
