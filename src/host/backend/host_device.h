#pragma once

#include <tbb/parallel_for.h>

#include <cstring>

#include "host/backend/device.h"
#include "host/system/pages.h"

namespace cutrace {

/// Runs a kernel of device/film/film.h on the host's threads.
template <class Kernel>
void run_film_kernel(const Kernel& kernel) {
  tbb::parallel_for(tbb::blocked_range<std::uint32_t>(0, kernel.tile_count, 64), [&](const auto& range) {
    const Kernel own = kernel;  // No store can change a local copy, so its members stay in registers.
    for (std::uint32_t tile = range.begin(); tile != range.end(); ++tile) {
      for (int pixel = 0; pixel < tile_pixels; ++pixel) own(tile, pixel);
    }
  });
}

/// What the CPU and the emulated GPU have in common.
class HostDevice : public Device {
 public:
  DeviceMemory allocate(std::size_t bytes) override {
    const auto pages = std::make_shared<Pages>(bytes);
    return {pages->data(), [pages](std::byte*) { *pages = Pages(); }};
  }
  void upload(void* to, const void* from, std::size_t bytes) override { std::memcpy(to, from, bytes); }
  void download(void* to, const void* from, std::size_t bytes) override { std::memcpy(to, from, bytes); }
  void resolve(const device::Resolve& kernel) override { run_film_kernel(kernel); }
};

}  // namespace cutrace
