#pragma once

#include "host/bake/plan.h"

namespace cutrace {

/// What a material may make of a closed shape, at any time.
struct VolumeRole {
  bool refracts = false;
  bool attenuates = false;  ///< It has an attenuation colour, which an open shape has too in its way.
  bool has_medium = false;  ///< It has a `medium`, which only a closed shape can hold.
  bool may_bound = false;   ///< It does one of these, and every ray meets it.
};

/// Writes the textures once, and the table of materials for each frame.
class MaterialBaker {
 public:
  MaterialBaker(const Scene& scene, const Plan& plan, SceneBuffer& buffer, SceneView& view);

  /// Whether rays pass through the material, or it emits light, at any time.
  [[nodiscard]] bool may_cut_out(std::uint32_t material) const;
  [[nodiscard]] bool may_emit(std::uint32_t material) const;
  [[nodiscard]] bool is_shadowless(std::uint32_t material) const;
  [[nodiscard]] bool emits_only_forward(std::uint32_t material) const;
  [[nodiscard]] VolumeRole volume_role(std::uint32_t material) const;
  [[nodiscard]] bool may_cast_caustics(std::uint32_t material) const;
  [[nodiscard]] std::uint32_t size() const { return fixed_.size() + plan_.own_materials.size(); }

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
  /// Whether some rays pass through the material without meeting it.
  [[nodiscard]] bool is_alpha_tested(std::uint32_t material) const;
  /// Writes the table of media, and marks the materials at which a path must look to its volumes.
  void pose_media(double time, SceneBuffer& buffer, SceneView& view) const;
  /// Null for a record that is no object's own.
  [[nodiscard]] const OwnMaterial* own(std::uint32_t material) const;

  const Scene& scene_;
  const Plan& plan_;
  std::vector<Fixed> fixed_;
  std::vector<std::size_t> extended_;  ///< The scene's materials that have the extended BSDF.
};

/// Whether the material is, at any time, principled glass whose facets would lose energy.
bool is_rough_principled_glass(const Material& material);

/// Whether the material lets light through without blurring it, at any time and place.
bool may_be_smooth_glass(const Material& material);

/// Whether the material is, at any time, a smooth thin pane that shadow rays pass.
bool may_be_pane(const Material& material);

/// The falloff by direction of a spot light. Any other shape gets one that is 1 everywhere.
device::Cone cone_of(const Shape& shape, const glm::dmat4& world, double time);

}  // namespace cutrace
