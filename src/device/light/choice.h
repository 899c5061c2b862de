// Chooses a light by its worth at the shaded point, down a tree of clusters. After Conty Estevez and Kulla 2018,
// "Importance sampling of many lights with adaptive tree splitting". A worth is zero only where no light can count.
#pragma once

#include <array>

#include "cutrace/records/lighting.h"
#include "device/arithmetic.h"

namespace cutrace::device {

struct Receiver {
  vec3 position;
  vec3 normal;  ///< From `reception`.
};

CUTRACE_FN float worth(const LightNode& node, int i, const Receiver& receiver) {
  const float x = node.center[0][i] - node.finite[i] * receiver.position.x;
  const float y = node.center[1][i] - node.finite[i] * receiver.position.y;
  const float z = node.center[2][i] - node.finite[i] * receiver.position.z;
  const float radius = node.radius[i];
  const float nearness = inverse_sqrt(max(x * x + y * y + z * z, max(square(radius), 1e-20F)));
  const vec3& normal = receiver.normal;
  const float received = (x * normal.x + y * normal.y + z * normal.z + radius) * nearness + (1 - dot(normal, normal));
  const float toward = -(x * node.axis[0][i] + y * node.axis[1][i] + z * node.axis[2][i]);
  const float sent = (max(toward, -toward * node.both_ways[i]) + radius) * nearness + node.spread[i];
  return node.power[i] * saturate(received) * saturate(sent) * square(nearness);
}

/// `Width` is at least the node's count.
template <int Width>
CUTRACE_FN std::array<float, Width> worths(const LightNode& node, const Receiver& receiver) {
  std::array<float, Width> values{};
  CUTRACE_UNROLL
  for (int i = 0; i < Width; ++i) values[i] = worth(node, i, receiver);
  return values;
}

struct LightChoice {
  uint32_t child;
  float chance;  ///< Zero if nothing counts.
  float u;       ///< The random number, made uniform again.
  float first_chance;

  [[nodiscard]] CUTRACE_FN bool at_light() const { return (child & LightNode::inner) == 0; }
};

template <int Width>
CUTRACE_FN LightChoice choose_child(const LightNode& node, const Receiver& receiver, float u) {
  if constexpr (Width == 1) return {node.children[0], 1, u, 1};
  const std::array<float, Width> values = worths<Width>(node, receiver);
  float total = 0;
  CUTRACE_UNROLL
  for (int i = 0; i < Width; ++i) total += values[i];
  const float target = u * total;
  uint32_t child = node.children[0];
  float value = 0;
  float start = 0;
  float sum = 0;
  CUTRACE_UNROLL
  for (int i = 0; i < Width; ++i) {
    const uint32_t candidate = node.children[i];
    const bool reached = values[i] > 0 && sum <= target;
    child = reached ? candidate : child;
    value = reached ? values[i] : value;
    start = reached ? sum : start;
    sum += values[i];
  }
  const float scale = total > 0 ? 1 / total : 0;
  return {child, value * scale, min((target - start) / value, below_one), values[0] * scale};
}

/// Goes on from a choice at the root to a light.
CUTRACE_FN LightChoice descend(const Lighting& lighting, LightChoice choice, const Receiver& receiver) {
  while (!choice.at_light() && choice.chance > 0) {
    const LightChoice next =
        choose_child<tree_width>(lighting.nodes[choice.child - LightNode::inner], receiver, choice.u);
    choice = {next.child, choice.chance * next.chance, next.u, choice.first_chance};
  }
  return choice;
}

CUTRACE_FN float chance_of(const Lighting& lighting, const Light& light, const Receiver& receiver) {
  if (lighting.lights.size == 1) return 1;
  float chance = 1;
  for (uint32_t seat = light.seat; seat != none;) {
    const LightNode& node = lighting.nodes[seat / tree_width];
    float total = 0;
    for (const float value : worths<tree_width>(node, receiver)) total += value;
    chance *= total > 0 ? worth(node, static_cast<int>(seat % tree_width), receiver) / total : 0;
    seat = node.seat;
  }
  return chance;
}

}  // namespace cutrace::device
