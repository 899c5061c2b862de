#pragma once

#include <vector>

#include "cutrace/scene.h"

namespace cutrace {

/// The time for which a frame gathers light.
struct Shutter {
  double open = 0;
  double length = 0;

  /// The middle of one of `count` equal steps. A single step is the moment of opening.
  [[nodiscard]] double step_time(std::size_t step, std::size_t count) const {
    return count > 1 ? open + length * (static_cast<double>(step) + 0.5) / static_cast<double>(count) : open;
  }
};

inline Shutter shutter_at(const Animation& animation, double time) { return {time, animation.shutter / animation.fps}; }

/// Returns poses evenly over the open shutter: as few as let a blend of neighbours follow the true motion, and one if
/// the shutter is instant. `pose_at(time)` makes a pose. `deviates(a, b, fraction, pose)` says whether the blend of a
/// and b is too far from the true pose.
template <class PoseAt, class Deviates>
auto sample_poses(const Shutter& shutter, const PoseAt& pose_at, const Deviates& deviates) {
  constexpr std::size_t max_steps = 256;
  constexpr double probe = 0.381966;  // No whole number of turns looks like rest at this fraction.
  std::vector poses{pose_at(shutter.open)};
  if (shutter.length <= 0) return poses;
  poses.push_back(pose_at(shutter.open + shutter.length));
  for (std::size_t steps = 1; steps < max_steps; steps *= 2) {
    const auto at = [&](double step) { return pose_at(shutter.open + shutter.length * step / steps); };
    bool close = true;
    for (std::size_t i = 0; i < steps && close; ++i) {
      close = !deviates(poses[i], poses[i + 1], probe, at(i + probe)) &&
              !deviates(poses[i], poses[i + 1], 1 - probe, at(i + 1 - probe));
    }
    if (close) break;
    poses.resize(2 * steps + 1);
    for (std::size_t i = steps; i > 0; --i) {
      poses[2 * i] = poses[i];
      poses[2 * i - 1] = at(i - 0.5);
    }
  }
  return poses;
}

}  // namespace cutrace
