#include "host/scene/pose.h"

#include <cmath>

#include "host/scene/deform.h"
#include "host/scene/members.h"
#include "host/system/overloaded.h"

namespace cutrace {
namespace {

glm::dmat4 affine(const glm::dmat3& linear, const glm::dvec3& translation) {
  glm::dmat4 matrix(linear);
  matrix[3] = glm::dvec4(translation, 1);
  return matrix;
}

glm::dmat3 diagonal(const glm::dvec3& scale) { return {scale.x, 0, 0, 0, scale.y, 0, 0, 0, scale.z}; }

/// The rotation is exact at right angles, so that what a scene lines up stays lined up.
glm::dmat3 turn_about(int axis, double degrees) {
  glm::dvec2 turn(std::cos(glm::radians(degrees)), std::sin(glm::radians(degrees)));
  if (std::fmod(degrees, 90) == 0) turn = glm::round(turn);
  const int a = (axis + 1) % 3;
  const int b = (axis + 2) % 3;
  glm::dmat3 matrix(1);
  matrix[a][a] = matrix[b][b] = turn.x;
  matrix[a][b] = turn.y;
  matrix[b][a] = -turn.y;
  return matrix;
}

/// A light's intensity and direction do not move its surface.
bool shape_moves(const Scene& scene, const Shape& shape) {
  if (const auto* instance = std::get_if<MeshInstance>(&shape))
    return !scene.meshes[instance->mesh].deformation.empty();
  if (const PointLight* bulb = bulb_of(shape)) return bulb->position.animated() || bulb->radius.animated();
  return !std::holds_alternative<Sun>(shape) && is_animated(shape);
}

/// Whether the matrix leaves no area to any surface. Files hide a node by giving it a scale of 0.
bool collapses(const glm::dmat3& matrix) {
  const auto parallel = [&](int a, int b) { return glm::cross(matrix[a], matrix[b]) == glm::dvec3(0); };
  return parallel(0, 1) && parallel(1, 2) && parallel(2, 0);
}

void add_box(Bounds& bounds, const glm::dmat4& matrix, const Bounds& box) {
  for (int corner = 0; corner < 8; ++corner) {
    const glm::bvec3 high((corner & 1) != 0, (corner & 2) != 0, (corner & 4) != 0);
    bounds.add(matrix * glm::dvec4(glm::mix(box.min, box.max, high), 1));
  }
}

void add_mesh(Bounds& bounds, const glm::dmat4& matrix, const Mesh& mesh, double time) {
  std::vector<glm::vec3> storage;
  const std::span<const glm::vec3> positions = positions_at(mesh, time, storage);
  std::vector<std::uint8_t> used(mesh.positions.size());
  for (const glm::uvec3& triangle : mesh.triangles) used[triangle.x] = used[triangle.y] = used[triangle.z] = 1;
  for (std::size_t i = 0; i < used.size(); ++i) {
    if (used[i] != 0) bounds.add(matrix * glm::dvec4(positions[i], 1));
  }
}

}  // namespace

glm::dmat4 matrix_at(const Transform& transform, double time) {
  glm::dmat3 linear = diagonal(transform.scale.at(time));
  const glm::dvec3 angles = transform.rotate.at(time);
  for (int axis = 0; axis < 3; ++axis) {
    if (angles[axis] != 0) linear = turn_about(axis, angles[axis]) * linear;
  }
  return affine(glm::mat3_cast(transform.orientation.at(time)) * linear, transform.translate.at(time));
}

glm::dmat4 world_matrix(const Scene& scene, int object, double time) {
  glm::dmat4 matrix(1);
  for (; object >= 0; object = scene.objects[object].parent) {
    matrix = matrix_at(scene.objects[object].transform, time) * matrix;
  }
  return matrix;
}

std::vector<glm::dmat4> world_matrices(const Scene& scene, double time) {
  return hierarchy_matrices(scene.objects, time);
}

std::vector<bool> moving_objects(const Scene& scene) {
  std::vector<bool> carried(scene.objects.size());
  std::vector<bool> moving(scene.objects.size());
  for (std::size_t i = 0; i < moving.size(); ++i) {
    const Object& object = scene.objects[i];
    carried[i] = (object.parent >= 0 && carried[object.parent]) || is_animated(object.transform);
    moving[i] = carried[i] || shape_moves(scene, object.shape);
  }
  return moving;
}

glm::dmat4 shape_matrix(const Scene& scene, const Shape& shape, double time) {
  const glm::dmat3 same(1);
  return std::visit(
      Overloaded{
          [&](const Sphere& sphere) { return affine(glm::dmat3(sphere.radius.at(time)), sphere.center.at(time)); },
          [&](const Quad& quad) {
            const glm::dvec3 u = quad.u.at(time);
            const glm::dvec3 v = quad.v.at(time);
            const glm::dvec3 normal = glm::cross(u, v);
            // A third axis as long as the other two keeps the matrix well conditioned.
            const double side = std::sqrt(glm::length(normal));
            return affine({u, v, side > 0 ? normal / side : normal}, quad.corner.at(time));
          },
          [&](const Box& box) { return affine(diagonal(box.max.at(time) - box.min.at(time)), box.min.at(time)); },
          [&](const MeshInstance& instance) { return affine(same, scene.meshes[instance.mesh].origin); },
          [&](const PointLight& light) { return affine(same, light.position.at(time)); },
          [&](const SpotLight& spot) { return affine(same, spot.bulb.position.at(time)); },
          [&](const auto&) { return glm::dmat4(1); }},
      shape);
}

glm::vec3 unit_or_zero(const glm::dvec3& vector) {
  const double length = glm::length(vector);
  return length > 0 && std::isfinite(length) ? glm::vec3(vector / length) : glm::vec3(0);
}

const PointLight* bulb_of(const Shape& shape) {
  const auto* spot = std::get_if<SpotLight>(&shape);
  return spot != nullptr ? &spot->bulb : std::get_if<PointLight>(&shape);
}

Bounds scene_bounds(const Scene& scene, double time, const glm::dmat4& frame) {
  // Past this many triangles, further copies of a mesh count by the corners of its box.
  constexpr std::size_t triangle_budget = 4'000'000;
  std::vector<std::size_t> spent(scene.meshes.size());
  std::vector<Bounds> boxes(scene.meshes.size());
  const std::vector<glm::dmat4> matrices = world_matrices(scene, time);
  Bounds bounds;
  for (std::size_t i = 0; i < matrices.size(); ++i) {
    if (collapses(matrices[i])) continue;
    const Shape& shape = scene.objects[i].shape;
    const glm::dmat4 matrix = frame * matrices[i] * shape_matrix(scene, shape, time);
    if (std::holds_alternative<Sphere>(shape)) {
      const glm::dmat3 rows = glm::transpose(glm::dmat3(matrix));
      const glm::dvec3 half_size(glm::length(rows[0]), glm::length(rows[1]), glm::length(rows[2]));
      bounds.add(Bounds{glm::dvec3(matrix[3]) - half_size, glm::dvec3(matrix[3]) + half_size});
    } else if (std::holds_alternative<Quad>(shape) || std::holds_alternative<Box>(shape)) {
      add_box(bounds, matrix, {glm::dvec3(0), {1, 1, std::holds_alternative<Box>(shape) ? 1 : 0}});
    } else if (const auto* instance = std::get_if<MeshInstance>(&shape)) {
      const Mesh& mesh = scene.meshes[instance->mesh];
      if (spent[instance->mesh] < triangle_budget) {
        spent[instance->mesh] += mesh.triangles.size();
        add_mesh(bounds, matrix, mesh, time);
      } else {
        if (boxes[instance->mesh].empty()) add_mesh(boxes[instance->mesh], glm::dmat4(1), mesh, time);
        add_box(bounds, matrix, boxes[instance->mesh]);
      }
    }
  }
  return bounds;
}

int frame_count(const Animation& animation) {
  // 0.28 x 25 is a rounding error above 7.
  return std::max(1, static_cast<int>(std::ceil(animation.duration * animation.fps * (1 - 1e-12))));
}

int frame_at(const Animation& animation, double time) {
  if (animation.duration <= 0) return 0;
  return static_cast<int>(std::clamp<double>(std::round(time * animation.fps), 0, std::numeric_limits<int>::max()));
}

}  // namespace cutrace
