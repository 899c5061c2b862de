// A scene and the rays that a render of it would trace.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cutrace/scene.h"
#include "device/geometry/ray.h"
#include "host/backend/cpu/tile_renderer.h"
#include "host/bake/bake.h"
#include "host/bake/cameras.h"
#include "host/system/pages.h"

namespace cutrace {

struct RaySet {
  std::vector<device::Ray> rays;
  std::vector<device::Hit> limits;
  bool any_hit = false;
};

/// A scene baked for the CPU, which traces on one thread.
class CpuScene {
 public:
  CpuScene(const Scene& scene, const BakeOptions& options);

  [[nodiscard]] const SceneView& view() const { return view_; }
  void intersect(const RaySet& set, std::vector<device::Hit>& hits) const;

 private:
  Baker baker_;
  BakedCameras cameras_;
  SceneView view_;
  const TileRenderer& renderer_ = *usable_tile_renderers().front();
  Pages workspace_{renderer_.workspace_bytes};
};

struct Workload {
  std::string name;
  Scene scene;
  /// "camera", in the order of a render; "bounce", after two diffuse bounces; "shadow", from there to the lights.
  std::map<std::string, RaySet> sets;
};

Workload make_workload(const std::string& file);

}  // namespace cutrace
