// From a scene of plain values to the flat buffer that a device reads.
#pragma once

#include <map>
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

/// The meshes whose vertices the caller changes, each with the numbers of its vertices and triangles.
using EditedMeshes = std::map<int, std::pair<std::size_t, std::size_t>>;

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

  /// Makes the next pose take up new vertices of a mesh. Returns whether the scene was baked anew, as it is the first
  /// time for each mesh, since its triangles must be set apart. The sections' versions then start again. Throws Error.
  bool update_mesh(int mesh);

  /// Describes the last pose.
  [[nodiscard]] AccelSummary summary() const;

  /// Whether a light of the last pose lies under a surface that is not its exact copy.
  [[nodiscard]] bool lights_overlap() const;

 private:
  struct State;
  BakeOptions options_;
  EditedMeshes edited_meshes_;
  std::unique_ptr<State> state_;
};

}  // namespace cutrace
