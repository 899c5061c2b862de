// Wald 2007, "On fast construction of SAH-based bounding volume hierarchies".
#pragma once

#include <cstdint>
#include <span>

#include "host/accel/aabb.h"
#include "host/system/pages.h"

namespace cutrace {

struct LeafRule {
  std::uint32_t max_items = 1;
  bool tested_together = false;  ///< A full leaf takes no longer to test than one item.
};

/// Its shape, and the order that it gives the items, do not depend on the threads. The numbers of its nodes do.
class BinaryBvh {
 public:
  struct Node {
    Aabb box;
    std::uint32_t first;   ///< A leaf's first item, or the first of two children.
    std::uint32_t count;   ///< 0 unless it is a leaf.
    std::uint32_t height;  ///< 0 for a leaf.
  };

  /// Sorts the items, of which there is at least one. The root is node 0.
  BinaryBvh(std::span<PrimitiveRef> items, const LeafRule& rule, std::uint32_t max_height);

  [[nodiscard]] const Node& operator[](std::uint32_t index) const {
    return reinterpret_cast<const Node*>(nodes_.data())[index];
  }

 private:
  Pages nodes_;
};

}  // namespace cutrace
