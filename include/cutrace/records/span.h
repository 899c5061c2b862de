#pragma once

#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace cutrace::device {

/// An array in the scene buffer. The buffer itself stores its offset, and a view of the buffer holds its address.
template <class T>
struct Span {
  union {
    std::uint64_t offset = 0;
    const T* data;
  };
  std::uint32_t size = 0;

  [[nodiscard]] constexpr const T& operator[](std::uint32_t index) const {
    assert(index < size);
    return *std::assume_aligned<alignof(T)>(data + index);  // This lets a GPU load several members at once.
  }
  [[nodiscard]] constexpr Span subspan(std::uint32_t first, std::uint32_t count) const {
    assert(first + count <= size);
    return {{.data = data + first}, count};
  }
};

/// Arrays in the scene buffer start at multiples of this size.
using BufferLine = std::array<std::byte, 64>;

inline constexpr std::uint32_t none = 0xffffffff;

}  // namespace cutrace::device
