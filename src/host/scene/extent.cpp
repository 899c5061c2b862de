#include "host/scene/extent.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "host/scene/pose.h"
#include "host/system/fail.h"
#include "host/system/overloaded.h"

namespace cutrace {
namespace {

/// It leaves room to add and subtract coordinates in floats.
constexpr double farthest = 1e30;

double magnitude(double value) { return std::abs(value); }
double magnitude(const glm::dvec3& value) {
  return std::max({std::abs(value.x), std::abs(value.y), std::abs(value.z)});
}
double magnitude(const glm::dquat& value) { return std::max(glm::dot(value, value), 1.0); }

/// The greatest magnitude at any time. Between two keys a value is no greater than at one of them.
template <class T>
double peak(const Keyed<T>& value) {
  double most = magnitude(value.at(0));
  for (const Key<T>& key : value.keys()) most = std::max(most, magnitude(key.value));
  return most;
}

/// How much an object's world matrix may stretch, and how far it may move the origin.
struct TransformBound {
  double scale = 1;
  double shift = 0;

  [[nodiscard]] TransformBound after(const Transform& inner) const {
    return {scale * peak(inner.scale) * peak(inner.orientation), shift + scale * peak(inner.translate)};
  }

  /// A NaN fails too.
  [[nodiscard]] bool holds(double extent) const {
    return extent < farthest && shift + scale * std::max(extent, 1.0) < farthest;
  }
};

/// How far a deformation may take vertices that lie within `extent` at rest.
double deformed_extent(const Deformation& deformation, double extent) {
  for (const MorphTarget& target : deformation.targets) {
    glm::vec3 most(0);
    for (const MorphOffset& offset : target.offsets) most = glm::max(most, glm::abs(offset.position));
    extent += peak(target.weight) * magnitude(glm::dvec3(most));
  }
  std::vector<TransformBound> bones;
  bones.reserve(deformation.bones.size());
  const auto bound_of = [&](int bone) { return bone < 0 ? TransformBound{} : bones[bone]; };
  for (const Bone& bone : deformation.bones) bones.push_back(bound_of(bone.parent).after(bone.transform));
  double skinned = extent;
  for (const auto& [bone, inverse_bind] : deformation.joints) {
    double bound = 0;
    for (int i = 0; i < 4; ++i) bound += magnitude(glm::dvec3(inverse_bind[i])) * (i < 3 ? std::max(extent, 1.0) : 1);
    const double reach = bound_of(bone).shift + bound_of(bone).scale * bound;
    skinned = std::max(skinned, reach < farthest ? reach : farthest);
  }
  return skinned;
}

/// A vertex of no triangle does not count, but telling which those are is slow and seldom needed.
double mesh_extent(const Mesh& mesh) {
  glm::vec3 most(0);
  for (const glm::vec3& position : mesh.positions) most = glm::max(most, glm::abs(position));
  if (magnitude(glm::dvec3(most)) > std::sqrt(farthest)) {
    most = glm::vec3(0);
    for (const glm::uvec3& triangle : mesh.triangles) {
      for (int i = 0; i < 3; ++i) most = glm::max(most, glm::abs(mesh.positions[triangle[i]]));
    }
  }
  return magnitude(mesh.origin) + deformed_extent(mesh.deformation, magnitude(glm::dvec3(most)));
}

double shape_extent(const Shape& shape, const std::vector<double>& mesh_extents) {
  if (const PointLight* bulb = bulb_of(shape)) return peak(bulb->position) + peak(bulb->radius);
  return std::visit(Overloaded{[](const Sphere& sphere) { return peak(sphere.center) + peak(sphere.radius); },
                               [](const Quad& quad) { return peak(quad.corner) + peak(quad.u) + peak(quad.v); },
                               [](const Box& box) { return std::max(peak(box.min), peak(box.max)); },
                               [&](const MeshInstance& instance) { return mesh_extents[instance.mesh]; },
                               [](const auto&) { return 0.0; }},
                    shape);
}

[[noreturn]] void refuse_extent(const std::string& subject) {
  fail("{} is too large or too far away: with its transforms, its coordinates may pass {:g}", subject, farthest);
}

}  // namespace

void check_extent(const Scene& scene) {
  std::vector<double> mesh_extents(scene.meshes.size());
  std::ranges::transform(scene.meshes, mesh_extents.begin(), mesh_extent);
  std::vector<TransformBound> bounds;
  bounds.reserve(scene.objects.size());
  const auto bound_of = [&](int object) { return object < 0 ? TransformBound{} : bounds[object]; };
  for (const Object& object : scene.objects) {
    bounds.push_back(bound_of(object.parent).after(object.transform));
    if (std::holds_alternative<Group>(object.shape) || bounds.back().holds(shape_extent(object.shape, mesh_extents)))
      continue;
    const auto* instance = std::get_if<MeshInstance>(&object.shape);
    refuse_extent(
        fmt::format("object {}{}", object.id != 0 ? object.id : bounds.size(), instance != nullptr ? ", a mesh," : ""));
  }
  const Camera& camera = scene.camera;
  if (!bound_of(camera.parent).holds(std::max(peak(camera.position), peak(camera.look_at))))
    refuse_extent("the camera");
}

}  // namespace cutrace
