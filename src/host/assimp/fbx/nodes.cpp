#include "host/assimp/fbx/nodes.h"

#include <algorithm>
#include <array>
#include <glm/gtc/matrix_transform.hpp>

#include "host/system/limits.h"

namespace cutrace {
namespace {

/// How a node takes its parent's scale. The numbers are FBX's.
enum class Inherit : std::uint8_t {
  by_axis,  ///< It scales the node's own axes, and so never shears.
  whole,    ///< The two matrices are multiplied.
  none      ///< It moves the node but does not scale it, which Maya calls segment scale compensation.
};

glm::dmat4 translation(const glm::dvec3& offset) { return glm::translate(glm::dmat4(1), offset); }

glm::dmat4 scaling(const glm::dvec3& factors) { return glm::scale(glm::dmat4(1), factors); }

/// Whether a node's order of rotation, and its rotations before and after its own, apply.
bool is_oriented(const FbxObject& model) {
  return model.properties.number("RotationActive", 1) != 0 &&
         model.properties.number("RotationSpaceForLimitOnly", 0) == 0;
}

/// The axes of a node's three turns, in the order in which they apply.
std::string_view rotation_order(const FbxObject& model) {
  constexpr std::array orders{"xyz", "xzy", "yzx", "yxz", "zxy", "zyx"};
  const double order = is_oriented(model) ? model.properties.number("RotationOrder", 0) : 0;
  return orders[order > 0 && order < 6 ? static_cast<int>(order) : 0];
}

glm::dmat4 rotation(const glm::dvec3& degrees, std::string_view order = "xyz") {
  glm::dmat4 matrix(1);
  for (const char letter : order) {
    const int axis = letter - 'x';
    if (degrees[axis] != 0)
      matrix = glm::rotate(glm::dmat4(1), glm::radians(degrees[axis]), glm::dmat3(1)[axis]) * matrix;
  }
  return matrix;
}

/// A node's own transform, with its pivots and offsets folded in.
FbxTransform local_transform(const FbxObject& model, const FbxAnimatedValue& animated) {
  const FbxProperties& properties = model.properties;
  const auto value = [&](std::string_view name, double fallback = 0) {
    const glm::dvec3 stored = properties.vector(name, glm::dvec3(fallback));
    return animated ? animated(model, name, stored) : stored;
  };
  glm::dmat4 rotate = fbx_rotation(model, value("Lcl Rotation"));
  if (is_oriented(model))
    rotate = rotation(value("PreRotation")) * rotate * glm::transpose(rotation(value("PostRotation")));
  const glm::dvec3 scale = value("Lcl Scaling", 1);
  const glm::dvec3 scaled_origin = value("ScalingOffset") + (1.0 - scale) * value("ScalingPivot");
  const glm::dvec3 pivot = value("RotationPivot");
  return {.scale = scale,
          .rotate = rotate,
          .translate = value("Lcl Translation") + value("RotationOffset") + pivot +
                       glm::dmat3(rotate) * (scaled_origin - pivot)};
}

/// Whether a node is switched off, by itself or by its display layer.
bool is_switched_off(const FbxObject& model) {
  const auto hides = [](const FbxConnection& layer) {
    return layer.object->type == "DisplayLayer" && layer.object->properties.number("Show", 1) == 0;
  };
  return model.properties.number("Show", 1) == 0 || std::ranges::any_of(model.destinations, hides);
}

/// A node has one parent. It is the first that it is connected to, or else the root.
int parent_of(const FbxObject& model) {
  for (const auto& [object, property] : model.destinations) {
    if (property.empty() && (object->kind == "Model" || object->index == 0)) return object->index;
  }
  return 0;
}

class NodeLister {
 public:
  NodeLister(const FbxDocument& document, const Import& import)
      : document_(document), import_(import), listed_(document.objects.size()) {}

  std::vector<FbxNode> list() {
    add(document_.objects[0], -1, 0);
    for (const FbxObject& object : document_.objects) {
      if (object.kind == "Model" && parent_of(object) == 0 && !listed_[object.index]) add(object, 0, 1);
    }
    return std::move(nodes_);
  }

 private:
  /// Of the levels of detail in a group, the first is the finest, and the others are `spare`.
  void add(const FbxObject& model, int parent, std::size_t depth, bool spare = false) {
    if (depth > limits::nesting) import_.refuse("nodes nest deeper than the limit of {}", limits::nesting);
    listed_[model.index] = true;
    // Blender hides an object without its children, but writes that they inherit.
    const bool inherits =
        parent >= 0 && !document_.from_blender && model.properties.number("Visibility Inheritance", 1) != 0;
    const int node = append(nodes_, {&model, parent, spare || is_switched_off(model), inherits});
    for (const FbxObject* child : model.sources_of_kind("Model")) {
      if (listed_[child->index] || parent_of(*child) != model.index) continue;
      add(*child, node, depth + 1, spare || (model.type == "LodGroup" && std::ssize(nodes_) > node + 1));
    }
  }

