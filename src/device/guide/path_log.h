// What a pilot's path notes on its way, so that the host can learn from it.
#pragma once

#include "device/guide/guide.h"

namespace cutrace::device {

class PathLog {
 public:
  CUTRACE_FN void clear() { count_ = bounces_ = last_bounce_ = 0; }

  /// Notes how far the ray from the last vertex has flown. `gained` is all that the sample has from before that ray.
  CUTRACE_FN void add_ray(const PathState& path, float distance, const vec4& gained) {
    bounces_ = path.bounces;
    if (count_ == 0 || last_bounce_ != path.bounces) return;
    vertices_[count_ - 1].distance = distance;
    vertices_[count_ - 1].light = mean(vec3(gained));
  }

  /// `arrived` is the path before its bounce at the surface, and `path` the same after it.
  CUTRACE_FN void add_vertex(const Surface& surface, const PathState& arrived, const PathState& path) {
    if (count_ == capacity || !(path.previous.pdf > 0)) return;
    last_bounce_ = path.bounces;
    // Until `summarise`, `light` is what the sample had before.
    vertices_[count_++] = {surface.origin,
                           dot(surface.normal, surface.normal) > 0 ? pack_direction(surface.normal) : 0,
                           path.ray.direction,
                           0,
                           far_away,
                           max_component(arrived.throughput),
                           0};
  }

  /// Keeps two of the vertices at random, and favours those that led to light.
  [[nodiscard]] CUTRACE_FN TrainingPath summarise(const vec4& gained, const Sampler& sampler) const {
    TrainingPath kept{mean(vec3(gained)), 0, static_cast<float>(bounces_), {}};
    const auto light_of = [&](int i) { return max(kept.light - vertices_[i].light, 0); };
    kept.direct = kept.light - (count_ > 0 ? light_of(0) : 0);
    float total = 0;
    for (int i = 0; i < count_; ++i) total += light_of(i);
    const float floor = total > 0 ? 0.5F * total / static_cast<float>(count_) : 1;
    total += floor * static_cast<float>(count_);
    CUTRACE_UNROLL
    for (int slot = 0; slot < 2; ++slot) {
      float rest = (unit_float(mix_bits(sampler.key ^ mix_bits(sampler.reversed_sample))) + static_cast<float>(slot)) *
                   0.5F * total;
      int i = 0;
      for (; i + 1 < count_ && rest >= light_of(i) + floor; ++i) rest -= light_of(i) + floor;
      if (count_ == 0) break;
      TrainingVertex& vertex = kept.vertices[slot] = vertices_[i];
      vertex.light = light_of(i);
      vertex.count = 0.5F * total / (light_of(i) + floor);
    }
    return kept;
  }

 private:
  static constexpr int capacity = 8;
  std::array<TrainingVertex, capacity> vertices_;
  int count_;
  int bounces_;
  int last_bounce_;  // The count of bounces after the last vertex that was noted.
};

}  // namespace cutrace::device
