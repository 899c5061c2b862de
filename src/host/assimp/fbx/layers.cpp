#include "host/assimp/fbx/layers.h"

#include <algorithm>
#include <cmath>
#include <glm/gtc/quaternion.hpp>

#include "host/assimp/fbx/curves.h"
#include "host/assimp/fbx/nodes.h"

namespace cutrace {
namespace {

/// A part of a scale. A mirror stays one for as long as any part is left.
glm::dvec3 partial_scale(const glm::dvec3& scale, double part) {
  return part > 0 ? glm::sign(scale) * glm::pow(glm::abs(scale), glm::dvec3(part)) : glm::dvec3(1);
}

}  // namespace

glm::dvec3 FbxLayer::neutral(std::string_view property, const glm::dvec3& below) const {
  return adds ? glm::dvec3(multiplies_scales && property == "Lcl Scaling" ? 1 : 0) : below;
}

glm::dvec3 FbxLayer::blend(const FbxObject& object, std::string_view property, const glm::dvec3& below,
                           const glm::dvec3& own, double time) const {
  const double share = std::clamp(weight.at(time) / 100, 0.0, 1.0);
  if (!adds && share == 1) return own;
  if (whole_rotations && property == "Lcl Rotation") {
    const glm::dquat from = glm::quat_cast(fbx_rotation(object, below));
    const glm::dquat turn = glm::quat_cast(fbx_rotation(object, own));
    return fbx_angles(object, glm::mat4_cast(glm::slerp(from, adds ? from * turn : turn, share)));
  }
  if (multiplies_scales && property == "Lcl Scaling")
    return partial_scale(below, adds ? 1 : 1 - share) * partial_scale(own, share);
  return glm::mix(below, adds ? below + own : own, share);
}

FbxLayer read_fbx_layer(const FbxObject& source, const FbxDocument& document, double start, const Import& import) {
  const FbxProperties& values = source.properties;
  FbxLayer layer{.adds = values.number("BlendMode", 0) == 0,
                 .whole_rotations = values.number("RotationAccumulationMode", 0) == 0,
                 .multiplies_scales = values.number("ScaleAccumulationMode", 0) == 0};
  layer.weight.keys[0].value = values.number("Weight", 100);
  repair_curve(layer.weight, import);
  for (const auto& [group, property] : source.sources) {
    if (property != "Weight") continue;
    Curve weight = std::move(read_fbx_curves(*group, document, start, import)[0]);
    if (!weight.keys.empty()) layer.weight = std::move(weight);
  }
  return layer;
}

}  // namespace cutrace
