// What a transparent picture lets through of its background: behind smooth glass, and on a shadow catcher.
//
// A path looks at the background for as long as smooth glass has only let it through. If it then leaves the scene, the
// background shows in place of the sky. If it meets a catcher, it goes on as from any surface, but the light that it
// finds does not show. That light is divided by what the same two rays would find if nothing cast a shadow, and the
// background is dimmed by this ratio. Where no ray is blocked the ratio is exactly 1, so an open floor has no noise.
#pragma once

#include "device/kernel/bounce.h"

namespace cutrace::device {

/// Whether a surface is no part of the model, and so blocks light even where nothing casts a shadow.
CUTRACE_FN bool is_lamp_or_catcher(uint32_t traits) {
  const bool absorbs = static_cast<BsdfType>(traits & trait::bsdf_type_mask) == BsdfType::absorber;
  return (traits & trait::catcher) != 0 || (absorbs && (traits & (trait::emits | trait::unlit)) == trait::emits);
}

/// Calls `visit` with each hit along the ray, its material and its surface, up to the first lamp or catcher. Returns
/// the distance to that, or `far_away`.
template <class Trace, class Visit>
CUTRACE_FN float pass_model(const SceneView& scene, Ray ray, float t_max, Trace& trace, const Visit& visit) {
  float passed = 0;
  for (int passes = 0; passes < max_passes && passed < t_max; ++passes) {
    Hit hit = trace({ray, no_hit(t_max - passed), AlphaMode::stochastic});
    if (!hit.found()) break;
    const Material& material = scene.materials[material_of<feature::all>(scene, hit)];
    const Surface surface = make_surface(HitGeometry<feature::all>{scene, ray, hit}, vec3(0));
    ray.origin = origin_behind(surface, ray.direction);
    hit.distance += passed;
    visit(hit, material, surface);
    if (is_lamp_or_catcher(material.traits)) return hit.distance;
    passed = hit.distance + 4 * (surface.setback + surface.ray_offset);
  }
  return far_away;
}

/// The light that a catcher's shadow ray would bring if nothing cast a shadow. `blocked` says whether the real one was.
template <class Trace>
CUTRACE_RARE float unshadowed_light_sample(const SceneView& scene, const ShadowRay& shadow, bool blocked,
                                           Trace& trace) {
  if (!(shadow.t_max > 0)) return 0;
  const auto ignore = [](const Hit&, const Material&, const Surface&) {};
  return !blocked || pass_model(scene, shadow.ray, shadow.t_max, trace, ignore) == far_away ? mean(shadow.light) : 0;
}

/// The same for the ray of a path that leaves a catcher. If that goes straight to another catcher, the path ends,
/// because the light that catchers pass to one another counts on neither side of the ratio.
template <class Trace>
CUTRACE_RARE float unshadowed_bsdf_sample(const SceneView& scene, const TraceSettings& settings, int view,
                                          PathState& path, Trace& trace) {
  constexpr Features all = feature::all;
  const Lighting& lighting = lighting_of<all>(scene, view);
  vec4 sum(0);
  int hits = 0;
  uint32_t last_traits = 0;
  const auto add_emission = [&](const Hit& hit, const Material& material, const Surface& surface) {
    ++hits;
    last_traits = material.traits;
    if ((material.traits & trait::emits) != 0)
      sum += vec4(emitter_contribution<all>(scene, lighting, settings, path, hit, material, surface), 0);
  };
  const float distance = pass_model(scene, path.ray, far_away, trace, add_emission);
  constexpr Features without_volumes = all & ~feature::volumes;
  if (distance == far_away) {
    shade_miss<without_volumes>(scene, settings, view, path, sum);
  } else if (hits == 1 && (last_traits & trait::catcher) != 0) {
    path.throughput = vec3(0);
    return 0;
  } else {
    add_crossed_lights<without_volumes>(scene, lighting, settings, path, distance, sum);
  }
  return mean(vec3(sum));
}

/// Gathers the paths of one block of a pixel's samples. The ratio is taken of their sums.
class MatteBlock {
 public:
  /// Takes an ended path and its sum. Returns the part of that sum that shows.
  CUTRACE_FN vec4 add(const MattePath& path, const vec4& sum) {
    if (!path.caught) {
      open_ += path.throughput;
      return sum;
    }
    caught_ += path.throughput;
    lit_ += mean(vec3(sum) - path.light_before);
    unshadowed_ += path.unshadowed + (path.unblocked ? mean(vec3(sum)) : 0);
    return {path.light_before, sum.w};
  }

  /// What the background adds to the block's sum. One alpha can let through only the grey part, so the tint of
  /// coloured glass is drawn as if the background were `settings.backdrop`.
  [[nodiscard]] CUTRACE_FN vec4 background(const TraceSettings& settings) const {
    const float ratio = unshadowed_ > 0 ? lit_ / unshadowed_ : 1;
    // Rounding must not leave a faint veil on an open floor.
    const vec3 shown = open_ + caught_ * (std::fabs(ratio - 1) < 1e-4F ? 1 : ratio);
    const float grey = min(min(shown.x, shown.y), shown.z);
    return {(shown - grey) * settings.backdrop, -grey};
  }

 private:
  vec3 open_{0};
  vec3 caught_{0};
  float lit_ = 0;
  float unshadowed_ = 0;
};

}  // namespace cutrace::device
