#pragma once

#include <map>
#include <shared_mutex>

#include "cutrace/context.h"
#include "cutrace/load.h"
#include "host/import/scene_file/json_tree.h"

namespace cutrace::python {

/// A scene that several renderers and threads share.
class HeldScene {
 public:
  enum class Origin : std::uint8_t { scene_file, staged_model, normalised_model };

  HeldScene(Scene scene, Origin origin) : scene_(std::move(scene)), origin_(origin) {}

  /// A scene file, or a model that is staged as on the command line or normalised as in a data set.
  static std::shared_ptr<HeldScene> load(const std::filesystem::path& file, const Staging& staging, bool normalise);

  /// Gives the named mesh the vertices of `mesh`. Returns false, and changes nothing, if more than the positions and
  /// the normals differ, since that is more than a refit.
  bool move_vertices(const std::string& name, Mesh mesh);

  /// The camera that frames a staged model on a film of another shape than its own, and else nothing. The caller must
  /// not hold the lock.
  std::optional<Camera> reframed_camera_for(const FilmSettings& film);

  /// No vertex moves while this is held.
  [[nodiscard]] std::shared_lock<std::shared_mutex> lock() const { return std::shared_lock(mutex_); }

  [[nodiscard]] const Scene& scene() const { return scene_; }
  [[nodiscard]] std::vector<std::string>& warnings() { return scene_.warnings; }
  /// Whether the user's cameras and passes have +Z up. The scene itself always has +Y up.
  [[nodiscard]] bool z_up() const { return origin_ == Origin::normalised_model; }
  /// How often the vertices of each mesh have moved, if they have.
  [[nodiscard]] const std::map<int, std::uint64_t>& mesh_versions() const { return mesh_versions_; }

 private:
  Scene scene_;
  Origin origin_;
  std::map<int, std::uint64_t> mesh_versions_;
  std::optional<std::pair<double, Camera>> last_framing_;  // The number is the film's width over its height.
  mutable std::shared_mutex mutex_;
};

}  // namespace cutrace::python
