// A model's meshes where its objects put them, for the repairs that judge one surface by those around it.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "host/import/import.h"
#include "host/scene/pose.h"

namespace cutrace {

/// A triangle whose corners run anticlockwise as seen from its front.
struct Corners {
  glm::dvec3 a;
  glm::dvec3 b;
  glm::dvec3 c;

  [[nodiscard]] glm::dvec3 center() const { return (a + b + c) / 3.0; }
  [[nodiscard]] glm::dvec3 area_normal() const { return glm::cross(b - a, c - a) / 2.0; }
  [[nodiscard]] Bounds box() const { return {glm::min(a, glm::min(b, c)), glm::max(a, glm::max(b, c))}; }
};

/// A mesh where one object puts it, in the shape that it has at time 0.
struct PlacedMesh {
  const Mesh* mesh;
  std::span<const glm::vec3> positions;
  glm::dmat4 matrix;
  bool mirrored = glm::determinant(glm::dmat3(matrix)) < 0;

  [[nodiscard]] Corners corners(std::size_t triangle) const {
    const glm::uvec3 i = mesh->triangles[triangle];
    const auto place = [&](std::uint32_t vertex) { return glm::dvec3(matrix * glm::dvec4(positions[vertex], 1)); };
    return {place(i.x), place(mirrored ? i.z : i.y), place(mirrored ? i.y : i.z)};
  }
};

/// Sums over a surface, which need not be closed.
class SurfaceSums {
 public:
  void add(const Corners& corners) {
    const glm::dvec3 normal = corners.area_normal();
    const double area = glm::length(normal);
    area_ += area;
    moment_ += corners.center() * area;
    normals_ += normal;
    flux_ += glm::dot(corners.a, normal);
  }

  [[nodiscard]] double area() const { return area_; }
  [[nodiscard]] glm::dvec3 mean_normal() const { return normals_ / area_; }

  /// How far its centroid lies in front of its faces, on average. For a sphere that is inside out, this is the radius.
  [[nodiscard]] double inner_radius() const { return (glm::dot(moment_ / area_, normals_) - flux_) / area_; }

  [[nodiscard]] bool inside_out() const { return inner_radius() > 1e-4 * std::sqrt(area_); }

 private:
  double area_ = 0;
  glm::dvec3 moment_{0};
  glm::dvec3 normals_{0};
  double flux_ = 0;
};

/// `storage` has a place for the positions of each mesh, which those that deform use.
std::vector<PlacedMesh> placed_meshes(const Import& import, std::vector<std::vector<glm::vec3>>& storage);

}  // namespace cutrace
