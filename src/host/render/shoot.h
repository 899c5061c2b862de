#pragma once

#include <cstdint>
#include <vector>

#include "cutrace/render.h"
#include "host/bake/bake.h"
#include "host/render/scheduler.h"

namespace cutrace {

/// A scene, baked once for some devices, and then posed for one picture after another. The scene must outlive it.
class Shoot {
 public:
  Shoot(const Scene& scene, Accel accel, std::vector<Device*> devices);

  /// Loads the scene as it is at a time, with the noise of the nearest frame. Good until the next call.
  const BakedScene& pose(double time);

  [[nodiscard]] Probing probing() const { return baker_.probing(); }
  [[nodiscard]] Scheduler& scheduler() { return scheduler_; }

 private:
  const Scene& scene_;
  Scheduler scheduler_;
  Baker baker_;
};

/// The frame that is nearest to a time; 0 in a scene with no animation.
int frame_at(const Animation& animation, double time);

}  // namespace cutrace
