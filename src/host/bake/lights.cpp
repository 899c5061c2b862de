#include "host/bake/lights.h"

#include "device/geometry/coplanar.h"
#include "device/light/lights.h"
#include "device/sampling/sobol.h"
#include "host/bake/coplanar.h"
#include "host/bake/geometry.h"
#include "host/bake/portal_lights.h"
#include "host/bake/twin_lights.h"

namespace cutrace {
namespace {

using device::Light;
using device::none;
namespace kind = device::light_kind;

/// A spot's importance is a ramp that starts at the edge of its cone, and is raised to reach its intensity.
void narrow_to_cone(Cluster& cluster, const device::Cone& cone) {
  const float slope = glm::length(glm::vec3(cone));
  if (!(slope > 0)) return;
  cluster.axis = glm::vec3(cone) / slope;
  cluster.cone_offset = cone.w / slope + 1e-6F;
  cluster.power /= std::clamp(1 + cluster.cone_offset, 1e-6F, 1.0F);
}

Aabb light_box(const Light& light) {
  if ((light.kind & kind::sphere) != 0) return box_around(device::as_sphere(light));
  const auto [corner, edge_u, edge_v] = device::as_flat(light);
  Aabb box = box_around(TriangleCorners{corner, corner + edge_u, corner + edge_v});
  if ((light.kind & kind::parallelogram) != 0) box.add(corner + edge_u + edge_v);
  return box;
}

device::FlatShape flat_shape(const Face& face) {
  return {face.corner, face.mirrored ? face.v : face.u, face.mirrored ? face.u : face.v};
}

/// Returns the light in world space. An ellipsoid becomes a sphere of about its size.
Light moved_light(const Light& light, const device::Affine& pose) {
  glm::dmat4 matrix(glm::dmat3(pose.linear));
  matrix[3] = glm::dvec4(pose.translation, 1);
  if ((light.kind & kind::sphere) != 0) {
    const double radius = (glm::length(matrix[0]) + glm::length(matrix[1]) + glm::length(matrix[2])) / 3;
    return device::make_sphere_light(light, make_sphere(matrix[3], radius));
  }
  const auto [corner, edge_u, edge_v] = device::as_flat(light);
  return device::make_flat_light(light, flat_shape(Face{corner, edge_u, edge_v}.moved(matrix)));
}

}  // namespace

std::optional<Cluster> sky_cluster(const SkyPower& power, const device::Sky& sky) {
  const float irradiance = std::min(device::pi * power.mean_radiance * device::mean(sky.scale), max_light_power / 4);
  // The BSDFs' own samples, which are stratified and cost no shadow ray, do better with an even sky.
  return power.contrast > 1.4F && irradiance > 0 ? std::optional(all_around(irradiance)) : std::nullopt;
}

Cluster cluster_around(const Aabb& box, float power) {
  const float radius = glm::length(from_lanes(box.high - box.low)) * 0.5F;
  return {box, from_lanes(box.doubled_center()) * 0.5F, radius, radius * radius / 3, power};
}

Cluster surface_cluster(const Light& light) {
  const float radiance = device::mean(light.color);
  Cluster cluster = cluster_around(light_box(light), 0);
  if ((light.kind & kind::sphere) != 0) {
    cluster.radius = device::as_sphere(light).radius;
    cluster.variance = 0.1F * cluster.radius * cluster.radius;
    cluster.power = radiance * device::pi * cluster.radius * cluster.radius;
  } else {
    const device::FlatShape flat = device::as_flat(light);
    const glm::dvec3 across = glm::cross(glm::dvec3(flat.edge_u), glm::dvec3(flat.edge_v));
    cluster.power =
        radiance * static_cast<float>(glm::length(across)) * ((light.kind & kind::parallelogram) != 0 ? 1 : 0.5F);
    cluster.axis = glm::normalize(across);
    cluster.cone_offset = 0;
    cluster.two_sided = (light.kind & kind::two_sided) != 0;
  }
  return cluster;
}

Emitters find_emitters(const Plan& plan, const MaterialBaker& materials,
                       std::span<const std::uint32_t> primitive_materials) {
  const auto may_emit = [&](std::uint32_t material, const PrimitiveRange& range) {
    if (material != none) return materials.may_emit(material);
    return std::ranges::any_of(primitive_materials.subspan(range.first, range.count), [&](std::uint32_t own) {
      return std::exchange(material, own) != own && materials.may_emit(own);
    });
  };
  Emitters emitters;
  for (const auto* list : {&plan.quads, &plan.spheres, &plan.meshes}) {
    for (const ObjectPrimitives& entry : *list) {
      if (may_emit(entry.material, entry.range)) emitters.ranges.push_back(entry.range);
    }
  }
  std::vector<bool> emissive_meshes;
  emissive_meshes.reserve(plan.instanced_meshes.size());
  for (const InstancedMesh& mesh : plan.instanced_meshes) emissive_meshes.push_back(may_emit(none, mesh.range));
  for (std::uint32_t i = 0; i < plan.instances.size(); ++i) {
    const ObjectPrimitives& entry = plan.instances[i];
    if (!(entry.material != none ? materials.may_emit(entry.material) : emissive_meshes[entry.instanced_mesh]))
      continue;
    // A light has one shape, so only the rays that hit one with several find it.
    if (!plan.has_steps(entry)) {
      emitters.instances.push_back(i);
    } else if (materials.is_shadowless(entry.material != none ? entry.material : entry.material_offset)) {
      fail("a lamp that deforms while the shutter is open must cast a shadow");
    }
  }
  return emitters;
}

void LightList::add(const Light& light, const Cluster& cluster) {
  if (!(cluster.power > 0)) return;
  lights_.push_back(light);
  clusters_.push_back(cluster);
  clusters_.back().power = std::min(cluster.power, max_light_power);
}

void LightList::add_sky(const SkyPower& power) {
  if (const std::optional<Cluster> cluster = sky_cluster(power, lighting_.sky)) add({.kind = kind::sky}, *cluster);
  lighting_.sky.sampled = !lights_.empty();
}

void LightList::add_sun(const Sun& sun, const glm::dmat4& world, double time) {
  const double radius = glm::radians(sun.angle.at(time)) / 2;
  // Floats cannot tell the directions within a smaller disk apart.
  const auto one_minus_cos = static_cast<float>(radius > 1e-4 ? 1 - std::cos(radius) : 0);
  const glm::vec3 direction = device::normalize(glm::dmat3(world) * sun.direction.at(time));
  const Light light = device::make_sun_light({.color = sun.irradiance.at(time), .instance = none, .primitive = none},
                                             {direction, one_minus_cos});
  add(light, {.center = direction,
              .radius = std::min(std::sqrt(2 * one_minus_cos), 1.0F),
              .power = device::mean(light.color) * glm::length(direction)});
}

void LightList::add_lamps(const Scene& scene, const Plan& plan, const std::vector<glm::dmat4>& matrices, double time) {
  lighting_.first_sun = static_cast<std::uint32_t>(lights_.size());
  for (const int object : plan.lamps) {
    if (const auto* sun = std::get_if<Sun>(&scene.objects[object].shape)) add_sun(*sun, matrices[object], time);
  }
  const bool disks = std::ranges::any_of(
      lights_, [](const Light& light) { return light.kind == kind::sun && device::as_sun(light).one_minus_cos > 0; });
  lighting_.sun_count = disks ? static_cast<std::uint32_t>(lights_.size()) - lighting_.first_sun : 0;

  for (std::size_t i = 0; i < plan.lamps.size(); ++i) {
    const int object = plan.lamps[i];
    const Shape& shape = scene.objects[object].shape;
    const PointLight* bulb = bulb_of(shape);
    if (bulb == nullptr || bulb_radius(*bulb, time) > 0) continue;
    const device::Cone cone = cone_of(shape, matrices[object], time);
    const std::uint32_t carrier = instances_.lamp_instances[i];
    const glm::vec3 position = unit_shape_to_device(scene, plan, object, matrices[object], time)[3];
    const Light light = device::make_point_light({.color = bulb->intensity.at(time),
                                                  .kind = carrier != none ? kind::instanced : 0,
                                                  .instance = carrier,
                                                  .primitive = none},
                                                 {position, cone});
    const Aabb box = carrier != none ? instances_.sweep(instances_.records[carrier], {Float4{}, Float4{}})
                                     : Aabb{to_lanes(position), to_lanes(position)};
    Cluster cluster = cluster_around(box, device::mean(light.color));
    narrow_to_cone(cluster, cone);
    add(light, cluster);
  }
  lighting_.first_surface = static_cast<std::uint32_t>(lights_.size());
}

/// Estimates from a few points how much of its emission a triangle's textures leave. One that seems dark is still found
/// by the rays that hit it.
float LightList::mean_coverage(const Light& light, const device::Material& material) const {
  if (device::kind_of(scene_, light.primitive) != device::PrimitiveKind::triangle) return 1;
  constexpr int looks = 16;
  float sum = 0;
  for (int i = 0; i < looks; ++i) {
    const glm::vec2 at =
        device::sample_triangle({(i + 0.5F) / looks, device::unit_float(device::reverse_bits(i)) + 0.5F / looks});
    const device::Ray ray{};
    const device::Hit hit{0, light.primitive, light.instance, at.x, at.y};
    const device::TextureContext<device::feature::all> context{scene_, material, ray, hit};
    sum += device::mean(context.wide_texel(Slot::emission)) * context.opacity();
  }
  return sum / looks;
}

void LightList::add_surface(Light light, const device::Material& material) {
  const bool textured = (material.textured_slots >> static_cast<int>(Slot::emission) & 1) != 0 ||
                        (material.traits & device::trait::cut_out) != 0;
  if (textured || material.cone != device::Cone(0, 0, 0, 1)) light.kind |= kind::varying;
  if ((material.traits & device::trait::emits_from_back) != 0) light.kind |= kind::two_sided;
  // No ray hits a shadowless light, so it must stay in the list however dark it seems.
  const float least_coverage = (light.kind & kind::shadowless) != 0 ? 1e-3F : 0;
  light.color = material.emission * (textured ? std::max(mean_coverage(light, material), least_coverage) : 1);
  Cluster cluster;
  if (light.instance == none) {
    cluster = surface_cluster(light);
  } else {
    const device::Instance& instance = instances_.records[light.instance];
    const auto poses = instances_.poses_of(instance);
    const Light moved = moved_light(light, poses[poses.size() / 2]);
    cluster = surface_cluster(moved);
    const bool ellipsoid = (light.kind & kind::sphere) != 0 && !is_similarity(instance.to_world.linear);
    if (poses.size() > 1 || ellipsoid)
      cluster = cluster_around(instances_.sweep(instance, light_box(light)), cluster.power);
    if (poses.size() > 1 || ellipsoid || (light.kind & kind::varying) != 0) {
      light.kind |= kind::instanced;
    } else {
      light = moved;
    }
  }
  narrow_to_cone(cluster, material.cone);
  add(light, cluster);
}

/// Gives the light the shape of its primitive, which is a quad or a triangle.
Light LightList::flat_light(Light light, std::span<const Face> faces) const {
  if (light.primitive < faces.size()) {
    light.kind |= kind::parallelogram;
    return device::make_flat_light(light, flat_shape(faces[light.primitive]));
  }
  const auto [a, b, c] = device::vertices_of(scene_, light.primitive);
  return device::make_flat_light(light, {a.position, b.position - a.position, c.position - a.position});
}

void LightList::add_surfaces(const PrimitiveRange& range, std::uint32_t instance, std::span<const Face> faces) {
  const std::uint32_t replaced = instance != none ? instances_.records[instance].material : none;
  for (std::uint32_t primitive = range.first; primitive < range.end() && lights_.size() < max_lights; ++primitive) {
    const device::Material& material =
        scene_.materials[replaced != none ? replaced : scene_.primitive_materials[primitive]];
    const bool shadowless = (material.traits & device::trait::shadowless) != 0;
    const std::uint32_t unsampled = device::trait::unlit | (shadowless ? 0 : device::trait::camera_only);
    if ((material.traits & (device::trait::emits | unsampled)) != device::trait::emits) continue;
    Light light{.kind = shadowless ? kind::shadowless : 0, .instance = instance, .primitive = primitive};
    const device::PrimitiveKind shape = device::kind_of(scene_, primitive);
    if (shape == device::PrimitiveKind::sphere) {
      // Samples reach only the near side, and holes show the far one.
      if ((material.traits & device::trait::cut_out) != 0 && !shadowless) continue;
      light = device::make_sphere_light(light, device::sphere_of(scene_, primitive));
    } else {
      light = flat_light(light, faces);
    }
    add_surface(light, material);
  }
}

/// Lights must lie by rising instance, the world's last, and then by rising primitive, since a hit seeks its light by
/// bisection.
void LightList::add_emitters(const Plan& plan, const Emitters& emitters, std::span<const Face> faces) {
  for (const std::uint32_t i : emitters.instances) {
    if (instances_.records[i].root != none) add_surfaces(plan.instances[i].range, i, faces);
  }
  for (const PrimitiveRange& range : emitters.ranges) add_surfaces(range, none, faces);
}

void LightList::add_labels(const Plan& plan, std::span<const Face> faces, bool with_moving) {
  float largest = 0;
  Aabb around;
  for (std::size_t i = 0; i < lights_.size(); ++i) {
    const Light& light = lights_[i];
    if ((light.kind & kind::flat) == 0) continue;
    const device::Hit hit{0, light.primitive, light.instance, 0, 0};
    largest = std::max(largest, device::surface_area<device::feature::all>(scene_, hit));
    around.add(clusters_[i].box);
  }
  if (largest == 0) return;
  around = around.grown(to_lanes(glm::vec3(0.01F * std::sqrt(largest))));
  for (const device::Hit& hit : find_labels(plan, faces, scene_, largest, with_moving)) {
    Light label = flat_light({.instance = hit.instance, .primitive = hit.primitive}, faces);
    if (hit.instance != none) label = moved_light(label, instances_.records[hit.instance].to_world);
    if (!light_box(label).within(around).empty()) labels_.push_back(label);
  }
}

/// Only surfaces are removed, and they are last, so the other lights keep their indices.
void LightList::remove_hidden_twins() {
  std::vector<Light> in_world = lights_;
  for (Light& light : in_world) {
    if ((light.kind & kind::shadowless) != 0) light.kind = 0;  // It neither hides another nor is hidden.
    if ((light.kind & kind::instanced) != 0 && (light.kind & kind::flat) != 0)
      light = moved_light(light, instances_.records[light.instance].to_world);
  }
  in_world.insert(in_world.end(), labels_.begin(), labels_.end());
  std::vector<Twin> hidden = hidden_twins(scene_, in_world);
  hidden.resize(lights_.size());
  overlap_ = std::ranges::count(hidden, Twin::overlapping) > 0;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < hidden.size(); ++i) {
    lights_[kept] = lights_[i];
    clusters_[kept] = clusters_[i];
    kept += hidden[i] == Twin::none ? 1 : 0;
  }
  lights_.resize(kept);
  clusters_.resize(kept);
}

