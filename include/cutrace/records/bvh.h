// The acceleration structures as a device reads them: two encodings of an 8-wide BVH, and plain boxes around meshes.
#pragma once

#include <array>
#include <cstdint>
#include <glm/glm.hpp>

#include "cutrace/records/film_options.h"
#include "cutrace/records/span.h"

namespace cutrace {

/// The two encodings of the BVH: float bounds for a CPU, and 80-byte nodes for a GPU.
enum class BvhLayout : std::uint8_t { floats, compressed };

namespace device {

inline constexpr int bvh_width = 8;

/// No BVH has more levels of nodes than this. The traversal stacks are sized by it.
inline constexpr int max_bvh_depth = 14;

/// Each kind has BVHs of its own. A leaf holds several triangles, or one of anything else.
enum class PrimitiveKind : std::uint8_t { triangle, sphere, quad, instance };
inline constexpr int primitive_kind_count = 4;

/// A link names a child of a FloatNode. Its low three bits are a tag. The rest is the index of a sphere, a quad or an
/// instance, or else the offset of a node or of a TrianglePacket in the scene buffer, in units of 64 bytes.
namespace link {
inline constexpr std::uint32_t node = 4;  ///< The tag of a node. Lower tags are a leaf's PrimitiveKind.
inline constexpr std::uint32_t tag_bits = 3;
inline constexpr std::uint32_t tag_mask = 7;
}  // namespace link

struct alignas(64) FloatNode {
  using Lanes = std::array<float, bvh_width>;
  std::array<std::array<Lanes, 2>, 3> bounds;  ///< By axis, low then high. Inverted for an unused child.
  std::array<std::uint32_t, bvh_width> links;
  /// Nibble k of the eight words lists the children from far to near, for a ray whose direction is in octant k.
  std::array<std::uint32_t, bvh_width> order;
};

struct alignas(64) TrianglePacket {
  std::array<std::array<FloatNode::Lanes, 3>, 3> corners;  ///< By axis, then corner. NaN in an unused lane.
  std::array<std::uint32_t, bvh_width> primitives;
};

/// A node after Ylitie, Karras and Laine 2017, "Efficient incoherent ray traversal on GPUs through compressed wide
/// BVHs". The child nodes lie side by side, as do the items of all the leaves, so two offsets (in units of 16 bytes)
/// serve all eight children. An instance takes the place of a child node, so that it is visited in its turn.
///
/// A bound is a byte b, which stands for origin + scale x (1 + b / 32768): a GPU makes that factor in one instruction.
/// The builder rounds the bounds outward by enough to cover the rounding errors that grow with the scale.
struct alignas(16) CompressedNode {
  glm::vec3 origin;
  std::uint32_t scale_xy;  ///< As a float it is the scale along x. Shifted left by 16 bits, it is that along y.
  std::uint32_t scale_z;   ///< As a float it is the scale along z. Its low bits are those of `top_level`.
  std::uint32_t children;  ///< The offset of the first child node.
  std::uint32_t items;     ///< The offset of the first leaf item, with their PrimitiveKind in the top two bits.
  std::uint32_t contents;  ///< A bit for each slot with a child node, then three for each slot's leaf items.
  std::array<std::array<std::uint32_t, 4>, 3> bounds;  ///< By axis, the low and the high byte of each slot.

  /// Marks a node of the BVH over the instances. The eight bits below it mark the slots that hold an instance.
  static constexpr std::uint32_t top_level = 0x100;
};
inline constexpr int compressed_leaf_size = 3;
inline constexpr int compressed_kind_shift = 30;

/// A triangle is three rows, one for each axis, so that a ray permutes the axes just by where it loads from.
struct alignas(16) TriangleRow {
  glm::vec3 corners;
  std::uint32_t primitive;
};

/// A mesh as `Accel::octant` and `Accel::none` see it.
struct MeshBox {
  glm::vec3 min;
  std::uint32_t first;  ///< The mesh's first primitive.
  glm::vec3 max;
  std::uint32_t count;
  std::uint32_t boxed;
  /// Octant i has the `octant_entries` from octants[i] up to octants[i + 1]. All are 0 for a mesh with no octants.
  std::array<std::uint32_t, 9> octants;
};

struct AccelView {
  Accel type = Accel::wide;
  /// The first so many quads and spheres are in no BVH, because testing a few is cheaper than visiting a node.
  std::uint32_t brute_force_quads = 0;
  std::uint32_t brute_force_spheres = 0;
  std::uint32_t root_count = 0;
  std::array<std::uint32_t, primitive_kind_count> roots{};
  glm::vec3 min{0};  ///< With `max`, the box around all the BVHs.
  glm::vec3 max{0};
  Span<MeshBox> meshes;
  std::uint32_t world_meshes = 0;  ///< The first so many meshes are in no instance.
  Span<std::uint32_t> octant_entries;
};

}  // namespace device
}  // namespace cutrace
