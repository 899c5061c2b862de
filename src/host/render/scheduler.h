#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "host/backend/device.h"

namespace cutrace {

/// Cuts work into pieces of about 80 ms, which the devices take as they come free. A range of samples is cut only at
/// multiples of the devices' block, so the result does not depend on timing.
class Scheduler {
 public:
  /// Hears after each piece, one call at a time, how many samples of one tile the piece was worth. Returns false to
  /// stop: no piece is begun after that.
  using Watch = std::function<bool(std::uint64_t tile_samples)>;

  explicit Scheduler(std::vector<Device*> devices);

  [[nodiscard]] const Device::Traits& traits() const { return devices_.front()->traits(); }

  void load(const BakedScene& scene);

  /// Adds the samples to the film. Returns the number of rays traced.
  std::uint64_t trace(const TraceSettings& settings, const Work& work, Film& film, const Watch& watch = {});

  /// Fills `tile_pixels` results for each tile of the work. Returns the number of rays traced.
  std::uint64_t trace_aovs(const TraceSettings& settings, const Work& work, std::span<Aovs> results,
                           const Watch& watch = {});

 private:
  /// One of the threads that feed a device.
  struct Caller {
    Device* device = nullptr;
    double color_budget = 0;  // The tile samples that it has been seen to do in a piece's time.
    double aov_budget = 0;
  };

  std::vector<Device*> devices_;
  std::vector<Caller> callers_;
};

}  // namespace cutrace