void LightList::write(SceneBuffer& buffer, SceneView& view) {
  remove_hidden_twins();
  lighting_.surface_count = static_cast<std::uint32_t>(lights_.size()) - lighting_.first_surface;
  std::vector<std::uint32_t> shadowless;
  for (std::uint32_t i = 0; i < lights_.size(); ++i) {
    lighting_.kinds |= lights_[i].kind;
    if ((lights_[i].kind & kind::shadowless) != 0) shadowless.push_back(i);
  }
  if (shadowless.size() > max_shadowless_lights) {
    fail("the lamps that cast no shadow have {} triangles, quads and spheres; the limit is {}", shadowless.size(),
         max_shadowless_lights);
  }
  lighting_.shadowless = buffer.append(shadowless);
  if (!shadowless.empty()) view.features |= device::feature::shadowless_lights;

  static_assert(sizeof(Light) % SceneBuffer::alignment == 0 && sizeof(device::LightNode) % SceneBuffer::alignment == 0);
  // Each array is followed by room for the portals.
  lighting_.nodes = buffer.append(build_light_tree(clusters_, lights_, may_have_portals(view)));
  buffer.append<device::LightNode>(1);
  lighting_.lights = buffer.append(lights_);
  buffer.append<Light>(max_portals);
  view.lighting = lighting_;
  if ((lighting_.kinds & device::special_light_kinds) != 0) view.features |= device::feature::special_lights;
  view.emissive |= lighting_.sun_count > 0 || lighting_.sky.base != glm::vec3(0) || lighting_.sky.scale != glm::vec3(0);
}

}  // namespace cutrace
