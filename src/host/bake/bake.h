// From a scene of plain values to the flat buffers that a device reads.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cutrace/scene.h"
#include "host/bake/baked_scene.h"

namespace cutrace {

struct BakeOptions {
  Accel accel = Accel::wide;
  BvhLayout format = BvhLayout::floats;  ///< Device::bvh_layout() of the device that will read it.
};

struct View {
  Camera camera;
  std::uint64_t stream = 0;  ///< Views with different streams have independent noise.
};

/// What `cutrace info` tells of the index.
struct AccelSummary {
  struct MeshRow {
    std::string name;
    std::size_t triangles = 0;
    bool boxed = false;
    std::size_t octant_entries = 0;  ///< 0 for a mesh with no octants.
  };
  std::size_t nodes = 0;        ///< Of `wide`.
  std::size_t bytes = 0;        ///< Of the index alone.
  std::size_t lights = 0;       ///< Sampled ones.
  std::vector<MeshRow> meshes;  ///< Of `octant`.
};

/// The rays with which a pose looked for the windows of a room. They count as rendering.
struct Probing {
  double seconds = 0;
  std::uint64_t rays = 0;
};

/// Bakes once what no frame changes, and the rest for each pose. The scene must outlive it.
class Baker {
 public:
  /// Throws Error for a scene whose handles or values are wrong.
  Baker(const Scene& scene, const BakeOptions& options);
  ~Baker();

  /// The scene from `time` until the shutter closes, seen from each of the views. Good until the next call.
  const BakedScene& pose(double time, std::span<const View> views);

  /// Of the last pose.
  [[nodiscard]] AccelSummary summary() const;
  [[nodiscard]] Probing probing() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cutrace
