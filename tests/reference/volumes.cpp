#include "reference/volumes.h"

#include <algorithm>
#include <map>

namespace cutrace::reference {
namespace {

bool refracts(const Material& material, double time) {
  return material.type == MaterialType::glass ||
         (material.type == MaterialType::principled && !material.thin && material.transmission.at(time) > 0);
}

Medium medium_of(const Material& material, double time) {
  const dvec3 density = material.medium_density.at(time);
  const bool tinted = material.type == MaterialType::principled && !material.thin;
  const dvec3 absorption =
      tinted ? -log(material.attenuation_color.at(time)) / material.attenuation_distance.at(time) : dvec3(0);
  return {density + absorption, density * material.medium_albedo.at(time), material.medium_anisotropy.at(time)};
}

/// The space that the body adds to its object's, by the divergence theorem, or nothing if it is an open mesh.
std::optional<double> enclosed(const World& world, const Body& body) {
  const double scale = std::abs(determinant(dmat3(body.to_world)));
  if (body.form == Body::Form::sphere) return 4 * pi / 3 * scale;
  if (body.form == Body::Form::square) {
    if (!std::holds_alternative<Box>(world.scene->objects[body.object].shape)) return std::nullopt;
    const dvec3 across = cross(dvec3(body.to_world[0]), dvec3(body.to_world[1]));
    return dot(dvec3(body.to_world[3]), across) * glm::sign(dot(across, dvec3(body.to_world[2]))) / 3;
  }
  const Mesh& mesh = world.mesh(body.mesh);
  std::map<std::array<long, 6>, int> edges;
  double volume = 0;
  for (const glm::uvec3& corners : mesh.triangles) {
    const auto at = [&](int i) { return dvec3(mesh.positions[corners[i % 3]]); };
    volume += dot(at(0), cross(at(1), at(2))) / 6;
    for (int i = 0; i < 3; ++i) {
      const glm::vec<3, long> from = round(at(i) * 1e4);
      const glm::vec<3, long> to = round(at(i + 1) * 1e4);
      ++edges[{from.x, from.y, from.z, to.x, to.y, to.z}];
      --edges[{to.x, to.y, to.z, from.x, from.y, from.z}];
    }
  }
  const bool closed = std::ranges::all_of(edges, [](const auto& edge) { return edge.second == 0; });
  return closed ? std::optional(volume * scale) : std::nullopt;
}

bool is_volume(const World& world, int object) {
  return std::ranges::count(world.volumes, object, &Volume::object) > 0;
}

/// The smallest volume around the point that passes the test.
template <class Test>
const Volume* smallest_around(const World& world, const dvec3& point, const Test& test) {
  const auto found = std::ranges::find_if(world.volumes, [&](const Volume& volume) {
    if (!test(volume)) return false;
    const std::optional<Hit> hit = nearest_hit_on(world, volume.object, {point, normalize(dvec3(0.53, -0.61, 0.47))});
    return hit && !hit->front();
  });
  return found != world.volumes.end() ? &*found : nullptr;
}

dvec3 point_beside(const Hit& hit, double side) {
  return hit.position + hit.face() * (side * 1e-9 * (largest(abs(hit.position)) + hit.distance));
}

}  // namespace

dvec3 Medium::transmittance(double distance) const { return exp(-extinction * std::min(distance, 1e100)); }

double Medium::phase(const dvec3& before, const dvec3& after) const {
  const double g = anisotropy;
  return (1 - g * g) / (4 * pi * std::pow(1 + g * g - 2 * g * dot(before, after), 1.5));
}

dvec3 Medium::scatter(const dvec3& before, Random& random) const {
  const double peak = std::max(phase(before, before), phase(before, -before));
  while (true) {
    const dvec3 after = random.in_cone(before, 2);
    if (random.uniform() * peak <= phase(before, after)) return after;
  }
}

std::vector<Volume> find_volumes(const World& world) {
  std::map<int, Volume> by_object;
  for (const Body& body : world.bodies) {
    const int index = world.scene->objects[body.object].material;
    if (index < 0 || body.bulb >= 0 || !body.visible || !body.casts_shadow) continue;
    const Material& material = world.scene->materials[index];
    const bool fills =
        refracts(material, world.frame_time) || medium_of(material, world.frame_time).extinction != dvec3(0);
    const std::optional<double> size =
        fills && material.opacity.at(world.frame_time) == 1 ? enclosed(world, body) : std::nullopt;
    if (size) by_object.try_emplace(body.object, Volume{body.object, &material}).first->second.size += *size;
  }
  std::vector<Volume> volumes;
  for (const auto& [object, volume] : by_object) {
    if (volume.size > 0) volumes.push_back(volume);
  }
  std::ranges::sort(volumes, {}, &Volume::size);
  // Plain glass with nothing else to touch needs no questions.
  if (volumes.size() == 1 && medium_of(*volumes[0].material, world.frame_time).extinction == dvec3(0)) volumes.clear();
  return volumes;
}

Medium medium_at(const World& world, const dvec3& point) {
  const Volume* volume = smallest_around(world, point, [](const Volume&) { return true; });
  return volume != nullptr ? medium_of(*volume->material, world.frame_time) : Medium{};
}

dvec3 point_behind(const Hit& hit) { return point_beside(hit, -1); }

bool is_interface(Hit& hit) {
  const World& world = *hit.world;
  const double time = world.frame_time;
  if (hit.material->type == MaterialType::clear) return false;
  if (!refracts(*hit.material, time) || !is_volume(world, hit.body->object)) return true;
  const auto ior_at = [&](double side) {
    const Volume* volume = smallest_around(world, point_beside(hit, side),
                                           [&](const Volume& each) { return refracts(*each.material, time); });
    return volume != nullptr ? std::optional(volume->material->ior.at(time)) : std::nullopt;
  };
  const std::optional<double> near = ior_at(1);
  const std::optional<double> far = ior_at(-1);
  const double eta = far.value_or(1) / near.value_or(1);
  hit.other_ior = hit.material->ior.at(time) * (hit.front() ? 1 / eta : eta);
  return near != far;
}

dvec3 open_shape_transmittance(const Hit& hit) {
  if (hit.front() || is_volume(*hit.world, hit.body->object)) return dvec3(1);
  return medium_of(*hit.material, hit.world->frame_time).transmittance(hit.distance);
}

}  // namespace cutrace::reference
