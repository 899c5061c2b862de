#pragma once

#include "host/bake/plan.h"

namespace cutrace {

/// Writes the textures once, and the table of materials for each frame.
class MaterialBaker {
 public:
  MaterialBaker(const Scene& scene, const Plan& plan, SceneBuffer& buffer, SceneView& view);

  /// Whether rays pass through the material, or it emits light, at any time.
  [[nodiscard]] bool may_cut_out(std::uint32_t material) const;
  [[nodiscard]] bool may_emit(std::uint32_t material) const;
  [[nodiscard]] bool is_shadowless(std::uint32_t material) const;
  [[nodiscard]] bool emits_only_forward(std::uint32_t material) const;

  /// Writes the materials at a time, and adds the features that they need to the view's.
  void pose(double time, const std::vector<glm::dmat4>& matrices, SceneBuffer& buffer, SceneView& view) const;

 private:
  /// The fields of a material's record that are the same in every frame.
  struct Fixed {
    std::uint32_t traits = 0;
    std::uint32_t textured_slots = 0;
    std::uint32_t first_texture = 0;
    std::uint32_t extended = 0;
  };

  /// Finds the materials that have the extended BSDF, and writes the tables that they need.
  void bake_extended(SceneBuffer& buffer, SceneView& view);

  /// The index of the scene's material that a record is made from. One past the last stands for the default.
  [[nodiscard]] std::size_t source_of(std::uint32_t material) const;
  [[nodiscard]] const Material& source(std::size_t index) const;
  /// Null for a record that is no object's own.
  [[nodiscard]] const OwnMaterial* own(std::uint32_t material) const;

  const Scene& scene_;
  const Plan& plan_;
  std::vector<Fixed> fixed_;
  std::vector<std::size_t> extended_;  ///< The scene's materials that have the extended BSDF.
};

/// Whether the material is, at any time, principled glass whose facets would lose energy.
bool is_rough_principled_glass(const Material& material);

/// The falloff by direction of a spot light. Any other shape gets one that is 1 everywhere.
device::Cone cone_of(const Shape& shape, const glm::dmat4& world, double time);

}  // namespace cutrace
