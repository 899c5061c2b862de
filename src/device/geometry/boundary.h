// The faces that bound volumes.
#pragma once

#include "device/geometry/surface_point.h"

namespace cutrace::device {

/// The size of the volume that the hit's primitive bounds, or 0.
CUTRACE_FN float volume_size(const SceneView& scene, const Hit& hit) {
  const Volumes& volumes = scene.volumes;
  if (volumes.primitive_sizes.size == 0) return 0;
  const float own = volumes.primitive_sizes[hit.primitive];
  if (hit.instance == none) return own;
  return volumes.instance_sizes[hit.instance] * (scene.instances[hit.instance].material != none ? 1 : own);
}

/// One volume's surface, as a ray enters or leaves it.
struct Boundary {
  float size = 0;
  uint32_t instance = none;
  uint32_t front = 0;

  CUTRACE_FN bool operator==(const Boundary& other) const {
    return size == other.size && instance == other.instance && front == other.front;
  }
};

/// Whether the hit is on the boundary of a volume, and is not the one that is already `known`.
// NOLINTNEXTLINE(performance-unnecessary-value-param): a reference would move the traversal's ray out of registers
inline CUTRACE_RARE bool is_other_boundary(const SceneView& scene, Ray ray, Hit hit, Boundary known) {
  const float size = volume_size(scene, hit);
  return size > 0 && !(Boundary{size, hit.instance, meets_front<feature::all>({scene, ray, hit})} == known);
}

}  // namespace cutrace::device
