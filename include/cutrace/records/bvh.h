// The three indexes as a device reads them.
#pragma once

#include <array>
#include <cstdint>
#include <glm/glm.hpp>

#include "cutrace/records/film_options.h"
#include "cutrace/records/span.h"

namespace cutrace {

/// The two encodings of the wide tree: float bounds for a CPU, and 80-byte nodes for a GPU.
enum class BvhLayout : std::uint8_t { floats, compressed };

namespace device {

inline constexpr int bvh_width = 8;

/// No tree has more levels of nodes than this; the traversal stacks are sized by it.
inline constexpr int max_bvh_depth = 14;

/// Each kind has trees of its own. A leaf holds several triangles, or one of anything else.
enum class PrimitiveKind : std::uint8_t { triangle, sphere, quad, instance };
inline constexpr int primitive_kind_count = 4;

/// A child in the plain tree. Its low three bits say what it is. Above them is the number of a sphere, a quad or an
/// instance, or else a place in the block, in units of 64 bytes.
namespace link {
inline constexpr std::uint32_t node = 4;  ///< Below this, a leaf of that Kind.
inline constexpr std::uint32_t tag_bits = 3;
inline constexpr std::uint32_t tag_mask = 7;
}  // namespace link

struct alignas(64) FloatNode {
  using Lanes = std::array<float, bvh_width>;
  std::array<std::array<Lanes, 2>, 3> bounds;  ///< By axis, then low and high. An unused child's are inverted.
  std::array<std::uint32_t, bvh_width> links;
  /// Four bits for each octant of a ray's direction: over the eight entries, the children from far to near.
  std::array<std::uint32_t, bvh_width> order;
};

struct alignas(64) TrianglePacket {
  std::array<std::array<FloatNode::Lanes, 3>, 3> corners;  ///< By axis, then corner. NaN in an unused lane.
  std::array<std::uint32_t, bvh_width> primitives;
};

/// Ylitie, Karras and Laine 2017, "Efficient incoherent ray traversal on GPUs through compressed wide BVHs".
/// Places in the block are in units of 16 bytes, and eight bytes are kept as two words.
struct alignas(16) CompressedNode {
  using Bytes = std::array<std::uint32_t, 2>;
  glm::vec3 origin;
  std::uint32_t exponents;  ///< Of the grid's step on each axis; the top byte marks the children that are nodes.
  std::uint32_t nodes;      ///< The place of those.
  std::uint32_t leaves;     ///< The place of the others' items, below their Kind in the top two bits.
  Bytes meta;               ///< Three bits of a unary count, above the place of the child's first bit in a hit mask.
  std::array<std::array<Bytes, 2>, 3> bounds;  ///< By axis, then low and high, in steps from the origin.
};
inline constexpr int compressed_leaf_size = 3;
inline constexpr int compressed_kind_shift = 30;

/// One row for each axis, so that a ray picks its own order of the axes by address.
struct alignas(16) TriangleRow {
  glm::vec3 corners;
  std::uint32_t primitive;
};

/// A mesh in the `octant` and `none` indexes.
struct MeshBox {
  glm::vec3 min;
  std::uint32_t first;  ///< Primitive.
  glm::vec3 max;
  std::uint32_t count;
  std::uint32_t boxed;
  /// Octant i lists the entries from octants[i] up to octants[i + 1]. All 0 for a mesh with no octants.
  std::array<std::uint32_t, 9> octants;
};

struct AccelView {
  Accel type = Accel::wide;
  /// So many quads and spheres are in no tree: trying a few is cheaper than a node.
  std::uint32_t brute_force_quads = 0;
  std::uint32_t brute_force_spheres = 0;
  std::uint32_t root_count = 0;
  std::array<std::uint32_t, primitive_kind_count> roots{};
  glm::vec3 min{0};  ///< Around all the trees.
  glm::vec3 max{0};
  Span<MeshBox> meshes;
  std::uint32_t world_meshes = 0;  ///< The first so many are in no instance.
  Span<std::uint32_t> octant_entries;
};

}  // namespace device
}  // namespace cutrace
