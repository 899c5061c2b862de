// The changes to how a scene of the very same values is drawn. A checkpoint's version tells which of them the program
// that wrote it had, so that samples of two different pictures are never added up.
#pragma once

#include <optional>
#include <string_view>

#include "cutrace/records/work.h"
#include "cutrace/render.h"
#include "host/bake/bake.h"

namespace cutrace {

/// A render that is about to go on from a checkpoint.
struct ResumedRender {
  const Scene& scene;
  double time;
  const Baker& baker;                       ///< It is posed at that time.
  std::span<const device::Camera> cameras;  ///< The poses of the views that are rendered.
  TraceSettings settings;
  SceneView view;  ///< Its arrays are on a device.
  Sampling sampling;
};

/// The version of the checkpoints that this program writes. That of 0.1.0 is 1, and each change adds one.
std::uint64_t checkpoint_version();

/// Names a change after that version which alters the render's picture, if there is one.
std::optional<std::string_view> drawing_change_since(std::uint64_t version, const ResumedRender& render);

}  // namespace cutrace
