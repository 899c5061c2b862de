// Wald 2007, "On fast construction of SAH-based bounding volume hierarchies".
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "host/accel/aabb.h"
#include "host/system/pages.h"

namespace cutrace {

struct LeafRule {
  std::uint32_t max_items = 1;
  bool tested_together = false;  ///< Whether a full leaf takes no longer to test than one item.
};

/// A binary BVH. Its shape and the order of its items do not depend on the threads, though its nodes' indices do.
class BinaryBvh {
 public:
  struct Node {
    Aabb box;
    std::uint32_t first;   ///< A leaf's first item, or the first of two children.
    std::uint32_t count;   ///< The number of a leaf's items, or 0 for an inner node.
    std::uint32_t height;  ///< The number of levels below this node.
  };

  /// Reorders the items, of which there must be at least one. The root is node 0.
  BinaryBvh(std::span<PrimitiveRef> items, const LeafRule& rule, std::uint32_t max_height);

  [[nodiscard]] std::span<Node> nodes() const { return {nodes_, size_}; }
  [[nodiscard]] const Node& operator[](std::uint32_t index) const { return nodes()[index]; }

 private:
  // A small BVH lies on the heap, since clearing a huge page would take a large part of its build's time.
  std::unique_ptr<std::byte[]> small_storage_;
  Pages large_storage_;
  Node* nodes_;
  std::size_t size_ = 0;
};

}  // namespace cutrace
