#pragma once

#include <memory>

#include "host/backend/device.h"
#include "host/python/guest.h"

namespace cutrace::python {

/// The memory of one result, on a GPU or on the host. It is never used again for another, and outlives its renderer.
///
/// A render has ended when it returns, and freeing a GPU's memory waits for all of the card's work. So any stream may
/// read a result at once, and may still be reading when the last reference goes.
class ResultBuffer {
 public:
  /// With no GPU, the memory is the host's.
  ResultBuffer(std::shared_ptr<Device> gpu, std::size_t bytes);
  ResultBuffer(const ResultBuffer&) = delete;
  ResultBuffer& operator=(const ResultBuffer&) = delete;
  ~ResultBuffer();

  [[nodiscard]] std::byte* data() const { return memory_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  /// CUDA's number for the card, or -1 for the host.
  [[nodiscard]] int gpu() const { return gpu_ ? gpu_->traits().gpu : -1; }

  /// Throws if the memory is that of a GPU which a fork has put out of reach.
  void require_reach() const;
  void write(std::size_t offset, std::span<const std::byte> bytes);
  [[nodiscard]] std::shared_ptr<ResultBuffer> copy_to_host(std::size_t offset, std::size_t bytes) const;

 private:
  std::shared_ptr<Device> gpu_;
  DeviceMemory memory_;
  std::size_t size_;
  int fork_depth_ = fork_depth();
};

}  // namespace cutrace::python
