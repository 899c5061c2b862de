#pragma once

#include <optional>
#include <string>

#include "cutrace/context.h"
#include "host/system/thread_pool.h"

namespace cutrace::view {

/// What a page asks to see.
struct Shot {
  std::optional<std::string> camera;  ///< The text of a scene file's "camera". Without it the scene's own is used.
  double time = 0;
  int pixel_size = 1;  ///< The film's sides are divided by this.
  bool aovs = false;   ///< All AOVs are traced, and the denoiser's guides.

  bool operator==(const Shot&) const = default;
};

struct Frame {
  Picture picture;
  double samples = 0;
  double rays_per_second = 0;
  bool done = false;  ///< More steps would add no sample.
};

/// A render context that keeps its samples for as long as it is asked for the same shot. Threads take turns.
class Viewport {
 public:
  Viewport(const Devices& devices, std::shared_ptr<SceneSource> source, const RenderOptions& options);

  /// Adds samples until the goal is met. Returns nothing if the goal's `progress` cancelled it. Throws Error.
  std::optional<Frame> step(const Shot& shot, const RenderGoal& goal);

 private:
  void restart(const Shot& shot);
  std::optional<Frame> step_here(const Shot& shot, const RenderGoal& goal);

  const Scene& scene_;
  RenderOptions options_;
  RenderContext context_;
  std::optional<Shot> shot_;  // It is empty until a restart has succeeded.
  double rays_per_second_ = 0;
  // One thread does all steps, since the CPU keeps a workspace for every thread that has ever called it.
  ThreadPool thread_{1};
};

}  // namespace cutrace::view
