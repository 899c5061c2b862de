#pragma once

#include <atomic>
#include <functional>

#include "host/view/viewport.h"

namespace cutrace::view {

/// One version of the scene, built for the devices. It has two viewports, so that a preview never waits for the
/// refinement that it interrupts. Any thread may call it.
class LiveScene {
 public:
  /// Throws Error.
  LiveScene(Scene scene, const Devices& devices, const RenderOptions& options);

  [[nodiscard]] const Scene& scene() const { return scene_; }

  /// Takes one sample, at a size that is small enough to follow a drag.
  Frame preview(Shot shot);

  /// Adds samples at the full size for about so many seconds. Returns nothing once `wanted` returns false.
  std::optional<Frame> refine(const Shot& shot, double seconds, const std::function<bool()>& wanted);

 private:
  Scene scene_;
  std::shared_ptr<SceneSource> source_;
  Viewport preview_;
  Viewport full_;
  std::atomic<int> pixel_size_;
};

}  // namespace cutrace::view
