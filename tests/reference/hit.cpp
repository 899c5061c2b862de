#include "reference/hit.h"

#include <algorithm>
#include <tuple>

#include "reference/lookup.h"

namespace cutrace::reference {
namespace {

/// Whether the ray meets the run's box. This is the one short cut, without which real scenes are too slow to test.
bool meets_box(const TriangleRun& run, const Ray& ray) {
  const dvec3 to_low = (run.low - ray.origin) / ray.direction;
  const dvec3 to_high = (run.high - ray.origin) / ray.direction;
  return std::max(largest(min(to_low, to_high)), 0.0) <= -largest(-max(to_low, to_high));
}

/// The area in the world of the flat surface that a hit is on: a square, or the triangles of a mesh that lie in the
/// hit's plane and have its material.
double flat_area(const Hit& hit) {
  const Body& body = *hit.body;
  if (body.form == Body::Form::square) return length(cross(dvec3(body.to_world[0]), dvec3(body.to_world[1])));
  const Mesh& mesh = hit.world->mesh(body.mesh);
  double area = 0;
  for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
    const auto corner = [&](int k) { return move_point(body.to_world, mesh.positions[mesh.triangles[i][k]]); };
    const auto in_plane = [&](int k) {
      return std::abs(dot(corner(k) - hit.position, hit.normal)) < 1e-7 * hit.distance;
    };
    const bool alike = mesh.materials.empty() || mesh.materials[i] == hit.mesh_material;
    if (alike && in_plane(0) && in_plane(1) && in_plane(2))
      area += length(cross(corner(1) - corner(0), corner(2) - corner(0))) / 2;
  }
  return area;
}

/// Of surfaces in one plane, the least shows: what is not glass, and then the smallest. Among those of one size, a
/// lamp that shines toward the ray is first, and then any other lamp.
auto rank_in_plane(const Hit& hit) {
  const Material& material = *hit.material;
  const double time = hit.world->frame_time;
  const bool lamp = !material.unlit && material.emission.at(time) != dvec3(0);
  const bool shines = lamp && (material.emits_from_back || hit.front());
  const bool glass = material.type == MaterialType::glass ||
                     (material.type == MaterialType::principled && material.transmission.at(time) > 0);
  return std::tuple(glass && !lamp, flat_area(hit) * (shines ? 1 : (lamp ? 1.0015 : 1.003)));
}

/// Such a side loses to anything else in its plane.
bool is_passed(const Hit& hit) {
  return hit.material->type == MaterialType::clear || (hit.material->backface_culling && !hit.front());
}

/// Keeps the nearest of the crossings that one ray finds.
class Search {
 public:
  Search(const World& world, const Ray& ray, Random& random, double limit, bool from_camera, int only_object = -1)
      : world_(world), ray_(ray), random_(random), limit_(limit), from_camera_(from_camera) {
    for (const Body& body : world.bodies) {
      if (only_object < 0 || body.object == only_object) try_body(body);
    }
  }

  void try_body(const Body& body) {
    // The direction keeps its scale, so distances stay those of the world.
    const Ray local{move_point(body.to_local, ray_.origin), move_vector(body.to_local, ray_.direction)};
    if (body.form == Body::Form::sphere) {
      try_sphere(body, local);
    } else if (body.form == Body::Form::square) {
      try_square(body, local);
    } else if (const MeshBounds& bounds = world_.mesh_bounds[body.mesh]; meets_box(bounds.whole, local)) {
      for (const TriangleRun& run : bounds.runs) {
        if (!meets_box(run, local)) continue;
        for (std::size_t i = run.first; i < run.end; ++i) try_triangle(body, local, i);
      }
    }
  }

  [[nodiscard]] const std::optional<Hit>& nearest() const { return nearest_; }
  [[nodiscard]] const std::vector<Hit>& passed() const { return passed_; }

 private:
  [[nodiscard]] const Mesh& mesh_of(const Body& body) const { return world_.mesh(body.mesh); }
  [[nodiscard]] bool in_reach(double distance) const { return distance > 0 && distance < limit_ + rounding(); }

  /// Crossings that are no farther than this from the nearest are in its plane.
  [[nodiscard]] double rounding() const { return nearest_ ? 1e-12 * (largest(abs(ray_.origin)) + 100 * limit_) : 0; }

