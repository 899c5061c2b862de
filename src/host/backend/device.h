#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cutrace/records/scene_view.h"
#include "device/film/film.h"
#include "device/geometry/ray.h"

namespace cutrace {

/// A range of samples to trace, and where their results go. Its pointers are to the device's memory.
struct TraceJob {
  SceneView scene;
  TraceSettings settings;
  SampleRange samples;
  glm::dvec4* sums = nullptr;  ///< Radiance and coverage are added to these.
  Aovs* aovs = nullptr;        ///< If set, these are filled instead, from the same camera rays.
  bool packed = false;         ///< The output holds only the job's tiles, in their order, and not the whole film.
  bool overwrite = false;      ///< The sums hold nothing yet.
  /// A pilot's job has one whole block of samples, and also fills these: tile after tile, and pixel after pixel.
  device::TrainingPath* training = nullptr;
  device::LightPaths light_paths;  ///< If there are any, they are traced in place of the samples.
};

/// Aligned to 64 bytes. It must not outlive its device.
using DeviceMemory = std::unique_ptr<std::byte, std::function<void(std::byte*)>>;

/// Memory and kernels on a CPU, a GPU or another machine. A device keeps no scene and no film of its own, so any number
/// of renders may share it. Any thread may call it. Every call waits for its result, and throws Error if it fails.
class Device {
 public:
  struct Traits {
    std::string id;    ///< "cpu" or "cuda:N".
    std::string name;  ///< For people: the card, or the threads and the instruction set.
    BvhLayout bvh_layout = BvhLayout::floats;
    /// Less work than this, in tiles times sample blocks, leaves part of the device idle.
    std::uint32_t full_load = 1;
    /// This many threads should call `trace` at once, on different tiles, so that a GPU never waits for the host.
    int callers = 1;
    /// So many frames or batches of views should be under way at once, each with its own copy of the scene. One is then
    /// uploaded, resolved or downloaded while another's kernels fill the device.
    int renders = 1;
    int gpu = -1;              ///< CUDA's number for it, if it is a GPU of this machine.
    bool host_memory = false;  ///< It can use the host's memory as its own.
  };

  virtual ~Device() = default;

  [[nodiscard]] const Traits& traits() const { return traits_; }

  [[nodiscard]] virtual DeviceMemory allocate(std::size_t bytes) = 0;
  virtual void upload(void* to, const void* from, std::size_t bytes) = 0;
  virtual void download(void* to, const void* from, std::size_t bytes) = 0;

  /// Returns the number of rays traced.
  virtual std::uint64_t trace(const TraceJob& job, std::span<const std::uint32_t> tiles) = 0;
  /// Traces rays of the caller's own, for a look at the scene before the render.
  virtual void probe(const SceneView& scene, std::span<const device::Ray> rays, std::span<device::ProbeHit> hits) = 0;
  virtual void resolve(const device::Resolve& kernel) = 0;

  /// The seconds for which a GPU has traced so far, by CUDA events; 0 on a CPU.
  [[nodiscard]] virtual double busy_seconds() const { return 0; }

 protected:
  Traits traits_;
};

/// Memory on a device that grows on demand.
class DeviceBuffer {
 public:
  /// Returns room for `count` values. Growing loses what it held.
  template <class T = std::byte>
  T* reserve(Device& device, std::size_t count) {
    if (count * sizeof(T) > capacity_) {
      *this = {};
      memory_ = device.allocate(count * sizeof(T));
      capacity_ = count * sizeof(T);
    }
    return reinterpret_cast<T*>(memory_.get());
  }

  /// Copies the values to the device, and returns their address there.
  template <class T>
  const T* assign(Device& device, std::span<const T> values) {
    T* copy = reserve<T>(device, values.size());
    if (!values.empty()) device.upload(copy, values.data(), values.size_bytes());
    return copy;
  }

  [[nodiscard]] std::size_t capacity() const { return capacity_; }

 private:
  DeviceMemory memory_;
  std::size_t capacity_ = 0;
};

/// The CPU runs on the threads of the caller's oneTBB arena.
std::unique_ptr<Device> open_cpu();

struct GpuSurvey {
  struct Gpu {
    int index = 0;
    std::string name;
    int capability = 0;  ///< 90 for sm_90.
    std::size_t memory_bytes = 0;
    std::string problem;  ///< Why it cannot be used; empty if it can.
  };
  std::vector<Gpu> gpus;
  std::string problem;        ///< Why no GPU is listed.
  bool gpu_unusable = false;  ///< There is a GPU or its driver, but CUDA cannot use it. That deserves a warning.
};

/// Lists the GPUs. It never throws, and needs no driver.
GpuSurvey survey_gpus();

std::unique_ptr<Device> open_gpu(int index);

/// Runs the kernels on the host, with memory of its own. It is slow, and holds the GPU's code to the
/// same tests where there is no GPU. `max_tasks` limits a launch; tests lower it.
std::unique_ptr<Device> open_emulated_gpu(std::uint32_t max_tasks = 1 << 16);

}  // namespace cutrace
