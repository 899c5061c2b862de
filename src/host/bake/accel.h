#pragma once

#include "host/accel/wide_bvh.h"
#include "host/bake/bake.h"
#include "host/bake/instances.h"
#include "host/bake/materials.h"
#include "host/bake/unit_shapes.h"

namespace cutrace {

/// Indexes the world and each form once, and the instances for each frame.
class AccelBaker {
 public:
  AccelBaker(const Scene& scene, const Plan& plan, const BakeOptions& options, std::span<const Face> faces,
             const MaterialBaker& materials, SceneBuffer& buffer, SceneView& view);

  [[nodiscard]] std::span<const Aabb> blas_boxes() const { return blas_boxes_; }

  /// Also writes the instances, with the roots of their forms.
  void pose(const PosedInstances& instances, SceneBuffer& buffer, SceneView& view);

  [[nodiscard]] AccelSummary summary() const;

 private:
  struct Blas {
    std::uint32_t root = 0;
    std::vector<Aabb> hull;  ///< Boxes that hold the form more tightly than one, once they are turned.
  };

  void build_bvhs(const Plan& plan, std::span<const Face> faces, const MaterialBaker& materials, SceneBuffer& buffer,
                  SceneView& view);
  void build_mesh_boxes(const Scene& scene, const Plan& plan, SceneBuffer& buffer, SceneView& view);
  std::uint32_t encode(const WideBvh& bvh, device::PrimitiveKind kind, SceneBuffer& buffer, const SceneView& view);
  void add_root(const WideBvh& bvh, device::PrimitiveKind kind, SceneBuffer& buffer, SceneView& view);

  BakeOptions options_;
  std::vector<Blas> blas_;
  std::vector<Aabb> blas_boxes_;
  AccelSummary summary_;
  AccelSummary fixed_summary_;
};

}  // namespace cutrace