  [[nodiscard]] bool wins(const Hit& hit) const {
    const bool tie = nearest_ && hit.distance > limit_ - rounding() && hit.body->form != Body::Form::sphere &&
                     nearest_->body->form != Body::Form::sphere;
    if (tie && is_passed(hit) != is_passed(*nearest_)) return is_passed(*nearest_);
    return tie ? rank_in_plane(hit) < rank_in_plane(*nearest_) : hit.distance < limit_;
  }

  void try_sphere(const Body& body, const Ray& ray) {
    const double speed_squared = dot(ray.direction, ray.direction);
    const double middle = -dot(ray.origin, ray.direction) / speed_squared;
    const dvec3 closest = ray.origin + middle * ray.direction;
    if (dot(closest, closest) >= 1) return;
    const double half_chord = std::sqrt((1 - dot(closest, closest)) / speed_squared);
    for (const double distance : {middle - half_chord, middle + half_chord}) {
      if (!in_reach(distance)) continue;
      const dvec3 p = normalize(ray.origin + distance * ray.direction);
      const dvec3 east(p.z, 0, -p.x);
      const dvec2 uv(glm::fract(std::atan2(-p.x, -p.z) / (2 * pi)), std::acos(std::clamp(-p.y, -1.0, 1.0)) / pi);
      offer({.distance = distance,
             .position = p,
             .normal = p,
             .smooth_normal = p,
             .tangent = east,
             .bitangent = cross(p, east),
             .uv = uv,
             .second_uv = uv},
            body);
    }
  }

  void try_square(const Body& body, const Ray& ray) {
    const double distance = -ray.origin.z / ray.direction.z;
    if (!in_reach(distance)) return;
    const dvec2 uv = ray.origin + distance * ray.direction;
    if (uv.x < 0 || uv.x > 1 || uv.y < 0 || uv.y > 1) return;
    offer({.distance = distance,
           .position = {uv, 0},
           .normal = {0, 0, 1},
           .smooth_normal = {0, 0, 1},
           .tangent = {1, 0, 0},
           .bitangent = {0, 1, 0},
           .uv = uv,
           .second_uv = uv},
          body);
  }

  /// Solves origin + distance direction = a + u (b - a) + v (c - a) by Cramer's rule.
  void try_triangle(const Body& body, const Ray& ray, std::size_t triangle) {
    const Mesh& mesh = mesh_of(body);
    const glm::uvec3 corners = mesh.triangles[triangle];
    const dvec3 a = mesh.positions[corners.x];
    const dvec3 ab = dvec3(mesh.positions[corners.y]) - a;
    const dvec3 ac = dvec3(mesh.positions[corners.z]) - a;
    const dvec3 normal = cross(ab, ac);
    const dvec3 swept = cross(ray.origin - a, ray.direction);
    const dvec3 solution =
        dvec3(dot(swept, ac), -dot(swept, ab), dot(ray.origin - a, normal)) * (-1 / dot(ray.direction, normal));
    const double u = solution.x;
    const double v = solution.y;
    if (!(std::min({u, v, 1 - u - v}) >= 0 && in_reach(solution.z))) return;

    Hit hit{.distance = solution.z, .position = a + u * ab + v * ac, .normal = normal, .smooth_normal = normal};
    read_vertices(hit, body, corners, {1 - u - v, u, v}, {ab, ac});
    offer(hit, body, mesh.materials.empty() ? -1 : mesh.materials[triangle]);
  }

  void read_vertices(Hit& hit, const Body& body, const glm::uvec3& corners, const dvec3& shares,
                     const glm::dmat2x3& edges) const {
    const Mesh& mesh = mesh_of(body);
    const auto blend = [&]<int size>(const std::vector<glm::vec<size, float>>& values) {
      glm::vec<size, double> sum(0);
      for (int i = 0; i < 3; ++i) sum += shares[i] * glm::vec<size, double>(values[corners[i]]);
      return sum;
    };
    const auto has_normal = [&](int i) { return mesh.normals[corners[i]] != glm::vec3(0); };
    if (!mesh.normals.empty() && has_normal(0) && has_normal(1) && has_normal(2)) {
      hit.smooth_normal = blend(mesh.normals);
      const dvec3 side = normalize(hit.normal * dmat3(body.to_local));
      for (int i = 0; i < 3; ++i) {
        // Hanika 2021: the way from the point to each corner's tangent plane, where that is upward.
        const dvec3 normal = mesh.normals[corners[i]];
        const dvec3 way = normal * dot(dvec3(mesh.positions[corners[i]]) - hit.position, normal);
        const double rise = dot(move_vector(body.to_world, way), side) * -glm::sign(dot(side, ray_.direction));
        hit.bulge += shares[i] * std::max(rise, 0.0);
      }
    }
    // A material of the object's own replaces the mesh's colours too.
    if (!mesh.colors.empty() && world_.scene->objects[body.object].material < 0) hit.vertex_color = blend(mesh.colors);
    if (!mesh.uvs.empty()) {
      hit.uv = blend(mesh.uvs);
      const glm::dmat2 steps(mesh.uvs[corners.y] - mesh.uvs[corners.x], mesh.uvs[corners.z] - mesh.uvs[corners.x]);
      if (determinant(steps) != 0) {
        hit.tangent = edges * inverse(steps)[0];
        hit.bitangent = edges * inverse(steps)[1];
      }
    }
    hit.second_uv = mesh.second_uvs.empty() ? hit.uv : blend(mesh.second_uvs);
    if (!mesh.tangents.empty()) {
      const dvec4 tangent = blend(mesh.tangents);
      hit.tangent = tangent;
      hit.bitangent = tangent.w * cross(hit.smooth_normal, hit.tangent);
    }
  }

