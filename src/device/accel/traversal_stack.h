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
  static constexpr int in_shared = CUTRACE_SHARED_STACK;

  /// As a member, this array would keep the others out of registers. A full stack points to its last place.
  using Overflow = std::array<Siblings, capacity + 1 - in_shared>;

  TraversalStack() = default;
  CUTRACE_FN TraversalStack(const SharedStack& shared, Overflow& overflow) : shared_(shared), overflow_(&overflow) {}

  CUTRACE_FN void clear() { size_ = 0; }

  CUTRACE_FN void push(Siblings entry) { resize(size_ + 1, entry); }

  /// Moves `current` on: to the `children` if there are any, and else off the stack if it is used up. One function does
  /// both, because a warp runs all that any of its lanes does.
  CUTRACE_FN void advance(Siblings& current, const Siblings& children) {
    resize(std::max(size_ + (children.empty() ? 0 : 1) - (current.empty() ? 1 : 0), 0), current);
    if (!children.empty()) current = children;
  }

 private:
  /// Pushes `entry` if the stack grows, and pops it if the stack shrinks.
  CUTRACE_FN void resize(int size, Siblings& entry) {
    assert(size <= capacity);
    const auto transfer = [&](Siblings& place) {
      if (size > size_) place = entry;
      if (size < size_) entry = place;
    };
    const int index = std::min(size, size_);
    if (index < in_shared) {
      transfer(shared_.entries[std::ptrdiff_t{index} * shared_.stride]);
    } else {
      transfer((*overflow_)[index - in_shared]);
    }
    size_ = size;
  }

  SharedStack shared_{};
  Overflow* overflow_ = nullptr;
  int size_ = 0;
};

}  // namespace cutrace::device
