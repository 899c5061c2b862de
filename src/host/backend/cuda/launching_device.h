#pragma once

#include <condition_variable>
#include <mutex>

#include "device/path/pixel.h"
#include "host/backend/device.h"

namespace cutrace {

/// Runs the threads of launches, one after another, and brings back their results. It is all that differs between a
/// GPU and its emulation.
class Launcher {
 public:
  template <class Result>
  struct Outcome {
    const Result* results;  ///< One for each thread, good until the next launch.
    std::uint64_t rays;
  };

  virtual ~Launcher() = default;

  /// `launch.tiles` is in the host's memory.
  virtual Outcome<glm::vec4> trace(const device::Launch& launch, std::uint32_t threads) = 0;
  virtual Outcome<Aovs> trace_aovs(const device::Launch& launch, std::uint32_t threads) = 0;
};

/// The host's side of a GPU: it keeps the block there, cuts work into launches and adds up what they give.
class LaunchingDevice : public Device {
 public:
  /// Bounds the memory of a launch's results. It fills an H100 many times over.
  static constexpr std::uint32_t max_threads = 1 << 21;

  [[nodiscard]] const Traits& traits() const final { return traits_; }
  void load(const BakedScene& scene) final;
  std::uint64_t trace(const TraceSettings& settings, const Work& work, Film& film) final;
  std::uint64_t trace_aovs(const TraceSettings& settings, const Work& work, std::span<Aovs> results) final;

 protected:
  /// With one launcher for each caller. `resident_threads` is how many the device runs at once.
  void set_up(std::string id, std::string name, std::uint32_t resident_threads,
              std::vector<std::unique_ptr<Launcher>> launchers);

  /// Replaces the device's memory for the block.
  virtual std::byte* allocate(std::size_t bytes) = 0;
  virtual void upload(std::byte* to, std::span<const std::byte> bytes) = 0;

 private:
  class Lease;

  Traits traits_;
  std::byte* buffer_ = nullptr;
  std::size_t capacity_ = 0;
  BufferHeader loaded_;
  SceneView scene_;
  std::mutex mutex_;
  std::condition_variable returned_;
  std::vector<std::unique_ptr<Launcher>> idle_;
};

}  // namespace cutrace
