// How far a ray flies in an even medium. Absorption only dims the path, and never ends it. The distance is either
// exponential at the rate of one colour channel, or equiangular about a lamp in the medium (Kulla and Fajardo 2012).
// The weight is that of one-sample MIS over all of those.
#pragma once

#include "device/path/integrator.h"

namespace cutrace::device {

/// Distances along a ray that are even in the angle under which a lamp sees them. Angles are in turns, from the
/// direction in which the ray ends.
struct Equiangular {
  float pmf = 0;      ///< The probability of using it.
  float closest = 0;  ///< The distance at which the ray is closest to the lamp.
  float gap = 1;      ///< How close that is.

  [[nodiscard]] CUTRACE_FN float angle(float distance) const { return polar_angle(distance - closest, gap); }
  [[nodiscard]] CUTRACE_FN float pdf(float distance) const {
    return gap / (2 * pi * angle(0) * (square(gap) + square(distance - closest)));
  }
  [[nodiscard]] CUTRACE_FN float probability_past(float distance) const { return angle(distance) / angle(0); }
  [[nodiscard]] CUTRACE_FN float sample(float u) const {
    const vec2 toward = sincos((1 - u) * angle(0));
    return closest + gap * toward.x / max(toward.y, 1e-12F);
  }
};

/// One ray's flight. `Lamps` may be false if no medium has a lamp.
template <bool Lamps = true>
class Flight {
 public:
  CUTRACE_FN Flight(const SceneView& scene, const TraceSettings& settings, const Medium& medium, const PathState& path)
      : extinction_(medium.extinction),
        // A path that may not bounce again does not scatter either.
        rates_(select(path.bounces < settings.max_bounces, medium.scattering, vec3(0))),
        pmfs_(path.throughput * (1 / max(path.throughput.x + path.throughput.y + path.throughput.z, tiny))),
        sampler_(path.sampler),
        bounces_(path.bounces) {
    if (Lamps) aim_at_lamp(scene.volumes, path.ray);
  }

  /// The distance at which the ray scatters, or `far_away`. `segment` counts the boundaries that it has passed.
  [[nodiscard]] CUTRACE_FN float sample(int segment = 0) const {
    const vec2 u = sampler_.get_2d(Dimension::flight, bounces_ + (segment << 16));
    const float pick = (u.y - lamp_.pmf) / (1 - lamp_.pmf);
    const float rate = pick < pmfs_.x ? rates_.x : (pick < pmfs_.x + pmfs_.y || pmfs_.z == 0 ? rates_.y : rates_.z);
    const float by_rate = rate > 0 ? -logarithm(1 - u.x) / rate : far_away;
    return min(max(Lamps && pick < 0 ? lamp_.sample(u.x) : by_rate, tiny), far_away);
  }

  /// The factor for the throughput of a path that has flown so far, and then `scatters` or does not.
  [[nodiscard]] CUTRACE_FN vec3 weight(float distance, bool scatters) const {
    const vec3 event = select(scatters, rates_, vec3(1));
    float pdf = dot(pmfs_, event * exponential(rates_ * -distance));
    if (Lamps) pdf = lerp(pdf, scatters ? lamp_.pdf(distance) : lamp_.probability_past(distance), lamp_.pmf);
    const vec3 weight = event * exponential(extinction_ * -distance) * (1 / max(pdf, tiny));
    return select(max_component(extinction_) > 0, weight, vec3(1));
  }

 private:
  /// The weights of a long walk would multiply up, so only a path's first rays aim at a lamp that they can see.
  CUTRACE_FN void aim_at_lamp(const Volumes& volumes, const Ray& ray) {
    const float choice = unit_float(mix_bits(sampler_.key + mix_bits(sampler_.reversed_sample + bounces_))) *
                         static_cast<float>(volumes.lamp_count);
    vec3 center(0);
    float radius = 0;
    CUTRACE_UNROLL
    for (int i = 0; i < 4; ++i) {
      center = select(static_cast<float>(i) <= choice, vec3(volumes.lamps[i]), center);
      radius = static_cast<float>(i) <= choice ? volumes.lamps[i].w : radius;
    }
    const vec3 offset = center - ray.origin;
    const float distance = std::sqrt(dot(offset, offset));
    const vec3 aside = cross(offset, ray.direction);
    const bool aims = volumes.lamp_count > 0 && bounces_ < 2 && max_component(rates_) > 0;
    lamp_ = {aims ? 0.4F * exponential(-0.5F * mean(extinction_) * distance) : 0, dot(offset, ray.direction),
             max(max(std::sqrt(dot(aside, aside)), radius), 1e-3F * distance + 1e-15F)};
  }

  vec3 extinction_;
  vec3 rates_;
  vec3 pmfs_;
  Sampler sampler_;
  int bounces_;
  Equiangular lamp_;
};

}  // namespace cutrace::device
