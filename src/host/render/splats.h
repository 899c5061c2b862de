// The picture that light paths make. It is kept beside the sums of the camera's samples, and added when it is resolved.
#pragma once

#include <functional>

#include "host/render/device_scene.h"

namespace cutrace {

class SplatBuffer {
 public:
  explicit SplatBuffer(Device& device) : device_(&device) {}

  /// Empties it, for the regions of that many pixels.
  void reset(std::size_t pixels);

  /// Traces the light paths of the samples that are missing up to `end`, on all of the scenes' devices. It stops after
  /// a whole sample if `go_on` returns false. Returns the number of rays.
  std::uint64_t trace(std::span<const DeviceScene> scenes, const TraceSettings& settings,
                      const LearnedCaustics& caustics, std::uint32_t end, const std::function<bool()>& go_on);

  /// In the device's memory: in rows, view after view. It is null if no light path has been traced.
  [[nodiscard]] const device::SplatSum* sums() const { return sums_; }
  /// The mean radiance that one step of the sums is worth.
  [[nodiscard]] double unit() const {
    return sums_ != nullptr ? 1 / (double{count.scale} * std::max(count.samples, 1U)) : 0;
  }

  /// A copy of the sums, which is empty if there are none.
  [[nodiscard]] std::vector<device::SplatSum> download() const;
  void upload(std::span<const device::SplatSum> sums);

  /// A checkpoint stores this as it lies in memory.
  struct Count {
    std::uint32_t samples = 0;  ///< It rises with the camera's samples even while they need no light paths.
    float scale = 0;            ///< The steps in a radiance of 1, or 0 if there are no sums.
  } count;

 private:
  Device* device_;
  std::size_t pixels_ = 0;
  DeviceBuffer buffer_;
  device::SplatSum* sums_ = nullptr;
};

}  // namespace cutrace
