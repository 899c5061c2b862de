#pragma once

#include "device/material/bsdf.h"
#include "device/sampling/warp.h"

namespace cutrace::device {

/// The mirror direction plus an offset, uniform over an ellipse at right angles to it. The strokes run along x.
struct Brushed {
  vec3 color;
  float along;  ///< The ellipse's two radii, both positive.
  float across;

  [[nodiscard]] CUTRACE_FN Response eval(const vec3& out, const vec3& in) const {
    const Frame lobe = lobe_frame(out);
    const float pdf = in.z > 0 ? density(lobe.to_local(in)) + density(lobe.to_local({in.x, in.y, -in.z})) : 0;
    return {color * pdf, pdf};
  }

  [[nodiscard]] CUTRACE_FN Scattering sample(const vec3& out, const vec2& u, float /*choice*/) const {
    const Frame lobe = lobe_frame(out);
    const vec2 disk = sample_disk(u);
    const vec3 local = unit({disk.x * along, disk.y * across, 1});
    const vec3 in = lobe.to_world(local);
    const float pdf = inside_density(local.z) + density(lobe.to_local({in.x, in.y, -in.z}));
    return {{in.x, in.y, std::fabs(in.z)}, color, pdf};
  }

  [[nodiscard]] CUTRACE_FN static Frame lobe_frame(const vec3& out) {
    return frame_around({-out.x, -out.y, out.z}, {1, 0, 0});
  }

  [[nodiscard]] CUTRACE_FN float inside_density(float cosine) const {
    return 1 / (pi * along * across * cosine * square(cosine));
  }

  [[nodiscard]] CUTRACE_FN float density(const vec3& local) const {
    const bool inside =
        local.z > 0 && square(local.x * across) + square(local.y * along) <= square(local.z * along * across);
    return inside ? inside_density(local.z) : 0;
  }
};

}  // namespace cutrace::device
