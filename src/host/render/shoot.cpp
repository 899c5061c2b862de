#include "host/render/shoot.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "host/system/scoped_timer.h"

namespace cutrace {

Shoot::Shoot(const Scene& scene, Accel accel, std::vector<Device*> devices)
    : scene_(scene), scheduler_(std::move(devices)), baker_(scene, {accel, scheduler_.traits().bvh_layout}) {}

const BakedScene& Shoot::pose(double time) {
  const ScopedTimer timer("pose");
  const View view{scene_.camera, static_cast<std::uint64_t>(frame_at(scene_.animation, time))};
  const BakedScene& baked = baker_.pose(time, {&view, 1});
  scheduler_.load(baked);
  return baked;
}

int frame_at(const Animation& animation, double time) {
  if (animation.duration <= 0) return 0;
  return static_cast<int>(std::clamp<double>(std::round(time * animation.fps), 0, std::numeric_limits<int>::max()));
}

}  // namespace cutrace
