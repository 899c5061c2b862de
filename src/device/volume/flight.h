// How far a ray flies in an even medium. One colour channel, picked by the path's throughput, decides the distance, and
// the weight is that of one-sample MIS over the three. Absorption only dims the path, and never ends it.
#pragma once

#include "device/path/integrator.h"

namespace cutrace::device {

/// A path that may not bounce again does not scatter either.
CUTRACE_FN vec3 scattering_rate(const Medium& medium, const TraceSettings& settings, const PathState& path) {
  return select(path.bounces < settings.max_bounces, medium.scattering, vec3(0));
}

/// The distance at which the path's ray scatters, or `far_away`. `segment` counts the boundaries that it has passed.
CUTRACE_FN float sample_flight(const Medium& medium, const TraceSettings& settings, const PathState& path,
                               int segment = 0) {
  const vec2 u = path.sampler.get_2d(Dimension::flight, path.bounces + (segment << 16));
  const vec3& weights = path.throughput;
  const vec3 rates = scattering_rate(medium, settings, path);
  const float pick = u.y * (weights.x + weights.y + weights.z);
  const float rate = pick < weights.x ? rates.x : (pick < weights.x + weights.y ? rates.y : rates.z);
  return rate > 0 ? min(max(-logarithm(1 - u.x) / rate, tiny), far_away) : far_away;
}

/// The factor for the throughput of a path that has flown so far, and then `scatters` or does not.
CUTRACE_FN vec3 flight_weight(const Medium& medium, const TraceSettings& settings, const PathState& path,
                              float distance, bool scatters) {
  const vec3 rates = scattering_rate(medium, settings, path);
  const vec3 event = select(scatters, rates, vec3(1));
  const vec3 pmfs = path.throughput * (1 / max(path.throughput.x + path.throughput.y + path.throughput.z, tiny));
  const float pdf = dot(pmfs, event * exponential(rates * -distance));
  const vec3 weight = event * exponential(medium.extinction * -distance) * (1 / max(pdf, tiny));
  return select(max_component(medium.extinction) > 0, weight, vec3(1));
}

}  // namespace cutrace::device
