#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cutrace/records/work.h"
#include "host/backend/film.h"
#include "host/bake/baked_scene.h"

namespace cutrace {

/// Some samples of some tiles: the same piece of work for threads, GPUs and machines.
struct Work {
  std::span<const std::uint32_t> tiles;
  SampleRange samples;
};

/// Runs device code. All calls wait for their result, and throw Error if the device fails.
class Device {
 public:
  struct Traits {
    std::string id;    ///< "cpu" or "cuda:N".
    std::string name;  ///< For people: the card, or the threads and the instruction set.
    BvhLayout bvh_layout = BvhLayout::floats;
    /// Samples are summed in floats from one multiple of this to the next. Work that is cut only there gives the same
    /// bytes however it is cut.
    std::uint32_t sample_block = 1;
    /// Tiles times blocks: less work than this leaves part of the device idle.
    std::uint32_t full_load = 1;
    /// So many threads should call `trace` at once, on different tiles, so that a GPU never waits for the host.
    int callers = 1;
  };

  virtual ~Device() = default;

  [[nodiscard]] virtual const Traits& traits() const = 0;

  /// The block must stay as it is while it is traced. Of another pose by the same Baker, only what changed is copied.
  virtual void load(const BakedScene& scene) = 0;

  /// Adds the samples to the film. Returns the number of rays traced.
  virtual std::uint64_t trace(const TraceSettings& settings, const Work& work, Film& film) = 0;

  /// Fills `tile_pixels` results for each tile of the work, in its order, from the same camera rays as `trace`.
  /// Returns the number of rays traced.
  virtual std::uint64_t trace_aovs(const TraceSettings& settings, const Work& work, std::span<Aovs> results) = 0;

  /// Seconds for which kernels ran so far, by CUDA events; 0 on a CPU.
  [[nodiscard]] virtual double busy_seconds() const { return 0; }
};

/// Runs on the threads of the caller's oneTBB arena.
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
  bool has_driver = false;
  std::string problem;        ///< Why no GPU is listed.
  bool gpu_unusable = false;  ///< There is a GPU, or its driver, but CUDA cannot use it: worth a warning.
};

/// Never throws, and needs no driver.
GpuSurvey survey_gpus();

std::unique_ptr<Device> open_gpu(int index);

/// Runs the body of each CUDA thread on the host, on its own copy of the block, with a GPU's traits. It is slow, and
/// holds the GPU's code to the same tests where there is no GPU.
std::unique_ptr<Device> open_emulated_gpu();

}  // namespace cutrace
