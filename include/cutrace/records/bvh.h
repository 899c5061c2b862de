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

/// A node of Ylitie, Karras and Laine 2017, "Efficient incoherent ray traversal on GPUs through compressed wide BVHs".
/// Children's bounds are bytes on a grid that starts at `origin` and whose step is a power of two. The child nodes lie
/// side by side, as do the items of all the leaves, so two offsets (in units of 16 bytes) serve all eight children.
///
/// Testing a node gives a hit mask: bits 24 to 31 are child nodes, and bits 0 to 23 are leaf items. A child's byte of
/// `meta` says which bits it sets. Its top three bits are the pattern (1 for a node; 1, 3 or 7 for a leaf of one, two
/// or three items; 0 for no child), and its low five how far to shift that (24 + slot, or the index of its first item).
struct alignas(16) CompressedNode {
  using Bytes = std::array<std::uint32_t, 2>;
  glm::vec3 origin;
  std::uint32_t exponents;  ///< Three float exponents of the grid's steps, then a bit for each slot that holds a node.
  std::uint32_t nodes;      ///< The offset of the first child node.
  std::uint32_t leaves;     ///< The offset of the first leaf item, with their PrimitiveKind in the top two bits.
  Bytes meta;
  std::array<std::array<Bytes, 2>, 3> bounds;  ///< By axis, low then high.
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
