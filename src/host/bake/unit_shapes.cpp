#include "host/bake/unit_shapes.h"

#include <array>

namespace cutrace {
namespace {

Mesh mesh_of(std::span<const Face> faces, const char* name) {
  Mesh mesh{.name = name};
  for (const Face& face : faces) {
    const auto first = static_cast<std::uint32_t>(mesh.positions.size());
    for (const glm::dvec2 uv : {glm::dvec2(0, 0), glm::dvec2(1, 0), glm::dvec2(1, 1), glm::dvec2(0, 1)}) {
      mesh.positions.emplace_back(face.corner + face.u * uv.x + face.v * uv.y);
      mesh.uvs.emplace_back(uv);
    }
    mesh.triangles.emplace_back(first, first + 1, first + 2);
    mesh.triangles.emplace_back(first, first + 2, first + 3);
  }
  return mesh;
}

}  // namespace

std::span<const Face> unit_faces(bool cube) {
  static const Face square{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
  static const std::array<Face, 6> sides{{{{1, 0, 1}, {0, 0, -1}, {0, 1, 0}},
                                          {{0, 0, 0}, {0, 0, 1}, {0, 1, 0}},
                                          {{0, 1, 1}, {1, 0, 0}, {0, 0, -1}},
                                          {{0, 0, 0}, {1, 0, 0}, {0, 0, 1}},
                                          {{0, 0, 1}, {1, 0, 0}, {0, 1, 0}},
                                          {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}}}};
  return cube ? std::span<const Face>(sides) : std::span(&square, 1);
}

const Mesh& unit_mesh(bool cube) {
  static const Mesh square = mesh_of(unit_faces(false), "quad");
  static const Mesh box = mesh_of(unit_faces(true), "box");
  return cube ? box : square;
}

}  // namespace cutrace
