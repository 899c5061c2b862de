// Lists, for one frame, all that is sampled as a light.
#pragma once

#include "host/bake/instances.h"
#include "host/bake/light_tree.h"
#include "host/bake/portals.h"
#include "host/bake/sky.h"
#include "host/bake/unit_shapes.h"

namespace cutrace {

/// Past so many, glowing surfaces are found only by the rays that hit them, which is noisier but still right.
inline constexpr std::size_t most_lights = 4'000'000;

class LightList {
 public:
  /// `scene` is the block as far as it is written: all but the lights. `sky` has offsets, not addresses.
  LightList(const SceneView& scene, const device::Sky& sky, const PosedInstances& instances)
      : scene_(scene), instances_(instances), lighting_{sky} {}

  // In this order.
  void add_sky(const SkyPower& power, const Enclosure& enclosure);
  void add_lamps(const Scene& scene, const Plan& plan, const std::vector<glm::dmat4>& matrices, double time);
  /// By rising instance, the world's last, and then by rising primitive.
  void add_surfaces(const PrimitiveRange& range, std::uint32_t instance, std::span<const Face> faces);

  void write(SceneBuffer& buffer, SceneView& view);

 private:
  void add(const device::Light& light, const Cluster& cluster);
  void add_sun(const Sun& sun, const glm::dmat4& world, double time);
  void add_surface(device::Light light, const device::Material& material);
  [[nodiscard]] float mean_coverage(const device::Light& light, const device::Material& material) const;

  const SceneView& scene_;
  const PosedInstances& instances_;
  device::Lighting lighting_;
  std::vector<device::Light> lights_;
  std::vector<Cluster> clusters_;
};

}  // namespace cutrace
