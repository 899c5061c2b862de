#pragma once

#include <cstddef>
#include <cstdint>

namespace cutrace::device {

/// An array in the baked block. The block stores its offset; a view of the block holds its address.
template <class T>
struct Span {
  union {
    std::uint64_t offset = 0;
    const T* data;
  };
  std::uint32_t size = 0;

  [[nodiscard]] constexpr const T& operator[](std::uint32_t index) const { return data[index]; }
};

inline constexpr std::uint32_t none = 0xffffffff;

}  // namespace cutrace::device
