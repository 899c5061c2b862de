// The animation curves of FBX and COLLADA, and how they become the tracks of a scene.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "host/import/clips.h"

namespace cutrace {

/// How a curve goes from one key to the next. `step` holds the first key's value, and `early_step` the second's.
enum class Segment : std::uint8_t { linear, bezier, step, early_step };

struct CurveKey {
  double time = 0;
  double value = 0;
  Segment segment = Segment::linear;  ///< The one that follows the key.
  glm::dvec2 in{0};   ///< The Bezier handle before the key, as a time and a value relative to the key's.
  glm::dvec2 out{0};  ///< The one after it.
};

/// What a curve does outside its keys. `offset` repeats it, each time from where it ended.
struct Extrapolation {
  enum class Kind : std::uint8_t { hold, slope, repeat, mirror, offset };
  Kind kind = Kind::hold;
  double cycles = -1;  ///< After so many it holds. A negative number is for ever.
};

/// A number that changes with time.
struct Curve {
  std::vector<CurveKey> keys;
  Extrapolation before;
  Extrapolation after;

  /// There must be a key.
  [[nodiscard]] double at(double time) const;
  [[nodiscard]] bool varies() const;
};

/// Refuses a curve whose numbers are out of range. Drops each key that goes back in time, as glTF's reader does.
void repair_curve(Curve& curve, const Import& import);

/// Adds `end`, and the times from 0 to there at which the curve has a key or jumps.
void add_key_times(const Curve& curve, double end, std::vector<double>& times);

/// Adds times inside each segment that is a frame long and is not straight. Maya bakes its keys as such segments.
void add_bend_times(const Curve& curve, double end, std::vector<double>& times);

/// Removes the times that lie inside a frame in which an angle, in degrees, jumps by over a quarter of a turn.
/// Such keys may spell nearly the same rotation, and the angles between them another.
void remove_flip_times(const Curve& angle, std::vector<double>& times);

/// Sorts the times, and leaves each once. The list holds 0 afterwards.
std::vector<double> distinct_times(std::vector<double> times);

/// Does the same, and then fills each long gap, so that straight segments follow any curve. Keys that are a frame apart
/// were baked, and the gaps between them stay.
std::vector<double> sample_times(std::vector<double> times);

/// Makes a track of the values that `value_at(i)` gives for each `times[i]`.
template <class ValueAt>
auto sampled_track(std::span<const double> times, const ValueAt& value_at) {
  std::vector<Key<decltype(value_at(0))>> keys;
  for (std::size_t i = 0; i < times.size(); ++i) {
    const auto value = value_at(i);
    // A run of equal values needs only its two ends.
    if (keys.size() > 1 && keys.back().value == value && keys[keys.size() - 2].value == value) keys.pop_back();
    keys.push_back({times[i], value});
  }
  return make_track(std::move(keys), Ease::linear);
}

}  // namespace cutrace
