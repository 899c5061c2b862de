#pragma once

#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <memory>
#include <span>
#include <vector>

#include "cutrace/records/span.h"
#include "host/system/fail.h"
#include "host/system/pages.h"

namespace cutrace {

/// The scene buffer while it is written. Arrays are known by their offsets, since appending may move the memory.
class SceneBuffer {
 public:
  static constexpr std::size_t alignment = sizeof(device::BufferLine);
  /// The 30-bit offsets in a compressed BVH can address no more.
  static constexpr std::size_t max_bytes = std::size_t{16} << 30;

  /// Appends an array of zeros.
  template <class T>
  device::Span<T> append(std::size_t count) {
    const std::size_t start = size_;
    const std::size_t end = start + (count * sizeof(T) + alignment - 1) / alignment * alignment;
    if (end > max_bytes || count >= device::none)
      fail("the scene needs more than the limit of {} GiB", max_bytes >> 30);
    auto& [pages, capacity, used] = *memory_;
    if (end > capacity) {
      pages.reserve(end + end / 2);
      capacity = end + end / 2;
    }
    if (start < used) std::memset(pages.data() + start, 0, std::min(end, used) - start);
    size_ = end;
    used = std::max(used, end);
    return {{start}, static_cast<std::uint32_t>(count)};
  }

  template <class T>
  device::Span<T> append(const std::vector<T>& values) {
    const device::Span<T> span = append<T>(values.size());
    // Most of the time goes to the system's clearing of new pages, which threads can share.
    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, values.size(), (4 << 20) / sizeof(T)), [&](const auto& range) {
      std::copy_n(values.begin() + range.begin(), range.size(), (*this)[span].begin() + range.begin());
    });
    return span;
  }

  /// The result is valid until the next append.
  template <class T>
  std::span<T> operator[](const device::Span<T>& span) const {
    assert(span.offset + span.size * sizeof(T) <= size_);
    return {reinterpret_cast<T*>(memory_->pages.data() + span.offset), span.size};
  }

  /// Moves the end back, or forward again over bytes that were written before.
  void resize(std::size_t size) { size_ = size; }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::span<std::byte> bytes() const { return {memory_->pages.data(), size_}; }

 private:
  struct Memory {
    Pages pages;
    std::size_t capacity = 0;
    std::size_t used = 0;  ///< Only what lies beyond this is sure to be zero.
  };

  /// The last small buffer's memory serves the next, which spares a loop over new scenes the system's work on pages.
  struct Recycle {
    void operator()(Memory* memory) const { delete (memory->used <= 16 << 20 ? spare.exchange(memory) : memory); }
  };
  static inline std::atomic<Memory*> spare;  // A forked child could inherit a mutex locked.

  static Memory* take_memory() {
    Memory* const memory = spare.exchange(nullptr);
    return memory != nullptr ? memory : new Memory;
  }

  std::unique_ptr<Memory, Recycle> memory_{take_memory()};
  std::size_t size_ = 0;
};

}  // namespace cutrace
