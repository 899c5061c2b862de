#pragma once

#include "host/render/device_scene.h"
#include "host/render/render_buffers.h"

namespace cutrace {

enum class Pass : std::uint8_t { color, aovs };

/// A range of samples of some tiles.
struct Work {
  Pass pass = Pass::color;
  std::span<const std::uint32_t> tiles;
  SampleRange samples;
};

/// Cuts work into tasks of about 80 ms, which the devices take as they come free. A range of samples is cut only at
/// multiples of the sample block, and a tile's sums go with it from device to device. So the result does not
/// depend on timing.
class Scheduler {
 public:
  /// It is told the size of each finished task, in tiles times samples, one call at a time. It returns false to stop.
  using Watch = std::function<bool(std::uint64_t tile_samples)>;

  /// The scenes must outlive the scheduler.
  explicit Scheduler(std::span<const DeviceScene> scenes);

  [[nodiscard]] const Device::Traits& traits() const { return callers_.front().scene->device().traits(); }

  [[nodiscard]] std::span<const DeviceScene> scenes() const { return scenes_; }

  /// Returns the number of rays traced.
  std::uint64_t run(const TraceSettings& settings, const Work& work, RenderBuffers& buffers, const Watch& watch = {});

 private:
  /// One of the threads that feed a device.
  struct Caller {
    const DeviceScene* scene = nullptr;
    std::array<double, 2> budgets{};  // For each pass, the tiles times samples that it has been seen to do in 80 ms.
    DeviceBuffer tiles;               // A device that does not hold the render buffers works in this.
  };

  std::span<const DeviceScene> scenes_;
  std::vector<Caller> callers_;
};

}  // namespace cutrace
