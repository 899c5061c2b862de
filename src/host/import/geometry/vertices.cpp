#include "host/import/geometry/vertices.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "host/import/geometry/duplicates.h"

namespace cutrace {

void set_positions(Mesh& mesh, std::span<const glm::dvec3> points) {
  Bounds bounds;
  for (const glm::dvec3& point : points) {
    if (std::isfinite(point.x + point.y + point.z)) bounds.add(point);
  }
  // Nearer than this little is gained, and meshes that meet keep the same floats along their seam.
  constexpr double far_in_sizes = 64;
  const double distance = bounds.empty() ? 0 : glm::length(bounds.center());
  const bool far = std::isfinite(distance) && distance > far_in_sizes * glm::distance(bounds.min, bounds.max);
  mesh.origin = far ? bounds.center() : glm::dvec3(0);
  mesh.positions.resize(points.size());
  std::ranges::transform(points, mesh.positions.begin(), [&](const glm::dvec3& point) { return point - mesh.origin; });
}

void join_meshes(Mesh& whole, Mesh part) {
  if (part.triangles.empty()) return;
  if (whole.triangles.empty()) {
    part.name = std::move(whole.name);
    whole = std::move(part);
    return;
  }
  const std::size_t first = whole.positions.size();
  const auto join = [&]<class T>(std::vector<T> Mesh::* attribute, float missing) {
    std::vector<T>& values = whole.*attribute;
    if (values.empty() && (part.*attribute).empty()) return;
    values.resize(first, T(missing));
    values.insert(values.end(), (part.*attribute).begin(), (part.*attribute).end());
    values.resize(first + part.positions.size(), T(missing));
  };
  for (glm::vec3& position : part.positions) position = glm::dvec3(position) + (part.origin - whole.origin);
  // Tangents that only some parts have are all made again from the uvs.
  if (whole.tangents.empty() || part.tangents.empty()) whole.tangents = part.tangents = {};
  join(&Mesh::positions, 0);
  join(&Mesh::normals, 0);
  join(&Mesh::uvs, 0);
  join(&Mesh::second_uvs, 0);
  join(&Mesh::tangents, 0);
  join(&Mesh::colors, 1);
  for (const glm::uvec3& triangle : part.triangles)
    whole.triangles.push_back(triangle + static_cast<std::uint32_t>(first));
  whole.materials.insert(whole.materials.end(), part.materials.begin(), part.materials.end());
}

void smooth_normals(Mesh& mesh, std::span<const std::uint32_t> shared) {
  std::vector<glm::vec3> sums(mesh.positions.size(), glm::vec3(0));
  for (const glm::uvec3& triangle : mesh.triangles) {
    const glm::dvec3 area = area_vector(mesh, triangle);
    const double size = glm::length(area);
    if (!(size > 0) || !std::isfinite(size)) continue;
    for (int i = 0; i < 3; ++i) {
      if (shared[triangle[i]] == stays_flat) continue;
      const glm::dvec3 corner = mesh.positions[triangle[i]];
      const double along = glm::dot(glm::dvec3(mesh.positions[triangle[(i + 1) % 3]]) - corner,
                                    glm::dvec3(mesh.positions[triangle[(i + 2) % 3]]) - corner);
      sums[shared[triangle[i]]] += area * (std::atan2(1.0F, static_cast<float>(along / size)) / size);
    }
  }
  mesh.normals.resize(mesh.positions.size(), glm::vec3(0));
  constexpr float cancelled = 1e-4F;  // What rounding leaves of faces that lie back to back.
  for (std::size_t i = 0; i < shared.size(); ++i) {
    if (shared[i] == stays_flat || mesh.normals[i] != glm::vec3(0)) continue;
    if (glm::length(sums[shared[i]]) > cancelled) mesh.normals[i] = glm::normalize(sums[shared[i]]);
  }
}

std::vector<std::uint32_t> welded_vertices(const Mesh& mesh, std::span<const glm::vec2> uvs) {
  constexpr std::uint32_t vacant = ~0U;
  std::vector<std::uint32_t> table(std::bit_ceil(2 * mesh.positions.size()), vacant);
  std::vector<std::uint32_t> first(mesh.positions.size());
  for (std::uint32_t i = 0; i < first.size(); ++i) {
    const glm::vec3& point = mesh.positions[i];
    first[i] = i;
    if (glm::any(glm::isnan(point))) continue;
    const auto differs = [&](std::uint32_t other) {
      return mesh.positions[other] != point ||
             (!uvs.empty() && (uvs[other] != uvs[i] || mesh.normals[other] != mesh.normals[i]));
    };
    const std::uint64_t rest = uvs.empty() ? 0 : mix_bits(point_key({uvs[i], 0}) + 3 * point_key(mesh.normals[i]));
    std::size_t slot = (point_key(point) + rest) & (table.size() - 1);
    while (table[slot] != vacant && differs(table[slot])) slot = (slot + 1) & (table.size() - 1);
    if (table[slot] == vacant) table[slot] = i;
    first[i] = table[slot];
  }
  return first;
}

void copy_vertices(Mesh& mesh, const std::vector<std::uint32_t>& originals) {
  const auto copy = [&](auto&... attributes) {
    (std::ranges::copy(gather(attributes, originals), std::back_inserter(attributes)), ...);
  };
  std::vector<Influence>& influences = mesh.deformation.influences;
  const std::size_t first = mesh.positions.size();
  const std::size_t each = influences.size() / first;
  for (std::size_t i = 0; i < originals.size(); ++i) {
    for (std::size_t k = 0; k < each; ++k) influences.push_back(influences[originals[i] * each + k]);
    for (MorphTarget& target : mesh.deformation.targets) {
      const auto found = std::ranges::lower_bound(target.offsets, originals[i], {}, &MorphOffset::vertex);
      if (found == target.offsets.end() || found->vertex != originals[i]) continue;
      target.offsets.emplace_back(*found).vertex = first + i;
    }
  }
  copy(mesh.positions, mesh.normals, mesh.uvs, mesh.second_uvs, mesh.colors);
}

}  // namespace cutrace
