// The test of a ray against the eight boxes of a CompressedNode. A GPU spends more instructions here than anywhere
// else, so all that depends only on the ray is worked out beforehand.
#pragma once

#include <array>

#include "device/accel/ray_query.h"

namespace cutrace::device {

/// What the node test needs of a ray along one axis.
struct RayAxis {
  float origin;
  float inverse;
  /// A word holds the bounds of two slots. These pick the bytes at which the ray enters and leaves each.
  std::array<uint32_t, 2> entry;
  std::array<uint32_t, 2> exit;
  uint32_t first_slots;  ///< The builder puts each child in the slot of its octant. The ray visits these four first.
};

using BoxRay = std::array<RayAxis, 3>;

CUTRACE_FN RayAxis make_ray_axis(float origin, float direction, uint32_t first_slots) {
  const int back = static_cast<int>(as_bits(direction) >> 31);
  return {origin,
          safe_inverse(direction),
          {byte_selector(back), byte_selector(2 + back)},
          {byte_selector(1 - back), byte_selector(3 - back)},
          back != 0 ? first_slots ^ 0xff : first_slots};
}

/// `far_first` suits a shadow ray. The boxes around its origin always need a visit, and seldom hold what blocks it.
CUTRACE_FN BoxRay make_box_ray(const Ray& ray, bool far_first) {
  const uint32_t flip = far_first ? 0xff : 0;
  return {make_ray_axis(ray.origin.x, ray.direction.x, 0x55 ^ flip),
          make_ray_axis(ray.origin.y, ray.direction.y, 0x33 ^ flip),
          make_ray_axis(ray.origin.z, ray.direction.z, 0x0f ^ flip)};
}

/// Of the slots in the low byte, of which there must be one, returns the bit of that which the ray visits first.
CUTRACE_FN uint32_t first_slot(const BoxRay& ray, uint32_t slots) {
  CUTRACE_UNROLL
  for (int axis = 2; axis >= 0; --axis) {
    const uint32_t first = slots & ray[axis].first_slots;
    slots = first != 0 ? first : slots & 0xff;
  }
  return slots;
}

/// The distances at which the ray crosses the planes of a node's grid along one axis. The two offsets are moved apart
/// by a bound on their rounding errors, so that no hit is lost.
class Slabs {
 public:
  CUTRACE_FN Slabs(const RayAxis& ray, float node_origin, uint32_t scale) : scale_(as_float(scale) * ray.inverse) {
    const float offset = (node_origin - ray.origin) * ray.inverse;
    entry_offset_ = multiply_add(std::fabs(offset), -box_slack, offset);
    exit_offset_ = multiply_add(std::fabs(offset), box_slack, offset);
  }

  /// These return the bits of floats.
  [[nodiscard]] CUTRACE_FN int entry(uint32_t word, uint32_t selector) const {
    return static_cast<int>(as_bits(multiply_add(byte_above_one(word, selector), scale_, entry_offset_)));
  }
  [[nodiscard]] CUTRACE_FN int exit(uint32_t word, uint32_t selector) const {
    return static_cast<int>(as_bits(multiply_add(byte_above_one(word, selector), scale_, exit_offset_)));
  }

 private:
  float scale_;
  float entry_offset_;
  float exit_offset_;
};

/// Returns those bits of the node's `contents` whose boxes the ray meets before `t_max`.
///
/// Distances are compared as integers, which a GPU can do three at a time. That orders negative ones backward, so a box
/// that lies behind the ray on any axis has its entry after its exit, and needs no comparison with zero.
CUTRACE_FN uint32_t intersect_node(const CompressedNode& node, const BoxRay& ray, float t_max) {
  const Slabs x(ray[0], node.origin.x, node.scale_xy);
  const Slabs y(ray[1], node.origin.y, node.scale_xy << 16);
  const Slabs z(ray[2], node.origin.z, node.scale_z);
  uint32_t hits = node.contents;
  CUTRACE_UNROLL
  for (int slot = 0; slot < bvh_width; ++slot) {
    const glm::uvec3 words(node.bounds[0][slot / 2], node.bounds[1][slot / 2], node.bounds[2][slot / 2]);
    const int i = slot % 2;
    const int entry = max_of_three(x.entry(words.x, ray[0].entry[i]), y.entry(words.y, ray[1].entry[i]),
                                   z.entry(words.z, ray[2].entry[i]));
    const int exit =
        min_of_three(x.exit(words.x, ray[0].exit[i]), y.exit(words.y, ray[1].exit[i]), z.exit(words.z, ray[2].exit[i]));
    clear_bits_if(entry >= exit || entry >= static_cast<int>(as_bits(t_max)), hits, 1U << slot | 7U << (8 + 3 * slot));
  }
  return hits;
}

}  // namespace cutrace::device
