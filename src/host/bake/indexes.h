#pragma once

#include "host/accel/wide_tree.h"
#include "host/bake/bake.h"
#include "host/bake/instances.h"
#include "host/bake/materials.h"
#include "host/bake/unit_shapes.h"

namespace cutrace {

/// Indexes the world and each form once, and the instances for each frame.
class IndexBaker {
 public:
  IndexBaker(const Scene& scene, const Plan& plan, const BakeOptions& options, std::span<const Face> faces,
             const MaterialBaker& materials, Block& block, SceneView& view);

  [[nodiscard]] std::span<const Aabb> form_boxes() const { return form_boxes_; }

  /// Also writes the instances, with the roots of their forms.
  void pose(const PosedInstances& instances, Block& block, SceneView& view);

  [[nodiscard]] IndexSummary summary() const;

 private:
  struct FormIndex {
    std::uint32_t root = 0;
    std::vector<Aabb> hull;  ///< Boxes that hold the form more tightly than one, once they are turned.
  };

  void build_trees(const Plan& plan, std::span<const Face> faces, const MaterialBaker& materials, Block& block,
                   SceneView& view);
  void build_mesh_boxes(const Scene& scene, const Plan& plan, Block& block, SceneView& view);
  std::uint32_t encode(const WideTree& tree, device::Kind kind, Block& block, const SceneView& view);
  void add_root(const WideTree& tree, device::Kind kind, Block& block, SceneView& view);

  BakeOptions options_;
  std::vector<FormIndex> forms_;
  std::vector<Aabb> form_boxes_;
  IndexSummary summary_;
  IndexSummary fixed_summary_;
};

}  // namespace cutrace
