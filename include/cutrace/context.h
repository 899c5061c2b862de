#pragma once

#include <array>
#include <span>

#include "cutrace/lighting.h"
#include "cutrace/render.h"

namespace cutrace {

/// A camera as a matrix and intrinsics.
struct View {
  glm::dmat4 to_world{1};        ///< The camera looks along its -Z, with its +Y up. A scale is ignored.
  double fov = 40;               ///< The full vertical angle, in degrees.
  std::optional<double> height;  ///< If set, the view is orthographic and this high.
  double aperture = 0;           ///< The lens's diameter.
  double focus_distance = 1;
  std::uint64_t stream = 0;  ///< Views with different streams have independent noise.
  glm::dvec2 shift{0};       ///< Moves the window right and up, in widths and heights of the picture.
  double pixel_aspect = 1;   ///< A pixel's height over its width, which is fx / fy of a calibration.
};

/// When a call of RenderContext::render ends.
struct RenderGoal {
  int spp = 0;                    ///< The samples that each pixel should have in all, with those that it has.
  std::optional<double> seconds;  ///< A time limit. Every pixel gets a sample, however short it is.
  /// Rounds of 1, 1, 2, 4... samples keep the picture even at any moment. A time limit implies this.
  bool progressive = false;
  std::function<bool(double fraction)> progress;  ///< As in RenderOptions.
};

/// The film's samples, with the options' time limit and progress.
RenderGoal default_goal(const FilmSettings& film, const RenderOptions& options);

/// The caller's memory for the selected views: views x height x width pixels each. An output that is null is left out.
struct ResolveTarget {
  glm::vec4* color = nullptr;    ///< As in Picture, but never denoised.
  Aovs* aovs = nullptr;          ///< Zero unless RenderOptions asked for some.
  glm::u8vec4* image = nullptr;  ///< As `to_bitmap` gives it, with the film's exposure and tone curve.
  bool on_device = false;        ///< The pointers are to the memory of the renderer's first device.
  /// Single AOVs as arrays of their own, in the order of AovSet. Each has the type of its member of Aovs.
  std::array<void*, sizeof(AovSet)> planes{};
  bool z_up = false;  ///< The normals and positions in `planes` are turned so that the scene's +Y is +Z.
};

struct SceneSource;

/// A scene that is built once for all of a renderer's devices, and the samples that have been taken of it. Changing the
/// time, the cameras or the lighting discards the samples, and redoes only what the change affects. Several contexts
/// may share a renderer. Use each from one thread at a time. Everything here throws Error.
class RenderContext {
 public:
  /// Starts with the scene's camera. The scene must outlive the context, and may change only for `update_mesh`.
  RenderContext(const Scene& scene, const Renderer& renderer, const RenderOptions& options = {}, double seconds = 0);
  RenderContext(RenderContext&&) noexcept;
  RenderContext& operator=(RenderContext&&) noexcept;
  ~RenderContext();

  void set_time(double seconds);
  /// Takes up new positions, normals and tangents of one of the scene's meshes, whose triangles must be as they were.
  /// The first call for a mesh builds the scene anew, and later ones refit. It discards the samples. If the new
  /// values are refused, put the old ones back before any other call.
  void update_mesh(int mesh);
  /// Replaces the scene's camera by any number of views, and selects them all. With none, the scene's camera is back.
  void set_cameras(std::span<const View> views);
  /// Renders only some of the views, to save memory. Their pixels are the same as when all are selected.
  void select_views(int first, int count);
  /// Lights all views in one way, or each selected view in its own. With an empty list, the scene's own lighting is
  /// back. Neither changes the scene's geometry, and all selected views are still traced together.
  void set_lighting(const ViewLighting& lighting);
  void set_lighting(std::span<const ViewLighting> lightings);

  /// Adds samples on the devices until the goal is met, and then traces the AOVs. Returns false if it was cancelled.
  bool render(const RenderGoal& goal);
  /// Renders to the default goal.
  bool render();

  /// The samples so far as the picture of one selected view, denoised if the options say so. It reuses the picture's
  /// memory. Until a `render` has run to its end, the picture has no AOVs and is not denoised.
  void resolve(Picture& picture, int view = 0);
  void resolve(const ResolveTarget& target);

  /// Keeps the samples in a checkpoint. `load` does nothing if there is no such file, and refuses one of another
  /// render.
  void save(const std::filesystem::path& file);
  /// With `of_any_scene` only the settings must match, which is for resolving what the file holds.
  void load(const std::filesystem::path& file, bool of_any_scene = false);

  /// The times and the rays are totals over the context's life.
  [[nodiscard]] RenderStats stats() const;

  // For the project's own programs, which share one scene among contexts, bake scenes in other processes, and denoise
  // on other threads. A context that is made this way traces the denoiser's guides, but does not denoise.
  RenderContext(const Devices& devices, const FilmSettings& film, const RenderOptions& options);
  // `moved_meshes` are those whose vertices have changed since the source was last in use, as for `update_mesh`.
  void set_scene(std::shared_ptr<SceneSource> source, double seconds = 0, std::span<const int> moved_meshes = {});
  // `set_cameras` must follow, since a camera's record depends on the film.
  void set_settings(const FilmSettings& film, const RenderOptions& options);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cutrace
