// Lists all that is sampled as a light, at one time.
#pragma once

#include <optional>

#include "host/bake/instances.h"
#include "host/bake/light_tree.h"
#include "host/bake/materials.h"
#include "host/bake/sky.h"
#include "host/bake/unit_shapes.h"

namespace cutrace {

/// Past so many lights, emissive surfaces are found only by the rays that hit them, which is noisier but still right.
inline constexpr std::size_t max_lights = 4'000'000;

/// The surfaces that may emit at some time.
struct Emitters {
  std::vector<std::uint32_t> instances;  ///< These are indices into Plan::instances.
  std::vector<PrimitiveRange> ranges;    ///< These are in no instance.
};

Emitters find_emitters(const Plan& plan, const MaterialBaker& materials,
                       std::span<const std::uint32_t> primitive_materials);

/// Every scattered ray tests each light that casts no shadow, so there may be only so many.
inline constexpr std::size_t max_shadowless_lights = 4096;

/// The cluster of a sky, if it is worth sampling.
std::optional<Cluster> sky_cluster(const SkyPower& power, const device::Sky& sky);

/// The cluster of a light that shines in all directions from somewhere in the box.
Cluster cluster_around(const Aabb& box, float power);

/// The cluster of a sphere light or a flat one.
Cluster surface_cluster(const device::Light& light);

class LightList {
 public:
  /// `scene` must have the primitives and the materials. `sky` has offsets, not addresses.
  LightList(const SceneView& scene, const device::Sky& sky, const PosedInstances& instances)
      : scene_(scene), instances_(instances), lighting_{sky} {
    scene_.instances = {{.data = instances.records.data()}, static_cast<std::uint32_t>(instances.records.size())};
  }

  // Call these in this order.
  void add_sky(const SkyPower& power);
  void add_lamps(const Scene& scene, const Plan& plan, const std::vector<glm::dmat4>& matrices, double time);
  void add_emitters(const Plan& plan, const Emitters& emitters, std::span<const Face> faces);
  /// Notes the flat things that may cover a part of a light, which then cannot be sampled. Those that move
  /// may count only if the list is made again for each time.
  void add_labels(const Plan& plan, std::span<const Face> faces, bool with_moving);
  void write(SceneBuffer& buffer, SceneView& view);

  /// Whether `write` left out a light that lies under another surface, and is not its exact copy.
  [[nodiscard]] bool overlap() const { return overlap_; }

 private:
  void add(const device::Light& light, const Cluster& cluster);
  void add_sun(const Sun& sun, const glm::dmat4& world, double time);
  void add_surfaces(const PrimitiveRange& range, std::uint32_t instance, std::span<const Face> faces);
  void add_surface(device::Light light, const device::Material& material);
  [[nodiscard]] device::Light flat_light(device::Light light, std::span<const Face> faces) const;
  void remove_hidden_twins();
  [[nodiscard]] float mean_coverage(const device::Light& light, const device::Material& material) const;

  SceneView scene_;
  const PosedInstances& instances_;
  device::Lighting lighting_;
  std::vector<device::Light> lights_;
  std::vector<Cluster> clusters_;
  std::vector<device::Light> labels_;
  bool overlap_ = false;
};

}  // namespace cutrace
