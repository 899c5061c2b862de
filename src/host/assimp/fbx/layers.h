// How a layer of an FBX clip combines with the layers below it.
#pragma once

#include "host/assimp/curve.h"
#include "host/assimp/fbx/document.h"

namespace cutrace {

struct FbxLayer {
  Curve weight{.keys = {CurveKey{.value = 100}}};  ///< In percent.
  bool adds = false;                               ///< It adds to the layers below, and otherwise replaces them.
  bool whole_rotations = false;                    ///< Rotations combine as wholes, and otherwise angle by angle.
  bool multiplies_scales = false;

  /// The value of a property that leaves the one below as it is.
  [[nodiscard]] glm::dvec3 neutral(std::string_view property, const glm::dvec3& below) const;

  /// Combines the layer's own value of an object's property with the one below.
  [[nodiscard]] glm::dvec3 blend(const FbxObject& object, std::string_view property, const glm::dvec3& below,
                                 const glm::dvec3& own, double time) const;
};

/// Reads a layer that is not the lowest, whose clip starts at `start` seconds. Throws Error.
FbxLayer read_fbx_layer(const FbxObject& source, const FbxDocument& document, double start, const Import& import);

}  // namespace cutrace
