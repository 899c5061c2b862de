#include "reference/world.h"

#include <algorithm>
#include <limits>

#include "reference/deformation.h"
#include "reference/volumes.h"

namespace cutrace::reference {
namespace {

dmat4 with_columns(const dvec3& x, const dvec3& y, const dvec3& z, const dvec3& origin) {
  return {dvec4(x, 0), dvec4(y, 0), dvec4(z, 0), dvec4(origin, 1)};
}

dmat4 scaled_at(double scale, const dvec3& origin) {
  return with_columns({scale, 0, 0}, {0, scale, 0}, {0, 0, scale}, origin);
}

/// Adds one object to the world.
struct Placer {
  World& world;
  int object;
  double time;
  dmat4 to_world = object_to_world(*world.scene, object, time);

  void add(Body::Form form, const dmat4& matrix, int mesh = -1, int bulb = -1) const {
    if (determinant(matrix) == 0) return;
    Body body{form, matrix, inverse(matrix), to_world, object, mesh, bulb};
    for (int carrier = object; carrier >= 0; carrier = world.scene->objects[carrier].parent) {
      body.visible &= world.scene->objects[carrier].visible;
      body.casts_shadow &= world.scene->objects[carrier].casts_shadow;
    }
    world.bodies.push_back(body);
  }

  void add_quad(const dvec3& corner, const dvec3& u, const dvec3& v) const {
    add(Body::Form::square, to_world * with_columns(u, v, cross(u, v), corner));
  }

  [[nodiscard]] dvec3 aim(const Vector& direction) const {
    const dmat4 at_opening = object_to_world(*world.scene, object, world.frame_time);
    return normalize(move_vector(at_opening, direction.at(world.frame_time)));
  }

  void operator()(const Group& /*group*/) const {}

  void operator()(const Sphere& sphere) const {
    add(Body::Form::sphere, to_world * scaled_at(sphere.radius.at(time), sphere.center.at(time)));
  }

  void operator()(const Quad& quad) const { add_quad(quad.corner.at(time), quad.u.at(time), quad.v.at(time)); }

  void operator()(const Box& box) const {
    const dvec3 low = box.min.at(time);
    const dvec3 size = box.max.at(time) - low;
    const dvec3 x(size.x, 0, 0);
    const dvec3 y(0, size.y, 0);
    const dvec3 z(0, 0, size.z);
    add_quad(low + x + z, -z, y);
    add_quad(low, z, y);
    add_quad(low + y + z, x, -z);
    add_quad(low, x, z);
    add_quad(low + z, x, y);
    add_quad(low + x, -x, y);
  }

  void operator()(const MeshInstance& instance) const {
    const Mesh& mesh = world.scene->meshes[instance.mesh];
    add(Body::Form::mesh, to_world * scaled_at(1, mesh.origin), instance.mesh);
  }

  void operator()(const PointLight& light) const {
    const Bulb bulb{move_point(to_world, light.position.at(time)), light.radius.at(time),
                    light.intensity.at(world.frame_time)};
    add(Body::Form::sphere, scaled_at(bulb.radius, bulb.position), -1, static_cast<int>(world.bulbs.size()));
    world.bulbs.push_back(bulb);
  }

  void operator()(const SpotLight& spot) const {
    (*this)(spot.bulb);
    world.bulbs.back().spot = &spot;
    world.bulbs.back().axis = aim(spot.direction);
  }

  void operator()(const Sun& sun) const {
    world.suns.push_back(
        {aim(sun.direction), sun.irradiance.at(world.frame_time), glm::radians(sun.angle.at(world.frame_time)) / 2});
  }
};

void place_objects(World& world, double ray_time) {
  for (int object = 0; object < std::ssize(world.scene->objects); ++object) {
    std::visit(Placer{world, object, ray_time}, world.scene->objects[object].shape);
  }
}

TriangleRun make_run(const Mesh& mesh, std::size_t first, std::size_t end) {
  dvec3 low(std::numeric_limits<double>::max());
  dvec3 high = -low;
  for (std::size_t corner = 3 * first; corner < 3 * end; ++corner) {
    const dvec3 position = mesh.positions[mesh.triangles[corner / 3][static_cast<int>(corner % 3)]];
    low = min(low, position);
    high = max(high, position);
  }
  // The margin is far more than rounding, so that a box never hides a hit.
  const double margin = 1e-3 * distance(low, high);
  return {first, end, low - margin, high + margin};
}

MeshBounds make_bounds(const Mesh& mesh) {
  constexpr std::size_t run_length = 32;
  const std::size_t count = mesh.triangles.size();
  MeshBounds bounds{make_run(mesh, 0, count)};
  for (std::size_t first = 0; first < count; first += run_length) {
    bounds.runs.push_back(make_run(mesh, first, std::min(first + run_length, count)));
  }
  return bounds;
}

void deform_meshes(World& world, double ray_time) {
  for (int i = 0; i < std::ssize(world.scene->meshes); ++i) {
    if (world.scene->meshes[i].deformation.empty()) continue;
    world.deformed_meshes[i] = std::make_shared<Mesh>(deformed(world.scene->meshes[i], ray_time));
    world.mesh_bounds[i] = make_bounds(world.mesh(i));
  }
}

}  // namespace

World::World(const Scene& source, double time)
    : scene(&source), frame_time(time), deformed_meshes(source.meshes.size()) {
  for (const Mesh& mesh : source.meshes) mesh_bounds.push_back(make_bounds(mesh));
  deform_meshes(*this, time);
  place_objects(*this, time);
  volumes = find_volumes(*this);
}

World World::at(double ray_time) const {
  World later = *this;
  later.bodies.clear();
  later.bulbs.clear();
  later.suns.clear();
  deform_meshes(later, ray_time);
  place_objects(later, ray_time);
  return later;
}

dvec3 World::intensity_toward(const Bulb& bulb, const dvec3& direction) const {
  if (bulb.spot == nullptr) return bulb.intensity;
  const double cosine = dot(direction, bulb.axis);
  const double outer = std::cos(glm::radians(bulb.spot->angle.at(frame_time)));
  const double inner = std::cos(glm::radians(bulb.spot->inner_angle.at(frame_time)));
  if (cosine <= outer) return dvec3(0);
  return cosine >= inner ? bulb.intensity : bulb.intensity * squared((cosine - outer) / (inner - outer));
}

}  // namespace cutrace::reference
