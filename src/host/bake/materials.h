#pragma once

#include "host/bake/plan.h"

namespace cutrace {

/// Writes the textures once, and the table of materials for each frame.
class MaterialBaker {
 public:
  MaterialBaker(const Scene& scene, const Plan& plan, SceneBuffer& buffer, SceneView& view);

  /// Whether rays pass through it, or it glows, at any time.
  [[nodiscard]] bool may_cut_out(std::uint32_t material) const;
  [[nodiscard]] bool may_emit(std::uint32_t material) const;

  /// Also adds to the view's features those that the materials need.
  void pose(double time, const std::vector<glm::dmat4>& matrices, SceneBuffer& buffer, SceneView& view) const;

 private:
  /// What no frame changes of a material.
  struct Fixed {
    std::uint32_t traits = 0;
    std::uint32_t textured_slots = 0;
    std::uint32_t first_texture = 0;
  };

  /// The scene's material that a record is made from; the default for the others.
  [[nodiscard]] std::size_t source_of(std::uint32_t material) const;
  [[nodiscard]] const Material& source(std::size_t index) const;

  const Scene& scene_;
  const Plan& plan_;
  std::vector<Fixed> fixed_;
};

/// The share of its intensity that a point light or a spot sends in each direction.
device::Cone cone_of(const Shape& shape, const glm::dmat4& world, double time);

}  // namespace cutrace
