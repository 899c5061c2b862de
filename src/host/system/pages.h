#pragma once

#include <cstddef>
#include <utility>

namespace cutrace {

/// Zeroed memory straight from the system. It grows without a copy, costs nothing until it is touched, and asks for
/// huge pages, which spare random reads of a large scene their address look-ups.
class Pages {
 public:
  Pages() = default;
  explicit Pages(std::size_t bytes) { reserve(bytes); }
  Pages(Pages&& other) noexcept { *this = std::move(other); }
  Pages& operator=(Pages&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(capacity_, other.capacity_);
    return *this;
  }
  ~Pages();

  /// May move the data. Throws std::bad_alloc.
  void reserve(std::size_t bytes);

  [[nodiscard]] std::byte* data() const { return data_; }

 private:
  std::byte* data_ = nullptr;
  std::size_t capacity_ = 0;
};

/// glibc keeps twice as much freed memory as the largest block that it has yet unmapped, and gives the rest back. This
/// frees a block of 16 MiB, as any program might, so that the arrays of each step of a loop need no new pages.
void let_heap_keep_memory();

}  // namespace cutrace
