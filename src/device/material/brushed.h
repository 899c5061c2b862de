#pragma once

#include "device/material/bsdf.h"
#include "device/sampling/warp.h"

namespace cutrace::device {

/// Brushed metal reflects into the mirror direction plus an offset, uniform over an ellipse. The strokes run along x.
struct Brushed {
  vec3 color;
  float along;  ///< The ellipse's radii along and across the strokes. Both are positive.
  float across;

  [[nodiscard]] CUTRACE_FN BsdfEval eval(const vec3& wo, const vec3& wi) const {
    const Frame lobe = lobe_frame(wo);
    const float pdf = wi.z > 0 ? lobe_pdf(lobe.to_local(wi)) + lobe_pdf(lobe.to_local({wi.x, wi.y, -wi.z})) : 0;
    return {color * pdf, pdf};
  }

  [[nodiscard]] CUTRACE_FN BsdfSample sample(const vec3& wo, const vec2& u, float /*choice*/) const {
    const Frame lobe = lobe_frame(wo);
    const vec2 disk = sample_disk(u);
    const vec3 local = normalize({disk.x * along, disk.y * across, 1});
    const vec3 wi = lobe.to_world(local);
    const float pdf = inside_pdf(local.z) + lobe_pdf(lobe.to_local({wi.x, wi.y, -wi.z}));
    return {{wi.x, wi.y, std::fabs(wi.z)}, color, pdf};
  }

  [[nodiscard]] CUTRACE_FN static Frame lobe_frame(const vec3& wo) {
    return make_frame({-wo.x, -wo.y, wo.z}, {1, 0, 0});
  }

  [[nodiscard]] CUTRACE_FN float inside_pdf(float cosine) const {
    return 1 / (pi * along * across * cosine * square(cosine));
  }

  [[nodiscard]] CUTRACE_FN float lobe_pdf(const vec3& local) const {
    const bool inside =
        local.z > 0 && square(local.x * across) + square(local.y * along) <= square(local.z * along * across);
    return inside ? inside_pdf(local.z) : 0;
  }
};

}  // namespace cutrace::device
