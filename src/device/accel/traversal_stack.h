// The stack of a GPU thread's BVH traversal. Its bottom lies in shared memory, and the rest in local memory.
#pragma once

#include <array>
#include <cassert>
#include <cstddef>

#include "cutrace/records/bvh.h"
#include "device/kernel_choices.h"
#include "device/portable.h"

namespace cutrace::device {

/// The children of one node that are still to be visited.
struct alignas(8) Siblings {
  std::uint32_t first;  ///< The offset of the node's first child.
  /// From the lowest byte up: the slots to visit, the slots that have children, and CompressedNode::top_level's bits.
  std::uint32_t bits;

  [[nodiscard]] CUTRACE_FN bool empty() const { return (bits & 0xff) == 0; }
};

/// The part of a thread's stack that lies in shared memory, with its entries `stride` apart.
struct SharedStack {
  Siblings* entries;
  int stride;
};

class TraversalStack {
 public:
  /// There is room for an entry on each level of two BVHs, and for the other roots.
  static constexpr int capacity = 2 * max_bvh_depth + primitive_kind_count;

  /// As a member, this array would keep the others out of registers.
  using Overflow = std::array<Siblings, capacity - CUTRACE_SHARED_STACK>;

  TraversalStack() = default;
  CUTRACE_FN TraversalStack(const SharedStack& shared, Overflow& overflow) : shared_(shared), overflow_(&overflow) {}

  [[nodiscard]] CUTRACE_FN bool empty() const { return size_ == 0; }
  CUTRACE_FN void clear() { size_ = 0; }

  CUTRACE_FN void push(const Siblings& entry) {
    assert(size_ < capacity);
    if (size_ < CUTRACE_SHARED_STACK) {
      shared_.entries[static_cast<std::ptrdiff_t>(size_ * shared_.stride)] = entry;
    } else {
      (*overflow_)[size_ - CUTRACE_SHARED_STACK] = entry;
    }
    ++size_;
  }

  CUTRACE_FN Siblings pop() {
    assert(size_ > 0);
    --size_;
    if (size_ < CUTRACE_SHARED_STACK) return shared_.entries[static_cast<std::ptrdiff_t>(size_ * shared_.stride)];
    return (*overflow_)[size_ - CUTRACE_SHARED_STACK];
  }

 private:
  SharedStack shared_{};
  Overflow* overflow_ = nullptr;
  int size_ = 0;
};

}  // namespace cutrace::device
