// Every way in which rays are traced, behind one call.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "device/geometry/ray.h"
#include "host/bake/bake.h"

namespace cutrace::test {

using Rays = std::vector<device::Ray>;
using Hits = std::vector<device::Hit>;

/// A copy of a scene buffer, whose original is gone, so that AddressSanitizer sees any stray pointer.
class BufferCopy {
 public:
  BufferCopy(const Scene& scene, const BakeOptions& options);

  [[nodiscard]] const SceneView& view() const { return view_; }

 private:
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };
  std::vector<Line> lines_;
  SceneView view_;
};

struct Intersector {
  std::string name;
  BakeOptions options;
  /// Each hit comes in with its ray's t_max as its distance.
  std::function<void(const SceneView&, const Rays&, Hits&, bool any_hit)> intersect;

  [[nodiscard]] Hits nearest(const SceneView& scene, const Rays& rays) const {
    Hits hits(rays.size(), device::no_hit(device::far_away));
    intersect(scene, rays, hits, false);
    return hits;
  }
};

/// The first tests every primitive.
const std::vector<Intersector>& intersectors();

}  // namespace cutrace::test
