#include "reference/deformation.h"

#include "reference/space.h"

namespace cutrace::reference {
namespace {

dmat4 bone_to_mesh(const Deformation& deformation, int bone, double time) {
  if (bone < 0) return dmat4(1);
  const Bone& own = deformation.bones[bone];
  return bone_to_mesh(deformation, own.parent, time) * matrix_of(own.transform, time);
}

void add_morphs(const Deformation& deformation, double time, Mesh& mesh) {
  for (const MorphTarget& target : deformation.targets) {
    const auto weight = static_cast<float>(target.weight.at(time));
    for (const MorphOffset& offset : target.offsets) {
      mesh.positions[offset.vertex] += weight * offset.position;
      if (!mesh.normals.empty()) mesh.normals[offset.vertex] += weight * offset.normal;
      if (!mesh.tangents.empty()) mesh.tangents[offset.vertex] += weight * glm::vec4(offset.tangent, 0);
    }
  }
}

}  // namespace

Mesh deformed(const Mesh& rest, double time) {
  const Deformation& deformation = rest.deformation;
  Mesh mesh = rest;
  add_morphs(deformation, time, mesh);
  std::vector<dmat4> joints;
  joints.reserve(deformation.joints.size());
  for (const Joint& joint : deformation.joints)
    joints.push_back(bone_to_mesh(deformation, joint.bone, time) * joint.inverse_bind);
  const std::size_t each = deformation.influences.size() / mesh.positions.size();
  for (std::size_t i = 0; i < mesh.positions.size(); ++i) {
    dmat4 matrix(each == 0 ? 1 : 0);
    for (const Influence& influence : std::span(deformation.influences).subspan(i * each, each))
      matrix += double{influence.weight} * joints[influence.joint];
    mesh.positions[i] = move_point(matrix, mesh.positions[i]);
    if (!mesh.normals.empty() && rest.normals[i] != glm::vec3(0))
      mesh.normals[i] = normalize(transpose(inverse(dmat3(matrix))) * dvec3(mesh.normals[i]));
    if (!mesh.tangents.empty()) {
      mesh.tangents[i] = {normalize(move_vector(matrix, dvec3(mesh.tangents[i]))),
                          mesh.tangents[i].w * glm::sign(determinant(matrix))};
    }
  }
  return mesh;
}

}  // namespace cutrace::reference
