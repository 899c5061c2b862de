// A skinned mesh of any size, for tests and benchmarks.
#pragma once

#include <algorithm>
#include <cmath>
#include <glm/gtc/matrix_transform.hpp>
#include <numbers>

#include "cutrace/mesh.h"

namespace cutrace {

/// A smooth, open tube of radius 0.2 from y = 0 to 2, with 2 `rings` `sides` triangles. It is skinned to a chain of
/// `bones`. In the first second they bend and twist it by `degrees` in all, and in the next they go back.
inline Mesh bending_tube(std::uint32_t rings, std::uint32_t sides, int bones, double degrees) {
  Mesh mesh{.name = "tube"};
  Deformation& skin = mesh.deformation;
  const double length = 2.0 / bones;
  for (int i = 0; i < bones; ++i) {
    const glm::dvec3 turn = glm::dvec3(0.2, 0.5, 1) * (degrees / bones);
    const Vector rotate({{0, glm::dvec3(0)}, {1, turn}, {2, glm::dvec3(0)}}, Ease::linear);
    skin.bones.push_back({{.rotate = rotate, .translate = glm::dvec3(0, i > 0 ? length : 0, 0)}, i - 1});
    skin.joints.push_back({i, glm::translate(glm::dmat4(1), glm::dvec3(0, -i * length, 0))});
  }
  for (std::uint32_t ring = 0; ring <= rings; ++ring) {
    const double height = 2.0 * ring / rings;
    const double place = height / length - 0.5;
    const auto fraction = static_cast<float>(place - std::floor(place));
    for (std::uint32_t side = 0; side < sides; ++side) {
      const double angle = 2 * std::numbers::pi * side / sides;
      mesh.normals.emplace_back(std::sin(angle), 0, std::cos(angle));
      mesh.positions.push_back(0.2F * mesh.normals.back() + glm::vec3(0, height, 0));
      for (int k = -1; k < 3; ++k) {
        const int joint = std::clamp(static_cast<int>(std::floor(place)) + k, 0, bones - 1);
        const float weight = (2 - std::abs(fraction - static_cast<float>(k))) / 4;
        skin.influences.push_back({static_cast<std::uint32_t>(joint), weight});
      }
      if (ring == rings) continue;
      const std::uint32_t here = ring * sides + side;
      const std::uint32_t next = ring * sides + (side + 1) % sides;
      mesh.triangles.insert(mesh.triangles.end(), {{here, next, next + sides}, {here, next + sides, here + sides}});
    }
  }
  return mesh;
}

}  // namespace cutrace
