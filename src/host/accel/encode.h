// The two encodings of a wide tree. Each appends it to the block, and returns what Index::roots holds for it.
#pragma once

#include "host/accel/triangle_source.h"
#include "host/accel/wide_tree.h"

namespace cutrace {

std::uint32_t encode_plain(const WideTree& tree, device::Kind kind, const TriangleSource& triangles, Block& block);

std::uint32_t encode_compressed(const WideTree& tree, device::Kind kind, const TriangleSource& triangles, Block& block);

inline LeafRule leaf_rule(TreeFormat format, device::Kind kind) {
  if (kind != device::Kind::triangle) return {};
  return format == TreeFormat::plain ? LeafRule{device::tree_width, true}
                                     : LeafRule{device::compressed_leaf_size, false};
}

}  // namespace cutrace
