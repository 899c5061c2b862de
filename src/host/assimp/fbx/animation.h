// The clips of an FBX file. It calls one a stack, which is made of layers of curves.
#pragma once

#include <array>
#include <map>
#include <memory>

#include "host/assimp/curve.h"
#include "host/assimp/deformer.h"
#include "host/assimp/fbx/layers.h"
#include "host/assimp/fbx/nodes.h"

namespace cutrace {

class FbxAnimation {
 public:
  /// Reads the clips that play, each from its own start. Sets the model's clips and its duration. Throws Error.
  FbxAnimation(const FbxDocument& document, Import& import);

  /// The value of an object's property at a time, given the one that the file stores. A number is the first component.
  [[nodiscard]] glm::dvec3 value(const FbxObject& object, std::string_view property, glm::dvec3 stored,
                                 double time) const;

  /// The times of the keys of all the object's properties, and of the bends between baked keys, in any order.
  [[nodiscard]] std::vector<double> key_times(const FbxObject& object) const;

  /// A colour of a material times its factor, such as "Diffuse". Returns nothing if neither is animated.
  [[nodiscard]] std::optional<Vector> color(const FbxObject& material, const std::string& name) const;

  [[nodiscard]] std::vector<NodeMotion> node_motions(std::span<const FbxNode> nodes) const;

  /// Returns for each node a scale of 1 while its meshes are drawn, and of 0 while they are hidden.
  [[nodiscard]] std::vector<Vector> visibilities(std::span<const FbxNode> nodes) const;

 private:
  /// What one layer does to one property.
  struct Channel {
    std::string_view property;
    std::array<Curve, 3> curves;  ///< A component that is not animated has no keys.
    std::shared_ptr<const FbxLayer> layer;
  };
  struct Stack {
    double duration = 0;
    std::map<int, std::vector<Channel>> channels;  ///< By the index of their object, from the lowest layer up.
  };

  static Stack read_stack(const FbxObject& source, const FbxDocument& document, const Import& import);

  /// The channels that move an object, and the duration of their stack.
  [[nodiscard]] std::pair<std::span<const Channel>, double> channels_of(const FbxObject& object) const;

  std::vector<Stack> stacks_;  ///< No two move one object.
};

}  // namespace cutrace
