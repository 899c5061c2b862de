#pragma once

#include <cstdint>
#include <glm/glm.hpp>
#include <string>
#include <vector>

#include "cutrace/deformation.h"

namespace cutrace {

/// Indexed triangles, whose front is the anticlockwise side. Each vertex attribute is empty or has an entry for
/// every position.
struct Mesh {
  std::string name;
  glm::dvec3 origin{0};  ///< Added to every position, so that floats keep the shape of a faraway model.
  std::vector<glm::vec3> positions;
  std::vector<glm::vec3> normals;     ///< Unit length. A triangle with a zero normal at any corner is flat.
  std::vector<glm::vec2> uvs;         ///< v = 0 is the bottom of an image.
  std::vector<glm::vec2> second_uvs;  ///< Textures with `second_uvs` read these.
  std::vector<glm::vec4> tangents;    ///< They point to +u; w cross(normal, tangent) to +v. Uvs give the default.
  std::vector<glm::vec4> colors;      ///< Linear, 0 to 1. Multiplies the material's colour and opacity.
  std::vector<glm::uvec3> triangles;
  std::vector<std::int32_t> materials;  ///< Empty, or an index into Scene::materials (or -1) for each triangle.
  Deformation deformation;              ///< Unless it is empty, the vertices above are those of the rest pose.
};

}  // namespace cutrace
