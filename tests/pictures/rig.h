#pragma once

#include <span>
#include <vector>

#include "host/backend/device.h"
#include "host/bake/bake.h"
#include "pictures/estimate.h"

namespace cutrace::pictures {

/// A scene, baked and loaded on a device.
class Rig {
 public:
  /// Sees through the scene's camera, unless there are `views`.
  Rig(Device& device, const Scene& scene, double time = 0, Accel accel = Accel::wide, std::span<const View> views = {});

  void pose(double time);

  [[nodiscard]] std::vector<std::uint32_t> all_tiles() const;

  /// The sums of all tiles. Later views lie below the first.
  [[nodiscard]] Picture trace(SampleRange samples) const;
  [[nodiscard]] Raster<Aovs> trace_aovs(SampleRange samples) const;

  /// Each replicate has a seed of its own.
  [[nodiscard]] Estimate estimate(double resolution, const Weights& weights = {});

  TraceSettings settings;

 private:
  Device* device_;
  Baker baker_;
  std::vector<View> views_;
};

/// The sums of a film, in rows.
Picture picture_of(const Film& film);

}  // namespace cutrace::pictures
