#pragma once

#include <memory>
#include <utility>

#include "host/backend/device.h"

namespace cutrace {

/// Passes every call on to a real device. A test overrides those that it watches or spoils.
class ForwardingDevice : public Device {
 public:
  explicit ForwardingDevice(std::shared_ptr<Device> real) : real_(std::move(real)) { traits_ = real_->traits(); }

  DeviceMemory allocate(std::size_t bytes) override { return real_->allocate(bytes); }
  void upload(void* to, const void* from, std::size_t bytes) override { real_->upload(to, from, bytes); }
  void download(void* to, const void* from, std::size_t bytes) override { real_->download(to, from, bytes); }
  std::uint64_t trace(const TraceJob& job, std::span<const std::uint32_t> tiles) override {
    return real_->trace(job, tiles);
  }
  void probe(const SceneView& scene, std::span<const device::Ray> rays, std::span<device::ProbeHit> hits) override {
    real_->probe(scene, rays, hits);
  }
  void resolve(const device::Resolve& kernel) override { real_->resolve(kernel); }

 private:
  std::shared_ptr<Device> real_;
};

}  // namespace cutrace
