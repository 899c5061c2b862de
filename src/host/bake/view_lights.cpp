#include "host/bake/view_lights.h"

#include "device/light/light_shapes.h"
#include "host/bake/geometry.h"
#include "host/bake/lights.h"
#include "host/system/overloaded.h"

namespace cutrace {
namespace {

/// Moves the children of the scene's root, but for its sky, into a node for the far lights and one for the near.
std::vector<LightTreeChild> gather_own_lights(const BufferHeader& scene, LightArrays& arrays) {
  std::array<std::vector<LightTreeChild>, 2> groups;
  for (std::uint32_t slot = scene.offsets.lighting.sky.sampled ? 1 : 0; slot < scene.light_root.count; ++slot) {
    const LightTreeChild child = get_child(scene.light_root, slot);
    groups[child.cluster.box.empty() ? 0 : 1].push_back(child);
  }
  std::vector<LightTreeChild> gathered;
  for (const std::vector<LightTreeChild>& group : groups) {
    if (group.empty()) continue;
    const auto index = static_cast<std::uint32_t>(arrays.nodes.size());
    arrays.nodes.emplace_back();
    set_children(index, group, arrays.nodes, arrays.lights);
    gathered.push_back({merge_clusters(group), index | device::LightNode::inner_bit});
  }
  return gathered;
}

std::pair<device::Light, Cluster> lamp_light(const Lamp& lamp, const glm::dvec3& origin) {
  const auto base = [](const glm::dvec3& color, std::uint32_t flags) {
    return device::Light{.color = color, .kind = flags, .instance = device::none, .primitive = device::none};
  };
  constexpr std::uint32_t shadowless = device::light_kind::shadowless;
  if (const auto* quad = std::get_if<QuadLamp>(&lamp)) {
    const device::Light light =
        device::make_flat_light(base(quad->radiance, shadowless | device::light_kind::parallelogram),
                                {quad->corner - origin, quad->u, quad->v});
    return {light, surface_cluster(light)};
  }
  const auto& [position, intensity, chosen_radius] = std::get<SphereLamp>(lamp);
  if (const double radius = bulb_radius({.radius = chosen_radius}, 0); radius > 0) {
    const device::Light light = device::make_sphere_light(base(intensity / (device::pi * radius * radius), shadowless),
                                                          make_sphere(position - origin, radius));
    return {light, surface_cluster(light)};
  }
  const glm::vec3 point = position - origin;
  return {device::make_point_light(base(intensity, 0), {point, {0, 0, 0, 1}}),
          cluster_around({to_lanes(point), to_lanes(point)}, device::mean(intensity))};
}

}  // namespace

void check_lighting(const ViewLighting& lighting) {
  if (lighting.lamps.size() > max_view_lamps)
    fail("a view has {} lamps; the limit is {}: put more into the scene", lighting.lamps.size(), max_view_lamps);
  if (!std::isfinite(lighting.rotate)) fail("the turn of a sky must be finite");
  const auto finite = [](const auto&... values) { return ((glm::length(values) < 1e18) && ...); };
  const auto is_light = [](const glm::dvec3& color) { return std::min({color.r, color.g, color.b}) >= 0; };
  const Overloaded is_sound{[&](const SphereLamp& ball) {
                              return finite(ball.position, ball.intensity, ball.radius) && is_light(ball.intensity) &&
                                     ball.radius >= 0;
                            },
                            [&](const QuadLamp& quad) {
                              return finite(quad.corner, quad.u, quad.v, quad.radiance) && is_light(quad.radiance);
                            }};
  for (const Lamp& lamp : lighting.lamps) {
    if (!std::visit(is_sound, lamp)) fail("a lamp's numbers must be finite, and its light and its radius not negative");
  }
}

std::vector<device::Lighting> add_view_lights(const BufferHeader& scene, std::span<const ViewLighting> views,
                                              LightArrays& arrays) {
  const std::vector<LightTreeChild> own = gather_own_lights(scene, arrays);
  const std::vector<std::uint32_t> own_shadowless = std::exchange(arrays.shadowless, {});
  std::vector<device::Lighting> records;
  records.reserve(views.size());
  for (const ViewLighting& view : views) {
    const BakedSky& sky = *view.sky.baked();
    device::Lighting& record = records.emplace_back(scene.offsets.lighting);
    record.sky = sky.offsets;
    record.sky.turn = static_cast<float>(glm::fract(sky.offsets.turn + view.rotate / 360));
    record.kinds &= ~device::light_kind::sky;
    const std::size_t first_shadowless = arrays.shadowless.size();
    arrays.shadowless.insert(arrays.shadowless.end(), own_shadowless.begin(), own_shadowless.end());

    std::vector<LightTreeChild> children;
    const auto add = [&](const device::Light& light, Cluster cluster) {
      if (!(cluster.power > 0)) return;
      cluster.power = std::min(cluster.power, max_light_power);
      const auto index = static_cast<std::uint32_t>(arrays.lights.size());
      arrays.lights.push_back(light);
      if ((light.kind & device::light_kind::shadowless) != 0) arrays.shadowless.push_back(index);
      children.push_back({cluster, index});
      record.kinds |= light.kind;
    };
    if (const std::optional<Cluster> cluster = sky_cluster(sky.power, record.sky))
      add({.kind = device::light_kind::sky}, *cluster);
    record.sky.sampled = !children.empty();
    // The scene's lights have one slot in every root, so a child with no power stands in for a sky that is not sampled.
    if (children.empty() && !own.empty()) children.push_back({all_around(0), own[0].link});
    children.insert(children.end(), own.begin(), own.end());
    for (const Lamp& lamp : view.lamps) std::apply(add, lamp_light(lamp, scene.origin));

    // The parent slots of a root's children name node 0, whichever view's root it is.
    const device::LightNode first_root = arrays.nodes[0];
    set_children(0, children, arrays.nodes, arrays.lights);
    if (records.size() > 1) {
      record.root = static_cast<std::uint32_t>(arrays.nodes.size());
      arrays.nodes.push_back(std::exchange(arrays.nodes[0], first_root));
    }
    record.lights = {{0}, children.empty() ? 0 : static_cast<std::uint32_t>(arrays.lights.size())};
    record.nodes = {{0}, static_cast<std::uint32_t>(arrays.nodes.size())};
    record.shadowless = {{first_shadowless}, static_cast<std::uint32_t>(arrays.shadowless.size() - first_shadowless)};
  }
  return records;
}

}  // namespace cutrace
