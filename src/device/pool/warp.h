// The 32 lanes of a warp, as code that runs both on a GPU and on the host sees them.
//
// Such code is written for the whole warp. Its own variables are the same in every lane, and it gives the lanes their
// own work through `each`. A GPU's thread runs only its own lane's part. The host runs all 32, each time in a new
// order, so that code which relies on the order of the lanes gives other results.
#pragma once

#include <array>
#include <atomic>

#include "device/portable.h"

namespace cutrace::device {

inline constexpr int warp_size = 32;

/// A variable of which each lane has its own. A lane may use only that one.
template <class T>
class PerLane {
 public:
  CUTRACE_FN T& operator[](int lane) { return values_[on_gpu ? 0 : lane]; }

 private:
  std::array<T, on_gpu ? 1 : warp_size> values_;
};

/// A set of lanes.
struct LaneMask {
  std::uint32_t bits;

  [[nodiscard]] CUTRACE_FN int count() const { return count_bits(bits); }
  [[nodiscard]] CUTRACE_FN int count_below(int lane) const { return count_bits(bits & ((1U << lane) - 1)); }
};

#ifdef __CUDA_ARCH__

class Warp {
 public:
  template <class Work>
  CUTRACE_FN void each(const Work& work) {
    work(lane_);
  }

  template <class Test>
  CUTRACE_FN LaneMask vote(const Test& test) {
    return {__ballot_sync(all, test(lane_))};
  }

  CUTRACE_FN void sync() { __syncwarp(); }

  CUTRACE_FN std::uint32_t increment(std::uint32_t& counter) {
    return __shfl_sync(all, lane_ == 0 ? atomicAdd(&counter, 1) : 0, 0);
  }

 private:
  static constexpr std::uint32_t all = 0xffffffff;
  int lane_ = static_cast<int>(threadIdx.x % warp_size);
};

#else

class Warp {
 public:
  Warp() = default;
  explicit Warp(std::uint32_t seed) : state_(seed) {}

  /// Calls `work(lane)` for every lane.
  template <class Work>
  CUTRACE_FN void each(const Work& work) {
    state_ = state_ * 747796405 + 2891336453;
    const std::uint32_t step = state_ >> 27 | 1;
    const std::uint32_t start = state_ >> 22;
    for (std::uint32_t i = 0; i < warp_size; ++i) work(static_cast<int>((start + i * step) % warp_size));
  }

  /// Returns the lanes for which `test(lane)` is true.
  template <class Test>
  CUTRACE_FN LaneMask vote(const Test& test) {
    std::uint32_t bits = 0;
    for (int lane = 0; lane < warp_size; ++lane) bits |= static_cast<std::uint32_t>(test(lane)) << lane;
    return {bits};
  }

  /// What a lane has written to memory before this, the others may read after it.
  CUTRACE_FN void sync() {}

  /// Adds one to a counter that all warps share, and returns what it held.
  static std::uint32_t increment(std::uint32_t& counter) { return std::atomic_ref(counter)++; }

 private:
  std::uint32_t state_ = 0;
};

#endif

/// Numbers that wait for a lane, in memory that the warp shares. The last to come is the first to go.
class WarpQueue {
 public:
  CUTRACE_FN explicit WarpQueue(std::uint16_t* entries) : entries_(entries) {}

  [[nodiscard]] CUTRACE_FN int size() const { return size_; }

  /// Adds `entry(lane)` for each lane for which `has_one(lane)` is true.
  template <class Test, class Entry>
  CUTRACE_FN void push(Warp& warp, const Test& has_one, const Entry& entry) {
    const LaneMask lanes = warp.vote(has_one);
    warp.each([&](int lane) {
      if (has_one(lane)) entries_[size_ + lanes.count_below(lane)] = static_cast<std::uint16_t>(entry(lane));
    });
    size_ += lanes.count();
    warp.sync();
  }

  /// Calls `take(lane, entry)` for each lane for which `wants_one(lane)` is true, for as long as there are entries.
  template <class Test, class Take>
  CUTRACE_FN void pop(Warp& warp, const Test& wants_one, const Take& take) {
    const LaneMask lanes = warp.vote(wants_one);
    warp.each([&](int lane) {
      const int index = size_ - 1 - lanes.count_below(lane);
      if (wants_one(lane) && index >= 0) take(lane, entries_[index]);
    });
    size_ = std::max(size_ - lanes.count(), 0);
    warp.sync();
  }

 private:
  std::uint16_t* entries_;
  int size_ = 0;
};

}  // namespace cutrace::device
