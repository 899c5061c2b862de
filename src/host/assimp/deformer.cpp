#include "host/assimp/deformer.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <map>
#include <optional>

#include "host/import/geometry/duplicates.h"
#include "host/import/geometry/vertices.h"

namespace cutrace {
namespace {

/// A tag is a number in two digits of this base, so that floats hold it exactly.
constexpr std::size_t tag_base = 1 << 16;

/// A node's matrix through its parents, or nothing if any of them is animated.
std::optional<glm::dmat4> still_matrix(int node, std::span<const NodeMotion> nodes) {
  glm::dmat4 matrix(1);
  for (; node >= 0; node = nodes[node].parent) {
    if (!nodes[node].transforms.empty()) return std::nullopt;
    matrix = nodes[node].matrix * matrix;
  }
  return matrix;
}

/// Returns for each vertex the first one that has its point and its normal. The surface is smooth across those.
std::vector<std::uint32_t> smooth_groups(const Mesh& mesh, std::span<const std::uint32_t> point_of) {
  std::map<std::pair<std::uint32_t, std::uint64_t>, std::uint32_t> firsts;
  std::vector<std::uint32_t> groups(mesh.normals.size());
  for (std::uint32_t i = 0; i < groups.size(); ++i)
    groups[i] = firsts.try_emplace({point_of[i], point_key(mesh.normals[i])}, i).first->second;
  return groups;
}

}  // namespace

std::vector<glm::dvec3> as_points(std::span<const double> numbers) {
  std::vector<glm::dvec3> points(numbers.size() / 3);
  for (std::size_t i = 0; i < points.size(); ++i) points[i] = {numbers[3 * i], numbers[3 * i + 1], numbers[3 * i + 2]};
  return points;
}

std::vector<double> point_tags(std::size_t count) {
  std::vector<double> tags(3 * count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t high = i / tag_base;
    tags[3 * i] = static_cast<double>(i % tag_base);
    tags[3 * i + 1] = static_cast<double>(high);
  }
  return tags;
}

std::vector<std::uint32_t> replace_tags(const Deformer& deformer, Mesh& mesh, const Import& import) {
  std::vector<std::uint32_t> point_of;
  point_of.reserve(mesh.positions.size());
  for (glm::vec3& position : mesh.positions) {
    const double point = double{position.x} + double{position.y} * tag_base;
    if (!(point >= 0 && point < static_cast<double>(deformer.points.size())))
      import.refuse("a skin or a morph does not fit its mesh");
    position = deformer.points[point_of.emplace_back(point)];
  }
  return point_of;
}

bool skin_matters(const FileSkin& skin, int node, std::span<const NodeMotion> nodes,
                  std::span<const glm::dvec3> points) {
  constexpr double rounding = 1e-4;
  double size = 0;
  for (const glm::dvec3& point : points) size = std::max(size, glm::length(point));
  const std::optional<glm::dmat4> unskinned = still_matrix(node, nodes);
  return std::ranges::any_of(skin.joints, [&](const Joint& joint) {
    const std::optional<glm::dmat4> bone = still_matrix(joint.bone, nodes);
    if (!bone || !unskinned) return true;
    const glm::dmat4 error = glm::inverse(*unskinned) * *bone * joint.inverse_bind - glm::dmat4(1);
    return !(glm::length(error[0]) + glm::length(error[1]) + glm::length(error[2]) + glm::length(error[3]) / size <
             rounding);
  });
}

void add_morph_targets(const Deformer& deformer, std::span<const std::uint32_t> point_of, Mesh& mesh) {
  if (deformer.targets.empty()) return;
  const std::vector<std::uint32_t> groups = smooth_groups(mesh, point_of);
  const auto normals_of = [&](std::vector<glm::vec3> positions) {
    Mesh shape{.positions = std::move(positions), .triangles = mesh.triangles};
    if (!groups.empty()) smooth_normals(shape, groups);
    shape.normals.resize(point_of.size(), glm::vec3(0));
    return std::move(shape.normals);
  };
  const std::vector<glm::vec3> rest_normals = normals_of(mesh.positions);
  std::vector<MorphTarget>& targets = mesh.deformation.targets;
  targets.resize(deformer.targets.size());
  tbb::parallel_for(std::size_t{0}, targets.size(), [&](std::size_t k) {
    std::vector<glm::vec3> offsets(deformer.points.size(), glm::vec3(0));
    for (const MorphOffset& offset : deformer.targets[k].offsets) offsets[offset.vertex] += offset.position;
    std::vector<glm::vec3> moved = mesh.positions;
    for (std::size_t i = 0; i < moved.size(); ++i) moved[i] += offsets[point_of[i]];
    const std::vector<glm::vec3> normals = normals_of(std::move(moved));
    targets[k].weight = deformer.targets[k].weight;
    for (std::uint32_t i = 0; i < point_of.size(); ++i)
      add_morph_offset({i, offsets[point_of[i]], normals[i] - rest_normals[i]}, targets[k]);
  });
}

std::vector<VertexWeight> vertex_weights(const Deformer& deformer, std::span<const std::uint32_t> point_of) {
  std::vector<VertexWeight> by_point = deformer.skin.weights;
  std::ranges::sort(by_point, {}, [](const VertexWeight& entry) { return std::pair(entry.vertex, entry.joint); });
  std::vector<VertexWeight> weights;
  for (std::uint32_t i = 0; i < point_of.size(); ++i) {
    for (const VertexWeight& entry : std::ranges::equal_range(by_point, point_of[i], {}, &VertexWeight::vertex))
      weights.push_back({i, entry.joint, entry.weight});
  }
  return weights;
}

}  // namespace cutrace
