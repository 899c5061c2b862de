// From a scene of plain values to the flat buffer that a device reads.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cutrace/scene.h"
#include "host/bake/baked_scene.h"

namespace cutrace {

struct BakeOptions {
  Accel accel = Accel::wide;
  BvhLayout layout = BvhLayout::floats;  ///< That of the devices that will read it.
};

/// What `cutrace info` tells of the acceleration structure.
struct AccelSummary {
  struct MeshRow {
    std::string name;
    std::size_t triangles = 0;
    bool boxed = false;
    std::size_t octant_entries = 0;  ///< 0 for a mesh with no octants.
  };
  std::size_t nodes = 0;        ///< Only `wide` has any.
  std::size_t bytes = 0;        ///< The structure's own, without the primitives.
  std::vector<MeshRow> meshes;  ///< Only `octant` and `none` have any.
};

/// Bakes the geometry, the textures and their BVHs once, and the rest when time changes it. The scene must outlive it.
class Baker {
 public:
  /// Throws Error for a scene whose handles or values are wrong.
  Baker(const Scene& scene, const BakeOptions& options);
  ~Baker();

  /// Returns the scene from `time` until the shutter closes, which is good until the next call. It is the same
  /// whatever was posed before.
  BakedScene pose(double time);

  /// Describes the last pose.
  [[nodiscard]] AccelSummary summary() const;

  /// Whether a light of the last pose lies under another that is not its exact copy.
  [[nodiscard]] bool lights_overlap() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cutrace
