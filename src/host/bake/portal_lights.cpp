#include "host/bake/portal_lights.h"

#include "device/light/light_shapes.h"
#include "host/bake/lights.h"

namespace cutrace {

PortalLights make_portal_lights(const PortalBase& base, const Enclosure& enclosure) {
  using device::bvh_width;
  namespace kind = device::light_kind;
  PortalLights added{base.lighting, base.root};
  auto& [lighting, root, lights, nodes] = added;

  std::vector<LightTreeChild> children;
  lighting.first_portal = lighting.lights.size;
  for (const Portal& portal : enclosure.portals) {
    const device::Light opening{
        glm::vec3(portal.radiance), kind::parallelogram | kind::portal, {}, device::none, {}, device::none};
    device::Light light = device::make_flat_light(opening, {portal.corner, portal.u, portal.v});
    Cluster cluster = surface_cluster(light);
    if (!(cluster.power > 0)) continue;
    cluster.power = std::min(cluster.power, max_light_power);
    light.color = glm::vec3(1);  // A sample is multiplied by the sky behind it.
    lights.push_back(light);
    children.push_back({cluster, lighting.lights.size++});
    lighting.kinds |= light.kind;
  }
  lighting.portal_count = static_cast<std::uint32_t>(lights.size());

  // Portals take over from the sky, except for its sun, which their samples would seldom find.
  const bool replaces_sky = lighting.sky.sampled && !lights.empty() && base.sun_fraction <= 0.02F;
  if (!lights.empty()) lighting.sky.min_pdf = device::sun_pdf_threshold;
  if (replaces_sky) {
    lighting.sky.sampled = false;
    lighting.kinds &= ~kind::sky;
  } else if (lighting.sky.sampled) {
    root.power[0] *= lights.empty() ? std::clamp(4 * enclosure.openness, 0.02F, 1.0F) : base.sun_fraction;
  }

  if (root.count + children.size() > bvh_width + (replaces_sky ? 1 : 0)) {
    device::LightNode& group = nodes.emplace_back(make_light_node(children));
    for (std::uint32_t i = 0; i < group.count; ++i) lights[i].parent_slot = lighting.nodes.size * bvh_width + i;
    children = {{merge_clusters(children), lighting.nodes.size++ | device::LightNode::inner_bit}};
  }
  for (std::size_t i = 0; i < children.size(); ++i) {
    const std::uint32_t slot = i == 0 && replaces_sky ? 0 : root.count++;
    set_child(root, slot, children[i]);
    (nodes.empty() ? lights[i].parent_slot : nodes[0].parent_slot) = slot;
  }
  return added;
}

}  // namespace cutrace
