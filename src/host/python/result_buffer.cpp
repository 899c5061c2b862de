#include "host/python/result_buffer.h"

#include <cstring>
#include <new>

#include "host/python/forked_gpu.h"

namespace cutrace::python {
namespace {

/// The heap gives a loop the same memory again, where the CPU device would have new pages cleared for each result.
/// JAX copies what is not aligned to 64 bytes.
DeviceMemory allocate_on_host(std::size_t bytes) {
  constexpr std::size_t alignment = 64;
  std::size_t room = bytes + alignment;
  void* const block = ::operator new(room);
  void* start = block;
  std::align(alignment, bytes, start, room);
  return {static_cast<std::byte*>(start), [block](std::byte*) { ::operator delete(block); }};
}

}  // namespace

ResultBuffer::ResultBuffer(std::shared_ptr<Device> gpu, std::size_t bytes)
    : gpu_(std::move(gpu)), memory_(gpu_ ? gpu_->allocate(bytes) : allocate_on_host(bytes)), size_(bytes) {}

ResultBuffer::~ResultBuffer() {
  if (gpu_ && fork_depth() != fork_depth_) abandon(std::pair(std::move(gpu_), std::move(memory_)));
}

void ResultBuffer::require_reach() const {
  if (gpu_) refuse_gpu_after_fork(fork_depth_);
}

void ResultBuffer::write(std::size_t offset, std::span<const std::byte> bytes) {
  if (gpu_) return gpu_->upload(data() + offset, bytes.data(), bytes.size());
  std::memcpy(data() + offset, bytes.data(), bytes.size());
}

std::shared_ptr<ResultBuffer> ResultBuffer::copy_to_host(std::size_t offset, std::size_t bytes) const {
  require_reach();
  auto copy = std::make_shared<ResultBuffer>(nullptr, bytes);
  if (gpu_) {
    gpu_->download(copy->data(), data() + offset, bytes);
  } else {
    copy->write(0, {data() + offset, bytes});
  }
  return copy;
}

}  // namespace cutrace::python
