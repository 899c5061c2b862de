#include "host/system/pages.h"

#include <sys/mman.h>

#include <cstdlib>
#include <new>

namespace cutrace {

Pages::~Pages() {
  if (data_ != nullptr) munmap(data_, capacity_);
}

void Pages::reserve(std::size_t bytes) {
  if (bytes <= capacity_) return;
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const std::size_t capacity = (bytes + huge_page - 1) / huge_page * huge_page;
  void* data = data_ != nullptr ? mremap(data_, capacity_, capacity, MREMAP_MAYMOVE)
                                : mmap(nullptr, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED) throw std::bad_alloc();
  madvise(data, capacity, MADV_HUGEPAGE);
  data_ = static_cast<std::byte*>(data);
  capacity_ = capacity;
}

void let_heap_keep_memory() {
  void* volatile block = std::malloc(16 << 20);  // The compiler would drop a block that nothing can see.
  std::free(block);
}

}  // namespace cutrace
