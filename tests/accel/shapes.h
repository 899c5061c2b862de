// Seeded geometry for the tests of the acceleration structures.
#pragma once

#include <glm/gtc/constants.hpp>

#include "cutrace/scene.h"
#include "device/geometry/ray.h"
#include "device/sampling/sobol.h"

namespace cutrace::test {

class Random {
 public:
  explicit Random(std::uint32_t seed) : state_(seed << 24) {}

  double between(double low, double high) {
    return low + (high - low) * device::unit_float(device::mix_bits(++state_));
  }
  glm::dvec3 point(double reach) { return glm::dvec3{between(-1, 1), between(-1, 1), between(-1, 1)} * reach; }
  glm::vec3 direction() { return glm::normalize(point(1)); }

 private:
  std::uint32_t state_;
};

/// A closed, bumpy ball about the origin, each of whose faces can be seen from there.
inline Mesh bumpy_ball(std::uint32_t rows, Random& random) {
  Mesh mesh{.positions = {{0, 1, 0}, {0, -1, 0}}};
  const std::uint32_t columns = 2 * rows;
  const auto corner = [&](std::uint32_t row, std::uint32_t column) {
    return row == 0 ? 0 : row == rows ? 1 : 2 + (row - 1) * columns + column % columns;
  };
  for (std::uint32_t row = 0; row < rows; ++row) {
    for (std::uint32_t column = 0; column < columns; ++column) {
      const glm::dvec2 angles = glm::dvec2(row, column) * (glm::pi<double>() / rows);
      const glm::dvec3 out(std::sin(angles.x) * std::cos(angles.y), std::cos(angles.x),
                           std::sin(angles.x) * std::sin(angles.y));
      if (row > 0) mesh.positions.emplace_back(out * random.between(0.99, 1.01));
      if (row > 0)
        mesh.triangles.emplace_back(corner(row, column), corner(row, column + 1), corner(row + 1, column + 1));
      if (row + 1 < rows)
        mesh.triangles.emplace_back(corner(row, column), corner(row + 1, column + 1), corner(row + 1, column));
    }
  }
  return mesh;
}

/// Loose triangles, each with a long and a short edge. Every fourth lies flat along the axes.
inline Mesh soup(std::uint32_t count, double length, double width, Random& random) {
  Mesh mesh;
  for (std::uint32_t i = 0; i < count; ++i) {
    const glm::dvec3 corner = random.point(1);
    glm::dvec3 squash(1);
    if (i % 4 == 0) squash[i / 4 % 3] = 0;
    mesh.positions.insert(mesh.positions.end(),
                          {corner, corner + random.point(length) * squash, corner + random.point(width) * squash});
    mesh.triangles.emplace_back(3 * i, 3 * i + 1, 3 * i + 2);
  }
  return mesh;
}

/// From near the middle of a closed mesh, at each corner and at a point of each edge.
inline std::vector<device::Ray> rays_at_seams(const Mesh& mesh, const glm::dvec3& center, double scale) {
  Random random(5);
  std::vector<device::Ray> rays;
  for (const glm::uvec3& triangle : mesh.triangles) {
    for (int i = 0; i < 6; ++i) {
      const glm::dvec3 from = i % 2 == 0 ? glm::dvec3(0) : random.point(0.2);
      const glm::dvec3 to = glm::mix(mesh.positions[triangle[i % 3]], mesh.positions[triangle[(i + 1) % 3]],
                                     i < 3 ? 0 : random.between(0, 1));
      rays.push_back({center + from * scale, glm::normalize(to - from), 0});
    }
  }
  return rays;
}

/// The mesh at a scale, merged into the world or as an instance, with the centre that it then has.
inline std::pair<Scene, glm::dvec3> scaled_scene(const Mesh& mesh, double scale, bool instanced) {
  const glm::dvec3 center = glm::dvec3(instanced ? 3 : 0) * scale;
  Scene scene{.objects = {{MeshInstance{0}, {.scale = glm::dvec3(scale), .translate = center}}}, .meshes = {mesh}};
  if (instanced) scene.objects.push_back({MeshInstance{0}, {.scale = glm::dvec3(scale / 1000)}});
  return {scene, center};
}

inline Scene scene_of(Mesh mesh) { return {.objects = {{MeshInstance{0}}}, .meshes = {std::move(mesh)}}; }

}  // namespace cutrace::test
