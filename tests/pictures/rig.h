#pragma once

#include <span>
#include <vector>

#include "host/bake/bake.h"
#include "host/render/device_scene.h"
#include "host/render/render_buffers.h"
#include "pictures/estimate.h"

namespace cutrace::pictures {

/// A scene, baked and loaded on a device, with its portals. Unlike a RenderContext, it traces whatever samples it is
/// told, and by any strategy.
class Rig {
 public:
  /// Sees through the scene's camera, unless there are `views`.
  Rig(Device& device, const Scene& scene, double time = 0, Accel accel = Accel::wide, std::span<const View> views = {});

  void pose(double time);
  /// There is one for each view, and they must outlive their use.
  void light(std::span<const ViewLighting> lightings);

  /// Guides the paths from now on, whether or not that pays.
  void guide();
  /// Adds so many light paths for each pixel's sample from now on, which start evenly on all casters.
  void add_light_paths(double for_each_pixel);

  [[nodiscard]] std::vector<std::uint32_t> all_tiles() const;
  [[nodiscard]] SceneView view() const { return loaded_.view(); }
  [[nodiscard]] device::Lighting lighting() const { return view().lighting; }

  /// Empty buffers with AOVs, and a job that adds to their sums.
  [[nodiscard]] RenderBuffers make_buffers() const;
  [[nodiscard]] TraceJob job(SampleRange samples, const RenderBuffers& buffers, bool overwrite) const;
  [[nodiscard]] Picture picture_of(const RenderBuffers& buffers) const;

  /// The sums of all tiles. Later views lie below the first.
  [[nodiscard]] Picture trace(SampleRange samples) const;
  [[nodiscard]] Raster<Aovs> trace_aovs(SampleRange samples) const;

  /// Each replicate has a seed of its own.
  [[nodiscard]] Estimate estimate(double resolution, const Weights& weights = {});

  TraceSettings settings;

 private:
  const Scene* scene_;
  Baker baker_;
  DeviceScene loaded_;
  mutable RenderBuffers buffers_ = RenderBuffers(loaded_.device(), {.aovs = {.id = true}});
  std::vector<View> views_;
  LearnedCaustics caustics_;
};

}  // namespace cutrace::pictures
