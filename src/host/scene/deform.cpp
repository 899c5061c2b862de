#include "host/scene/deform.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>

#include "host/scene/members.h"
#include "host/scene/pose.h"

namespace cutrace {
namespace {

constexpr std::size_t block_vertices = 512;

/// A deformation at one time.
class MeshPose {
 public:
  MeshPose(const Mesh& mesh, double time) : mesh_(mesh) {
    const Deformation& deformation = mesh.deformation;
    for (const MorphTarget& target : deformation.targets) {
      const auto weight = static_cast<float>(target.weight.at(time));
      if (weight != 0) morphs_.push_back({target.offsets, weight});
    }
    const std::vector<glm::dmat4> bones = hierarchy_matrices(deformation.bones, time);
    joints_.reserve(deformation.joints.size());
    for (const Joint& joint : deformation.joints)
      joints_.emplace_back(joint.bone < 0 ? joint.inverse_bind : bones[joint.bone] * joint.inverse_bind);
  }

  /// Without `Directions`, only the positions are set.
  template <bool Directions>
  void for_blocks(const VertexSink& sink) const {
    const std::size_t count = mesh_.positions.size();
    tbb::parallel_for(std::size_t{0}, count, block_vertices, [&](std::size_t first) {
      std::array<PosedVertex, block_vertices> storage;
      const std::span block(storage.data(), std::min(block_vertices, count - first));
      for (std::size_t i = 0; i < block.size(); ++i) {
        block[i].position = mesh_.positions[first + i];
        if (Directions && !mesh_.normals.empty()) block[i].normal = mesh_.normals[first + i];
        if (Directions && !mesh_.tangents.empty()) block[i].tangent = mesh_.tangents[first + i];
      }
      morph(first, block);
      if (!joints_.empty()) skin<Directions>(first, block);
      sink(first, block);
    });
  }

 private:
  struct Morph {
    std::span<const MorphOffset> offsets;
    float weight;
  };

  void morph(std::size_t first, std::span<PosedVertex> block) const {
    for (const auto& [offsets, weight] : morphs_) {
      auto offset = std::ranges::lower_bound(offsets, first, {}, &MorphOffset::vertex);
      for (; offset != offsets.end() && offset->vertex < first + block.size(); ++offset) {
        PosedVertex& vertex = block[offset->vertex - first];
        vertex.position += weight * offset->position;
        if (vertex.normal != glm::vec3(0)) vertex.normal += weight * offset->normal;
        if (vertex.tangent.w != 0) vertex.tangent += glm::vec4(weight * offset->tangent, 0);
      }
    }
  }

  template <bool Directions>
  void skin(std::size_t first, std::span<PosedVertex> block) const {
    const std::span<const Influence> influences = mesh_.deformation.influences;
    const std::size_t each = influences.size() / mesh_.positions.size();
    for (std::size_t i = 0; i < block.size(); ++i) {
      glm::mat4 blend(0);
      for (const auto& [joint, weight] : influences.subspan((first + i) * each, each)) blend += joints_[joint] * weight;
      block[i].position = blend * glm::vec4(block[i].position, 1);
      if (Directions) turn_directions(glm::mat3(blend), block[i]);
    }
  }

  static void turn_directions(const glm::mat3& linear, PosedVertex& vertex) {
    const glm::mat3 for_normals = cofactors(linear);
    vertex.mirrored = glm::dot(for_normals[0], linear[0]) < 0;
    const float side = vertex.mirrored ? -1 : 1;
    vertex.normal = for_normals * vertex.normal * side;
    vertex.tangent = {linear * glm::vec3(vertex.tangent), vertex.tangent.w * side};
  }

  const Mesh& mesh_;
  std::vector<Morph> morphs_;
  std::vector<glm::mat4> joints_;
};

}  // namespace

void deform_mesh(const Mesh& mesh, double time, const VertexSink& sink) { MeshPose(mesh, time).for_blocks<true>(sink); }

std::span<const glm::vec3> positions_at(const Mesh& mesh, double time, std::vector<glm::vec3>& storage) {
  if (mesh.deformation.empty()) return mesh.positions;
  storage.resize(mesh.positions.size());
  MeshPose(mesh, time).for_blocks<false>([&](std::size_t first, std::span<const PosedVertex> block) {
    std::ranges::transform(block, &storage[first], &PosedVertex::position);
  });
  return storage;
}

bool has_keys(const Deformation& deformation) {
  return std::ranges::any_of(deformation.targets, &Number::animated, &MorphTarget::weight) ||
         std::ranges::any_of(deformation.bones, is_animated<Bone>);
}

void freeze_mesh(Mesh& mesh, double time) {
  if (mesh.deformation.empty()) return;
  deform_mesh(mesh, time, [&](std::size_t i, std::span<const PosedVertex> block) {
    for (const PosedVertex& vertex : block) {
      mesh.positions[i] = vertex.position;
      if (!mesh.normals.empty()) mesh.normals[i] = unit_or_zero(vertex.normal);
      if (!mesh.tangents.empty()) mesh.tangents[i] = {unit_or_zero(glm::dvec3(vertex.tangent)), vertex.tangent.w};
      ++i;
    }
  });
  mesh.deformation = {};
}

}  // namespace cutrace
