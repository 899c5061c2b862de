// Picks a light by descending a tree of clusters, taking each child in proportion to its importance at the shaded
// point. After Conty Estevez and Kulla 2018, "Importance sampling of many lights with adaptive tree splitting".
#pragma once

#include <array>

#include "cutrace/records/lighting.h"
#include "device/arithmetic.h"

namespace cutrace::device {

struct Receiver {
  vec3 position;
  vec3 normal;  ///< From `receiver_normal`. It is shorter than 1 if light from below the horizon counts too.
};

/// The mean of max(x + e, 0) for e uniform within the radius: a ramp whose corner is rounded off.
CUTRACE_FN float mean_height(float x, float radius, float smoothing) {
  return max(x, 0) + square(max(radius - std::fabs(x), 0)) * smoothing;
}

/// Estimates the irradiance from child i: its power, times the cosines at the receiver and at the emitter, over the
/// squared distance. Adding the variance to that distance keeps the estimate finite inside a cluster.
///
/// A cosine is the height of one end above the other's horizon, over the distance. The lights lie anywhere within the
/// cluster's radius, so each height is averaged over that radius, which needs no trigonometry. It is then positive
/// whenever any part of the cluster can contribute, as it must be for sampling to be unbiased. A receiver's short
/// normal lowers its horizon by `dip`, and an emitter's horizon is the edge of its cone.
CUTRACE_FN float importance(const LightNode& node, int i, const Receiver& receiver) {
  const float x = node.center[0][i] - node.finite[i] * receiver.position.x;
  const float y = node.center[1][i] - node.finite[i] * receiver.position.y;
  const float z = node.center[2][i] - node.finite[i] * receiver.position.z;
  const float distance2 = max(x * x + y * y + z * z + node.variance[i], 1e-20F);
  const float nearness = inverse_sqrt(distance2);
  const float distance = distance2 * nearness;
  const vec3& normal = receiver.normal;
  const float dip = 1 - dot(normal, normal);
  const float received = mean_height(x * normal.x + y * normal.y + z * normal.z + dip * distance,
                                     node.radius[i] * (1 + dip), node.smoothing[i]);
  const float toward = -(x * node.axis[0][i] + y * node.axis[1][i] + z * node.axis[2][i]);
  const float sent = mean_height(max(toward, -toward * node.two_sided[i]) + node.cone_offset[i] * distance,
                                 node.cone_radius[i], node.smoothing[i]);
  return node.power[i] * min(received * nearness, 1) * min(sent * nearness, 1) * square(nearness);
}

/// What a CPU's vector lanes hold: many paths at the root, or else one path's eight children.
enum class Lanes : std::uint8_t { paths, children };

/// `Width` must be at least the node's count of children.
template <int Width, Lanes L>
CUTRACE_FN std::array<float, Width> child_importances(const LightNode& node, const Receiver& receiver) {
  std::array<float, Width> values;
  if constexpr (L == Lanes::paths) {
    // A warp's lanes share the root, so they skip its empty slots together.
    CUTRACE_UNROLL
    for (int i = 0; i < Width; ++i)
      values[i] = !on_gpu || i < 2 || i < static_cast<int>(node.count) ? importance(node, i, receiver) : 0;
  } else {
    CUTRACE_VECTORIZE
    for (int i = 0; i < Width; ++i) values[i] = importance(node, i, receiver);
  }
  return values;
}

/// Returns array[index] by selects, because an array that a variable indexes cannot stay in registers.
template <int Width, Lanes L, class Array>
CUTRACE_FN auto element(const Array& array, int index) {
  if constexpr (L == Lanes::children && !on_gpu) return array[index];
  auto chosen = array[0];
  CUTRACE_UNROLL
  for (int i = 1; i < Width; ++i) {
    const auto candidate = array[i];
    chosen = i <= index ? candidate : chosen;
  }
  return chosen;
}

struct LightTreeSample {
  uint32_t child;
  float pmf;  ///< The probability of reaching this child, or zero if no light can contribute.
  float u;    ///< The random number, rescaled to be uniform again.
  float sky_pmf;

  [[nodiscard]] CUTRACE_FN bool at_light() const { return (child & LightNode::inner_bit) == 0; }
};

template <int Width, Lanes L>
CUTRACE_FN LightTreeSample sample_child(const LightNode& node, const Receiver& receiver, float u) {
  if constexpr (Width == 1) return {node.children[0], 1, u, 1};
  const std::array<float, Width> values = child_importances<Width, L>(node, receiver);
  std::array<float, Width> starts;
  float total = 0;
  CUTRACE_UNROLL
  for (int i = 0; i < Width; ++i) {
    starts[i] = total;
    total += values[i];
  }
  const float target = min(u, 1 - 2 * epsilon) * total;
  int index = 0;
  CUTRACE_UNROLL
  for (int i = 1; i < Width; ++i) index += static_cast<int>(starts[i] <= target);
  index = total > target ? index : 0;
  const float value = element<Width, L>(values, index);
  const float scale = total > 0 ? 1 / total : 0;
  return {element<Width, L>(node.children, index), value * scale,
          min(max((target - element<Width, L>(starts, index)) / value, 0), below_one), values[0] * scale};
}

/// Calls `visit` with the least `Width` that is compiled for and holds the node's children, as an integral_constant.
template <class Visit>
CUTRACE_FN auto with_width(const LightNode& node, const Visit& visit) {
  if (node.count == 1) return visit(std::integral_constant<int, 1>{});
  return node.count == 2 ? visit(std::integral_constant<int, 2>{}) : visit(std::integral_constant<int, bvh_width>{});
}

/// Goes from a sampled cluster to one of its children.
CUTRACE_FN LightTreeSample descend_light_tree(const Lighting& lighting, const LightTreeSample& choice,
                                              const Receiver& receiver) {
  const LightTreeSample next =
      sample_child<bvh_width, Lanes::children>(lighting.nodes[choice.child - LightNode::inner_bit], receiver, choice.u);
  return {next.child, choice.pmf * next.pmf, next.u, choice.sky_pmf};
}

CUTRACE_FN float light_pmf(const Lighting& lighting, const Light& light, const Receiver& receiver) {
  if (lighting.lights.size == 1) return 1;
  float pmf = 1;
  for (uint32_t parent_slot = light.parent_slot; parent_slot != none;) {
    const LightNode& node = lighting.nodes[parent_slot < bvh_width ? lighting.root : parent_slot / bvh_width];
    float total = 0;
    float own = 0;
    for (uint32_t i = 0; i < node.count; ++i) {
      const float value = importance(node, static_cast<int>(i), receiver);
      total += value;
      own = i == parent_slot % bvh_width ? value : own;
    }
    pmf *= total > 0 ? own / total : 0;
    parent_slot = node.parent_slot;
  }
  return pmf;
}

}  // namespace cutrace::device
