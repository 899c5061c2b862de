#pragma once

#include <mutex>
#include <optional>

#include "host/bake/bake.h"
#include "host/render/device_scene.h"
#include "host/render/tile_culling.h"

namespace cutrace {

/// Where render contexts get their scene buffer from.
struct SceneSource {
  /// Bakes a scene once. If it is `shared`, each context keeps a copy, since they may be at different times.
  SceneSource(const Scene& values, const BakeOptions& options, bool is_shared = false)
      : scene(&values), baker(std::in_place, values, options), shared(is_shared) {}
  /// Takes a still scene that another process has baked, which has no camera of its own. Tiles that see none of the
  /// boxes are not traced.
  SceneSource(const BakedScene& buffer, CullingBoxes boxes) : baked(buffer), culling_boxes(std::move(boxes)) {}

  const Scene* scene = nullptr;
  std::optional<Baker> baker;
  bool shared = false;
  BakedScene baked;
  CullingBoxes culling_boxes;
  /// Empty, or a copy for each device of the one context that uses this source. They stay while it renders others.
  std::vector<std::shared_ptr<SceneCopy>> copies;
  std::mutex mutex;  ///< Held from a pose until it is uploaded.
};

}  // namespace cutrace
