#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "cutrace/records/scene_view.h"
#include "cutrace/records/work.h"
#include "device/geometry/ray.h"

namespace cutrace {

class Device;

struct TileJob {
  const SceneView& scene;
  const TraceSettings& settings;
  std::uint32_t tile;
  SampleRange samples;
  device::TrainingPath* training = nullptr;  ///< As in TraceJob.
};

/// The CPU's renderer for one instruction set. It is compiled with other settings of glm than its callers, so no
/// vector may pass by value. Each thread gives it a zeroed workspace of its own, aligned to 64.
struct TileRenderer {
  const char* instruction_set;
  std::size_t workspace_bytes;

  // These two fill `tile_pixels` results, and return the number of rays traced.
  std::uint64_t (*trace)(const TileJob& job, glm::vec4* sums, std::byte* workspace);
  std::uint64_t (*trace_aovs)(const TileJob& job, Aovs* results, std::byte* workspace);

  /// Traces the paths of a range from `begin` up to `end`, and returns the number of rays.
  std::uint64_t (*trace_light_paths)(const SceneView& scene, const TraceSettings& settings,
                                     const device::LightPaths& paths, std::uint32_t begin, std::uint32_t end);

  /// Traces any rays, in beams where neighbours are alike. Each hit comes in with its ray's t_max as its distance.
  void (*intersect)(const SceneView& scene, const device::Ray* rays, device::Hit* hits, std::size_t count, bool any_hit,
                    std::byte* workspace);
};

/// Those that this processor can run, the fastest first.
std::vector<const TileRenderer*> usable_tile_renderers();

std::unique_ptr<Device> open_cpu(const TileRenderer& renderer);

}  // namespace cutrace
