// A pilot traces a few paths before a render, to learn how the render should sample. They are no part of the picture,
// so nothing that is learned from them can bias it.
#pragma once

#include <functional>

#include "host/render/device_scene.h"

namespace cutrace {

/// Below this radiance an error counts as absolute, and above it as relative.
inline constexpr float dark_radiance = 0.1F;

/// Means over the paths of one round. Light is relative to its pixel's brightness.
struct PilotSummary {
  std::size_t paths = 0;
  double variance = 0;
  double indirect_variance = 0;  ///< That of the light which a guide could help to find.
  double even_variance = 0;      ///< The same with no error counted as more than 3, which leaves out fireflies.
  double bounces = 0;
  double brightness = 0;  ///< This one is absolute, and counts no pixel as more than 1.
};

class Pilot {
 public:
  /// Gets each path, with the factor that makes its light relative.
  using Visit = std::function<void(const device::TrainingPath& path, float scale)>;

  /// It looks through up to 16 of the scene's `views`, whichever of them are being rendered.
  Pilot(DeviceScene& scene, const TraceSettings& settings, int views);

  /// It is asked between rounds, and returns false to make do with what has been learned.
  std::function<bool()> go_on = [] { return true; };

  /// Traces about so many camera paths, spread over the region.
  PilotSummary trace(std::size_t paths, const Visit& visit = {});
  /// Traces so many light paths. The scene must be set to one for each sample.
  std::vector<device::TrainingSplat> trace_light_paths(std::uint32_t count);

  [[nodiscard]] DeviceScene& scene() const { return *scene_; }
  [[nodiscard]] int max_bounces() const { return settings_.max_bounces; }
  /// About what a bounce costs with its rays, where 1 is that among large meshes. Guiding and light paths add the same
  /// work to any scene, so they must gain more in a simple one. It is not timed, since the bytes would then vary.
  [[nodiscard]] double bounce_cost() const;
  /// The pixels of one view's region.
  [[nodiscard]] std::size_t pixels() const;
  [[nodiscard]] std::size_t all_pixels() const { return pixels() * settings_.layout.views; }
  [[nodiscard]] std::uint64_t rays() const { return rays_; }

 private:
  /// Each round has random numbers of its own.
  TraceJob next_job();

  DeviceScene* scene_;
  TraceSettings settings_;
  std::vector<int> views_;
  std::uint64_t rays_ = 0;
  DeviceBuffer sums_;
  DeviceBuffer records_;
};

}  // namespace cutrace
