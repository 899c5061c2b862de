#include "host/import/geometry/skins.h"

#include <algorithm>
#include <glm/gtc/matrix_transform.hpp>
#include <map>

#include "host/import/geometry/duplicates.h"
#include "host/scene/deform.h"
#include "host/system/limits.h"

namespace cutrace {
namespace {

/// Keeps the strongest weights of each vertex, scaled to a sum of 1. The joints keep the file's numbers.
std::vector<Influence> make_influences(FileSkin& skin, std::size_t vertices) {
  std::erase_if(skin.weights, [](const VertexWeight& entry) { return !(entry.weight > 0 && entry.weight < 1e30); });
  std::vector<std::size_t> counts(vertices);
  std::size_t each = 1;
  for (const VertexWeight& entry : skin.weights) each = std::max(each, ++counts[entry.vertex]);
  each = std::min(each, limits::vertex_joints);

  std::vector<Influence> influences(vertices * each);
  for (const auto& [vertex, joint, weight] : skin.weights) {
    Influence& weakest = *std::ranges::min_element(std::span(&influences[vertex * each], each), {}, &Influence::weight);
    if (weight > weakest.weight) weakest = {joint, static_cast<float>(weight)};
  }
  for (std::size_t vertex = 0; vertex < vertices; ++vertex) {
    const std::span own(&influences[vertex * each], each);
    if (own[0].weight == 0) own[0] = {skin.default_joint, 1};
    float sum = 0;
    for (const Influence& influence : own) sum += influence.weight;
    for (Influence& influence : own)
      influence = {influence.weight > 0 ? influence.joint : own[0].joint, influence.weight / sum};
  }
  return influences;
}

/// Returns the joints that the influences name, and renumbers those to match.
std::vector<Joint> used_joints(std::span<const Joint> joints, std::span<Influence> influences) {
  std::vector<Joint> used;
  std::vector<int> numbers(joints.size(), -1);
  for (Influence& influence : influences) {
    int& number = numbers[influence.joint];
    if (number < 0) number = append(used, joints[influence.joint]);
    influence.joint = number;
  }
  return used;
}

/// A parent comes before its children, so the later of two objects is never the ancestor.
int common_ancestor(int a, int b, std::span<const Object> objects) {
  while (a != b) {
    int& later = a > b ? a : b;
    later = objects[later].parent;
  }
  return a;
}

/// Copies the objects from below `root` down to the joints as bones, and makes the joints name those.
void copy_bones(std::span<const Object> objects, int root, Deformation& deformation) {
  std::map<int, int> bone_of{{root, -1}};
  for (const Joint& joint : deformation.joints) {
    int object = joint.bone;
    while (bone_of.try_emplace(object, -1).second) object = objects[object].parent;
  }
  for (auto& [object, bone] : bone_of) {
    if (object != root) bone = append(deformation.bones, {objects[object].transform, bone_of[objects[object].parent]});
  }
  for (Joint& joint : deformation.joints) joint.bone = bone_of[joint.bone];
}

}  // namespace

int bind_skin(FileSkin skin, Mesh& mesh, const Import& import) {
  if (mesh.positions.empty()) return -1;
  Deformation& deformation = mesh.deformation;
  deformation.influences = make_influences(skin, mesh.positions.size());
  deformation.joints = used_joints(skin.joints, deformation.influences);
  int root = deformation.joints[0].bone;
  for (Joint& joint : deformation.joints) {
    root = common_ancestor(root, joint.bone, import.model.objects);
    joint.inverse_bind = glm::translate(joint.inverse_bind, mesh.origin);
    for (int i = 0; i < 4; ++i) {
      if (!(glm::length(joint.inverse_bind[i]) < 1e30))
        import.refuse("a joint's bind matrix is not finite, or is beyond 1e30");
    }
  }
  mesh.origin = glm::dvec3(0);
  copy_bones(import.model.objects, root, deformation);
  return root;
}

void check_morph_offsets(std::size_t count, const Import& import) {
  if (count > limits::morph_offsets)
    import.refuse("its vertices times its moving morph targets pass the limit of {}", limits::morph_offsets);
}

void add_morph_offset(const MorphOffset& offset, MorphTarget& target) {
  const glm::vec3 sizes = glm::abs(offset.position) + glm::abs(offset.normal) + glm::abs(offset.tangent);
  const float size = sizes.x + sizes.y + sizes.z;
  if (size > 0 && std::isfinite(size)) target.offsets.push_back(offset);
}

std::vector<std::uint64_t> deformation_keys(const Mesh& mesh) {
  const Deformation& deformation = mesh.deformation;
  std::vector<std::uint64_t> keys(deformation.empty() ? 0 : mesh.positions.size());
  for (std::size_t i = 0; i < deformation.influences.size(); ++i) {
    const auto& [joint, weight] = deformation.influences[i];
    // Rounding the weight hides the order in which it was summed.
    const auto level = static_cast<std::uint64_t>(weight * 1000 + 0.25F);
    if (level > 0) keys[i / (deformation.influences.size() / keys.size())] += mix_bits(level << 32 | joint);
  }
  for (std::size_t i = 0; i < deformation.targets.size(); ++i) {
    for (const MorphOffset& offset : deformation.targets[i].offsets) {
      if (offset.position != glm::vec3(0)) keys[offset.vertex] += mix_bits(point_key(offset.position) + i);
    }
  }
  return keys;
}

void finish_deformation(Mesh& mesh) {
  if (!mesh.deformation.joints.empty()) {
    std::vector<std::uint8_t> mirrored(mesh.positions.size());
    deform_mesh(mesh, 0, [&](std::size_t first, std::span<const PosedVertex> block) {
      std::ranges::transform(block, &mirrored[first], &PosedVertex::mirrored);
    });
    for (glm::uvec3& triangle : mesh.triangles) {
      if (mirrored[triangle.x] != 0) std::swap(triangle.y, triangle.z);
    }
  }
  if (!has_keys(mesh.deformation)) freeze_mesh(mesh, 0);
}

}  // namespace cutrace
