#pragma once

#include "host/accel/wide_bvh.h"
#include "host/bake/bake.h"
#include "host/bake/deforming_bvh.h"
#include "host/bake/instances.h"
#include "host/bake/materials.h"
#include "host/bake/unit_shapes.h"

namespace cutrace {

/// Builds the BVHs of the world and of each rigid mesh once, and for each pose those of the deforming meshes and
/// the top-level BVH.
class AccelBaker {
 public:
  AccelBaker(const Scene& scene, const Plan& plan, const BakeOptions& options, std::span<const Face> faces,
             const MaterialBaker& materials, SceneBuffer& buffer, SceneView& view);

  [[nodiscard]] std::span<const Aabb> blas_boxes() const { return blas_boxes_; }

  /// Takes the boxes that `deform_vertices` gives.
  void set_deformed_boxes(std::span<const Aabb> boxes);

  /// Writes the BVHs of the deforming meshes, and the instances, each with the root of its bottom-level BVH. Then
  /// builds the BVH over them.
  void pose(const PosedInstances& instances, double time, SceneBuffer& buffer, SceneView& view);

  [[nodiscard]] AccelSummary summary() const;

 private:
  struct Blas {
    std::uint32_t root = 0;
    std::uint32_t step_roots = 0;  ///< As in device::Instance.
    std::vector<Aabb> hull;        ///< The boxes of the root's children bound a rotated mesh more tightly than one box.
  };

  void build_bvhs(const Plan& plan, std::span<const Face> faces, const MaterialBaker& materials, SceneBuffer& buffer,
                  SceneView& view);
  void prepare_deforming_bvhs();
  void write_mesh_boxes(bool deforming, SceneBuffer& buffer, SceneView& view);
  void refit_bvhs(double time, SceneBuffer& buffer, SceneView& view);
  void pose_deforming_meshes(double time, SceneBuffer& buffer, SceneView& view);
  std::uint32_t encode(const WideBvh& bvh, device::PrimitiveKind kind, SceneBuffer& buffer, const SceneView& view);
  void add_root(const WideBvh& bvh, device::PrimitiveKind kind, SceneBuffer& buffer, SceneView& view);

  const Scene& scene_;
  const Plan& plan_;
  BakeOptions options_;
  std::optional<DeformingBvh> deforming_world_;
  std::vector<DeformingBvh> deforming_;  ///< One for each of Plan::deforming_meshes.
  std::vector<Blas> blas_;
  std::vector<Aabb> blas_boxes_;
  AccelSummary summary_;
  AccelSummary fixed_summary_;
};

}  // namespace cutrace
