#include "host/import/geometry/tangents.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "host/import/geometry/vertices.h"
#include "host/import/import.h"

namespace cutrace {
namespace {

bool needs_tangents(const Material& material) {
  const bool mapped =
      material.texture(Slot::normal).bitmap >= 0 || material.texture(Slot::clearcoat_normal).bitmap >= 0;
  const bool brushed = material.anisotropy.animated() || material.anisotropy.at(0) > 0;
  return material.type == MaterialType::principled && (mapped || brushed);
}

glm::dvec3 across(const glm::dvec3& normal, const glm::dvec3& vector) {
  return unit_or_zero(vector - normal * glm::dot(normal, vector));
}

/// The direction in which u grows on a triangle, or zero. `w` is -1 if the mapping is mirrored there.
glm::dvec4 face_tangent(const Mesh& mesh, std::span<const glm::vec2> uvs, const glm::uvec3& triangle) {
  const auto edge = [&](int i) {
    return glm::dvec3(mesh.positions[triangle[i]]) - glm::dvec3(mesh.positions[triangle.x]);
  };
  const glm::dvec2 first = uvs[triangle.y] - uvs[triangle.x];
  const glm::dvec2 second = uvs[triangle.z] - uvs[triangle.x];
  const double side = glm::sign(first.x * second.y - first.y * second.x);
  return {side * (edge(1) * second.y - edge(2) * first.y), side};
}

/// The tangent of a vertex is the mean of its faces', weighted by their angles there. Vertices that are equal in all
/// that matters share one, and the faces that are mirrored have another than those that are not.
class TangentMaker {
 public:
  TangentMaker(Mesh& mesh, std::span<const glm::vec2> uvs)
      : mesh_(mesh), uvs_(uvs), shared_(welded_vertices(mesh, uvs)), sums_(2 * uvs.size(), glm::vec3(0)) {}

  void make() {
    sides_.reserve(mesh_.triangles.size());
    for (const glm::uvec3& triangle : mesh_.triangles) add_face(triangle);
    if (std::ranges::all_of(mesh_.triangles, [&](const glm::uvec3& triangle) { return is_even(triangle); })) return;
    std::vector<glm::vec4> tangents(uvs_.size(), glm::vec4(0));
    // A vertex on the seam of a mirrored mapping is copied for its second side.
    std::vector<std::uint32_t> originals;
    std::vector<std::uint32_t> copies(uvs_.size());
    for (std::size_t i = 0; i < sides_.size(); ++i) {
      for (int corner = 0; corner < 3; ++corner) {
        std::uint32_t& vertex = mesh_.triangles[i][corner];
        // A face whose mapping has no area takes the side of its neighbours.
        const int side = sides_[i] != 0 ? sides_[i] : sum(vertex, 1) != glm::vec3(0) ? 1 : -1;
        const glm::vec4 tangent(unit_or_zero(sum(vertex, side)), side);
        if (tangents[vertex].w == -tangent.w) {
          if (copies[vertex] == 0) {
            copies[vertex] = append(tangents, tangent);
            originals.push_back(vertex);
          }
          vertex = copies[vertex];
        }
        tangents[vertex] = tangent;
      }
    }
    copy_vertices(mesh_, originals);
    for (glm::vec4& tangent : tangents) tangent.w = tangent.w < 0 ? -1 : 1;
    mesh_.tangents = std::move(tangents);
  }

 private:
  glm::vec3& sum(std::uint32_t vertex, double side) {
    return sums_[2 * std::size_t{shared_[vertex]} + (side < 0 ? 1 : 0)];
  }

  void add_face(const glm::uvec3& triangle) {
    const glm::dvec4 tangent = face_tangent(mesh_, uvs_, triangle);
    sides_.push_back(static_cast<std::int8_t>(tangent.w));
    for (int i = 0; i < 3; ++i) {
      const glm::dvec3 normal = mesh_.normals[triangle[i]];
      const auto edge = [&](int step) {
        return across(normal,
                      glm::dvec3(mesh_.positions[triangle[(i + step) % 3]]) - glm::dvec3(mesh_.positions[triangle[i]]));
      };
      const double angle = std::acos(std::clamp(glm::dot(edge(1), edge(2)), -1.0, 1.0));
      sum(triangle[i], tangent.w) += angle * across(normal, tangent);
    }
  }

  /// Whether a face's own tangent, which is what a mesh with none gets, is that of all of its corners.
  bool is_even(const glm::uvec3& triangle) {
    constexpr double tolerance = 1e-4;
    const glm::dvec4 tangent = face_tangent(mesh_, uvs_, triangle);
    const glm::vec3 own = unit_or_zero(glm::dvec3(tangent));
    return std::ranges::all_of(std::array{triangle.x, triangle.y, triangle.z}, [&](std::uint32_t vertex) {
      return glm::distance(unit_or_zero(sum(vertex, tangent.w)), own) < tolerance;
    });
  }

  Mesh& mesh_;
  std::span<const glm::vec2> uvs_;
  std::vector<std::uint32_t> shared_;
  std::vector<glm::vec3> sums_;     ///< Two for each vertex, of which the second is that of the mirrored faces.
  std::vector<std::int8_t> sides_;  ///< The `w` of each face's tangent.
};

bool maps_by_second_uvs(const Material& material) {
  return material.texture(Slot::normal).bitmap >= 0 && material.texture(Slot::normal).second_uvs;
}

/// Returns for each vertex the texture coordinates that its normal map reads. `material` replaces the mesh's own.
std::vector<glm::vec2> mapped_uvs(const Mesh& mesh, int material, const std::vector<Material>& materials) {
  std::vector<glm::vec2> uvs = mesh.uvs;
  for (std::size_t i = 0; i < mesh.triangles.size() && !mesh.second_uvs.empty(); ++i) {
    const int shown = material >= 0 ? material : mesh.materials[i];
    if (shown < 0 || !maps_by_second_uvs(materials[shown])) continue;
    for (int corner = 0; corner < 3; ++corner)
      uvs[mesh.triangles[i][corner]] = mesh.second_uvs[mesh.triangles[i][corner]];
  }
  return uvs;
}

}  // namespace

void add_missing_tangents(std::span<const Object> objects, Scene& scene) {
  const auto needs = [&](int material) { return material >= 0 && needs_tangents(scene.materials[material]); };
  if (std::ranges::none_of(scene.materials, needs_tangents)) return;
  // For each mesh, a material that needs its tangents, or else -1 if it is shown with its own.
  std::vector<std::optional<int>> uses(scene.meshes.size());
  for (const Object& object : objects) {
    const auto* instance = std::get_if<MeshInstance>(&object.shape);
    if (instance == nullptr) continue;
    std::optional<int>& use = uses[instance->mesh];
    if (needs(object.material) || (object.material < 0 && !use)) use = object.material;
  }
  tbb::parallel_for(std::size_t{0}, uses.size(), [&](std::size_t i) {
    Mesh& mesh = scene.meshes[i];
    if (!uses[i] || !mesh.tangents.empty() || mesh.normals.empty() || mesh.uvs.empty()) return;
    if (*uses[i] < 0 && std::ranges::none_of(mesh.materials, needs)) return;
    TangentMaker(mesh, mapped_uvs(mesh, *uses[i], scene.materials)).make();
  });
}

}  // namespace cutrace