  /// Takes a crossing in the body's own space.
  void offer(Hit hit, const Body& body, int mesh_material = -1) {
    static const Material plain;
    static const Material black{.color = dvec3(0)};
    const int own = world_.scene->objects[body.object].material;
    const int material = own >= 0 ? own : mesh_material;
    hit.material = material >= 0 ? &world_.scene->materials[material] : &plain;
    if (body.bulb >= 0) hit.material = &black;
    hit.world = &world_;
    hit.body = &body;
    hit.mesh_material = mesh_material;
    hit.toward_viewer = -ray_.direction;

    const dmat3 for_normals = transpose(dmat3(body.to_local));
    hit.position = move_point(body.to_world, hit.position);
    hit.normal = normalize(for_normals * hit.normal);
    hit.smooth_normal = normalize(for_normals * hit.smooth_normal);
    hit.tangent = move_vector(body.to_world, hit.tangent);
    hit.bitangent = move_vector(body.to_world, hit.bitangent);
    if (from_camera_ && !body.visible) return;
    if (!from_camera_ && !body.casts_shadow) {
      const bool far_side = body.form == Body::Form::sphere && !passed_.empty() && passed_.back().body == &body;
      if (!far_side && hit.distance > 0 && stops_ray(hit)) passed_.push_back(hit);
      return;
    }
    if (!wins(hit) || !stops_ray(hit)) return;
    limit_ = hit.distance;
    nearest_ = hit;
  }

  bool stops_ray(const Hit& hit) {
    const Material& material = *hit.material;
    if ((material.one_sided || (material.backface_culling && from_camera_)) && !hit.front()) return false;
    if (material.camera_only && !from_camera_) return false;
    const double opacity = hit.number(material.opacity, Slot::opacity) * hit.vertex_color.a;
    if (material.alpha_cutoff > 0) return opacity >= material.alpha_cutoff;
    return opacity >= 1 || random_.uniform() < opacity;
  }

  const World& world_;
  const Ray& ray_;
  Random& random_;
  double limit_;
  bool from_camera_;
  std::optional<Hit> nearest_;
  std::vector<Hit> passed_;
};

}  // namespace

dvec4 Hit::texture(Slot slot) const { return texture_value(*world->scene, *material, slot, uv, second_uv); }

double Hit::number(const Number& value, Slot slot) const {
  return value.at(world->frame_time) * texture(slot)[material->texture(slot).channel];
}

dvec3 Hit::color(const Color& value, Slot slot) const { return value.at(world->frame_time) * dvec3(texture(slot)); }

std::optional<Hit> nearest_hit(const World& world, const Ray& ray, Random& random, double limit) {
  return Search(world, ray, random, limit, false).nearest();
}

std::optional<Hit> nearest_hit_on(const World& world, int object, const Ray& ray) {
  thread_local Random unused(0);
  return Search(world, ray, unused, std::numeric_limits<double>::infinity(), false, object).nearest();
}

std::vector<Hit> passed_hits(const World& world, const Ray& ray, Random& random, double limit) {
  if (std::ranges::all_of(world.bodies, &Body::casts_shadow)) return {};
  // A lamp that lies on the surface at the limit counts.
  return Search(world, ray, random, limit * (1 + 1e-9), false).passed();
}

std::optional<Hit> visible_hit(const World& world, const Ray& ray, Random& random) {
  return Search(world, ray, random, std::numeric_limits<double>::infinity(), true).nearest();
}

}  // namespace cutrace::reference
