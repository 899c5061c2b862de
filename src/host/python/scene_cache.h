#pragma once

#include <list>

#include "host/python/held_scene.h"
#include "host/render/devices.h"
#include "host/render/scene_source.h"

namespace cutrace::python {

/// The scenes that a renderer has built. Each stays on the devices until nobody holds it, or the budget is needed for
/// scenes that were used later.
class SceneCache {
 public:
  SceneCache(const Devices& devices, std::size_t budget_bytes)
      : layout_(devices.bvh_layout()), device_count_(devices.all.size()), budget_bytes_(budget_bytes) {}

  /// Makes the scene, as it is now, that of the context. The caller holds the scene's lock. If it `will_cull`, a
  /// new scene's culling boxes are found while its BVHs are built.
  void show(const std::shared_ptr<const HeldScene>& held, double seconds, bool will_cull, RenderContext& context);

  /// Has the context skip the tiles that see nothing of the scene that is shown, at this time. With no time it skips
  /// none.
  void cull_tiles_at(std::optional<double> seconds);

  [[nodiscard]] std::size_t bytes() const;

 private:
  struct Entry {
    std::weak_ptr<const HeldScene> scene;
    std::shared_ptr<SceneSource> source;
    std::map<int, std::uint64_t> mesh_versions;
    std::optional<double> culled_at;
  };

  BvhLayout layout_;
  std::size_t device_count_;
  std::size_t budget_bytes_;
  std::list<Entry> entries_;  // The one that was used last is first.
};

}  // namespace cutrace::python