  const FbxDocument& document_;
  const Import& import_;
  std::vector<bool> listed_;
  std::vector<FbxNode> nodes_;
};

/// Returns the direction that the settings give an axis, or zero if they give none.
glm::dvec3 direction_of(const FbxProperties& settings, const std::string& name, double fallback) {
  const double axis = settings.number(name + "Axis", fallback);
  if (!(axis >= 0 && axis <= 2)) return glm::dvec3(0);
  return glm::dmat3(1)[static_cast<int>(axis)] * (settings.number(name + "AxisSign", 1) < 0 ? -1.0 : 1.0);
}

}  // namespace

std::vector<FbxNode> fbx_nodes(const FbxDocument& document, const Import& import) {
  return NodeLister(document, import).list();
}

glm::dmat4 fbx_rotation(const FbxObject& model, const glm::dvec3& degrees) {
  return rotation(degrees, rotation_order(model));
}

glm::dvec3 fbx_angles(const FbxObject& model, const glm::dmat4& matrix) {
  const std::string_view order = rotation_order(model);
  const int i = order[0] - 'x';
  const int j = order[1] - 'x';
  const int k = order[2] - 'x';
  const double sign = j == (i + 1) % 3 ? 1 : -1;
  glm::dvec3 degrees(0);
  degrees[i] = glm::degrees(std::atan2(sign * matrix[j][k], matrix[k][k]));
  // The other two come from what the first turn leaves, so that they are right in a gimbal lock too.
  const glm::dmat4 rest = matrix * rotation(-degrees);
  degrees[j] = glm::degrees(std::atan2(-sign * rest[i][k], rest[k][k]));
  degrees[k] = glm::degrees(std::atan2(-sign * rest[j][i], rest[j][j]));
  return degrees;
}

glm::dmat4 FbxTransform::matrix() const { return translation(translate) * scaling(undone) * rotate * scaling(scale); }

FbxTransform fbx_transform(const FbxObject& model, const FbxTransform& parent, const FbxAnimatedValue& animated) {
  FbxTransform own = local_transform(model, animated);
  const double type = model.properties.number("InheritType", 1);
  const Inherit inherit = type == 0 ? Inherit::by_axis : type == 2 ? Inherit::none : Inherit::whole;
  // A parent with no size leaves none to its children.
  if (inherit != Inherit::whole && parent.scale.x * parent.scale.y * parent.scale.z != 0) {
    own.undone = 1.0 / parent.scale;
    own.inherited = inherit == Inherit::by_axis ? parent.scale : parent.inherited;
  }
  own.scale *= own.inherited;
  return own;
}

std::vector<glm::dmat4> fbx_matrices(std::span<const FbxNode> nodes) {
  std::vector<FbxTransform> transforms(nodes.size());
  for (std::size_t i = 1; i < nodes.size(); ++i)
    transforms[i] = fbx_transform(*nodes[i].model, transforms[nodes[i].parent]);
  std::vector<glm::dmat4> matrices(nodes.size());
  std::ranges::transform(transforms, matrices.begin(), &FbxTransform::matrix);
  return matrices;
}

glm::dmat4 fbx_geometry_matrix(const FbxObject& model) {
  const FbxProperties& properties = model.properties;
  return translation(properties.vector("GeometricTranslation", glm::dvec3(0))) *
         rotation(properties.vector("GeometricRotation", glm::dvec3(0))) *
         scaling(properties.vector("GeometricScaling", glm::dvec3(1)));
}

glm::dmat4 read_fbx_space(const FbxDocument& document, Model& model) {
  const auto axis_along = [](const glm::dvec3& way) {
    return static_cast<UpAxis>((way.x != 0 ? 0 : way.y != 0 ? 1 : 2) + (way.x + way.y + way.z < 0 ? 3 : 0));
  };
  const glm::dvec3 right = direction_of(document.settings, "Coord", -1);
  const glm::dvec3 up = direction_of(document.settings, "Up", 1);
  const glm::dvec3 front = direction_of(document.settings, "Front", -1);
  const double handedness = glm::dot(glm::cross(right, up), front);
  if (up != glm::dvec3(0)) model.up = axis_along(up);
  if (handedness != 0) model.front = axis_along(front);
  const double centimetres = document.settings.single("UnitScaleFactor", 1);
  const glm::dvec3 mirror = handedness < 0 ? 1.0 - 2.0 * glm::abs(right) : glm::dvec3(1);
  return scaling(mirror * (centimetres > 0 ? centimetres / 100 : 1));
}

}  // namespace cutrace
