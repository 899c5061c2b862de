// What a path keeps for the matte of a transparent picture, which kernel/matte.h describes.
#pragma once

#include "device/path/integrator.h"

namespace cutrace::device {

/// The traits of the materials that let a picture's background through. A picture with none needs no matte.
CUTRACE_FN uint32_t matte_traits(const SceneView& scene, const TraceSettings& settings) {
  const uint32_t wanted = trait::catcher | (settings.see_through ? trait::smooth_glass : 0);
  return settings.transparent ? scene.material_traits & wanted : 0;
}

struct MattePath {
  int bounces = 0;         ///< The path looks at the background while it has had just so many.
  bool caught = false;     ///< Whether it has met a catcher.
  vec3 throughput{0};      ///< That with which it has met a catcher, or left the scene through glass.
  vec3 light_before{0};    ///< What it had found before the catcher.
  float unshadowed = 0;    ///< What the catcher's two rays would find if nothing cast a shadow.
  bool unblocked = false;  ///< If set, the path's final sum has yet to be added to that.

  /// Follows a bounce at a material that has these of the `matte_traits`. `arrived` is the path before it. Returns
  /// whether the path is caught here.
  CUTRACE_FN bool bounce(uint32_t traits, const Surface& surface, const PathState& arrived, const PathState& path,
                         const vec4& sum) {
    if (arrived.bounces != bounces) return false;
    if ((traits & trait::catcher) != 0) {
      caught = true;
      throughput = arrived.throughput;
      light_before = sum;
    } else if (traits != 0 && path.previous.pdf == 0 && dot(path.ray.direction, surface.normal) < 0) {
      ++bounces;
    }
    return caught;
  }

  [[nodiscard]] CUTRACE_FN bool leaves_catcher(const PathState& path) const {
    return caught && path.bounces == bounces + 1 && path.alive();
  }

  /// Takes a path that has left the scene, and returns whether it sees the background through glass.
  CUTRACE_FN bool leave_scene(const PathState& path) {
    if (bounces == 0 || path.bounces != bounces) return false;
    throughput = path.throughput;
    return true;
  }
};

}  // namespace cutrace::device
