#include "host/import/geometry/repair.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "host/import/geometry/skins.h"
#include "host/import/geometry/vertices.h"

namespace cutrace {
namespace {

struct MeshFaults {
  std::size_t empty_faces = 0;
  std::size_t inverted_normals = 0;
  std::size_t values_not_finite = 0;
};

template <class Vector>
bool is_finite(const Vector& vector) {
  return !glm::any(glm::isnan(vector * 0.0F));
}

template <class Vector>
std::size_t replace_not_finite(std::vector<Vector>& values, float substitute) {
  std::size_t count = 0;
  for (Vector& value : values) {
    if (is_finite(value)) continue;
    value = Vector(substitute);
    ++count;
  }
  return count;
}

std::size_t drop_empty_faces(Mesh& mesh) {
  const std::vector<std::uint64_t> keys = deformation_keys(mesh);
  std::vector<std::uint8_t> dropped(mesh.triangles.size());
  tbb::parallel_for(std::size_t{0}, dropped.size(), [&](std::size_t i) {
    const glm::uvec3 corners = mesh.triangles[i];
    const glm::dvec3 area = area_vector(mesh, corners);
    const double squared = glm::dot(area, area);
    // A face whose corners move apart may gain an area.
    const bool rigid = keys.empty() || (keys[corners.x] == keys[corners.y] && keys[corners.x] == keys[corners.z]);
    dropped[i] = static_cast<std::uint8_t>((squared == 0 && rigid) || !std::isfinite(squared));
  });
  return drop_triangles(mesh, dropped);
}

/// Turns each normal that points behind all of the faces that use it.
std::size_t turn_inverted_normals(Mesh& mesh) {
  if (mesh.normals.empty()) return 0;
  constexpr std::uint8_t before = 1;
  constexpr std::uint8_t behind = 2;
  std::vector<std::uint8_t> sides(mesh.normals.size());
  for (const glm::uvec3& triangle : mesh.triangles) {
    const glm::dvec3 area = area_vector(mesh, triangle);
    const auto is_behind = [&](std::uint32_t i) { return glm::dot(glm::dvec3(mesh.normals[i]), area) < 0; };
    // One such corner alone is the sharp fold of a smooth surface.
    const std::uint8_t side = is_behind(triangle.x) && is_behind(triangle.y) && is_behind(triangle.z) ? behind : before;
    for (int i = 0; i < 3; ++i) sides[triangle[i]] |= side;
  }
  for (std::size_t i = 0; i < sides.size(); ++i) {
    if (sides[i] != behind) continue;
    mesh.normals[i] = -mesh.normals[i];
    if (!mesh.tangents.empty()) mesh.tangents[i].w = -mesh.tangents[i].w;
  }
  return std::ranges::count(sides, behind);
}

MeshFaults repair_values(Mesh& mesh) {
  MeshFaults faults{.empty_faces = drop_empty_faces(mesh)};
  faults.values_not_finite = replace_not_finite(mesh.positions, 0) + replace_not_finite(mesh.uvs, 0) +
                             replace_not_finite(mesh.second_uvs, 0) + replace_not_finite(mesh.tangents, 0) +
                             replace_not_finite(mesh.colors, 1);
  for (glm::vec4& color : mesh.colors) color = glm::clamp(color, 0.0F, 1.0F);
  for (glm::vec3& normal : mesh.normals) normal = unit_or_zero(normal);
  for (glm::vec4& tangent : mesh.tangents) tangent = {unit_or_zero(glm::dvec3(tangent)), tangent.w < 0 ? -1 : 1};
  faults.inverted_normals = turn_inverted_normals(mesh);
  return faults;
}

bool lacks_normal(const glm::vec3& normal) { return normal == glm::vec3(0); }

}  // namespace

void repair_meshes(Import& import) {
  std::vector<Mesh>& meshes = import.scene.meshes;
  std::vector<MeshFaults> faults(meshes.size());
  tbb::parallel_for(std::size_t{0}, meshes.size(), [&](std::size_t i) { faults[i] = repair_values(meshes[i]); });
  const auto note = [&](std::size_t MeshFaults::* kind, std::string_view what) {
    std::size_t count = 0;
    for (const MeshFaults& found : faults) count += found.*kind;
    if (count > 0) import.note_repair("{}: {}", what, count);
  };
  note(&MeshFaults::empty_faces, "dropped triangles with no area");
  note(&MeshFaults::values_not_finite, "replaced vertex values that are not finite");
  note(&MeshFaults::inverted_normals, "turned inverted normals");

  separate_coincident_faces(import);

  tbb::parallel_for(std::size_t{0}, meshes.size(), [&](std::size_t i) {
    Mesh& mesh = meshes[i];
    if (std::ranges::all_of(mesh.normals, lacks_normal)) mesh.normals = std::vector<glm::vec3>();
    if (import.options.smooth && (mesh.normals.empty() || std::ranges::any_of(mesh.normals, lacks_normal))) {
      smooth_normals(mesh, welded_vertices(mesh));
    }
  });
}

}  // namespace cutrace
