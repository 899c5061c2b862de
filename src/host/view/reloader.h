#pragma once

#include <chrono>
#include <mutex>

#include "host/job/inputs.h"
#include "host/render/devices.h"
#include "host/view/file_watch.h"
#include "host/view/live_scene.h"

namespace cutrace::view {

struct ViewJob {
  Inputs inputs;
  Devices devices;
  RenderOptions options;
  std::function<void(const std::string&)> warn;  ///< It is told the warnings and the mistakes of each load.
};

/// Loads the inputs again when their files change. Any thread may call it.
class Reloader {
 public:
  struct State {
    std::shared_ptr<LiveScene> live;  ///< The last version that loaded, or null if none has.
    int version = 0;                  ///< It counts the loads that succeeded.
    std::string error;                ///< Why the files as they are now do not load.
  };

  /// A mistake inside a file is kept in the state. For any other it throws Error.
  explicit Reloader(ViewJob job);

  /// Loads the inputs if they have changed. Meanwhile `state` still gives the version before.
  void poll();

  [[nodiscard]] State state() const;

 private:
  using Clock = std::chrono::steady_clock;

  void load();

  ViewJob job_;
  std::mutex loading_;  // It guards the next two.
  FileWatch watch_;
  Clock::time_point next_retry_ = Clock::time_point::max();
  mutable std::mutex mutex_;
  State state_;
};

}  // namespace cutrace::view
