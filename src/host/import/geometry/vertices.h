#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "cutrace/mesh.h"
#include "host/scene/pose.h"

namespace cutrace {

/// The values at the given indices, with zero for a negative one. An empty list of values stays empty.
template <class T, class Item, class IndexOf = std::identity>
std::vector<T> gather(const std::vector<T>& values, const std::vector<Item>& items, IndexOf index_of = {}) {
  std::vector<T> picked(values.empty() ? 0 : items.size(), T(0));
  for (std::size_t i = 0; i < picked.size(); ++i) {
    if (const std::int64_t index = std::invoke(index_of, items[i]); index >= 0) picked[i] = values[index];
  }
  return picked;
}

/// Stores the points as floats, about an origin of their own if they lie far from the file's.
void set_positions(Mesh& mesh, std::span<const glm::dvec3> points);

/// Adds a part's vertices and triangles to a mesh. Both have a material for each triangle.
void join_meshes(Mesh& whole, Mesh part);

/// Twice the triangle's area, along its normal. Doubles hold the square of any float.
inline glm::dvec3 area_vector(const Mesh& mesh, const glm::uvec3& triangle) {
  const glm::dvec3 corner = mesh.positions[triangle.x];
  return glm::cross(glm::dvec3(mesh.positions[triangle.y]) - corner, glm::dvec3(mesh.positions[triangle.z]) - corner);
}

inline constexpr std::uint32_t stays_flat = ~0U;

/// Gives each vertex that has no normal the mean of the faces around it, weighted by their angles there.
/// `shared` holds for each vertex the one that gathers for it, or `stays_flat`.
void smooth_normals(Mesh& mesh, std::span<const std::uint32_t> shared);

/// Returns for each vertex the first one at its position. With `uvs`, that one also has its uv and its normal.
std::vector<std::uint32_t> welded_vertices(const Mesh& mesh, std::span<const glm::vec2> uvs = {});

/// Appends a copy of each of these vertices, with its skin and morphs, to a mesh that has no tangents.
void copy_vertices(Mesh& mesh, const std::vector<std::uint32_t>& originals);

}  // namespace cutrace
