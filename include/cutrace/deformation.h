#pragma once

#include <cstdint>
#include <glm/glm.hpp>
#include <vector>

#include "cutrace/keyed.h"
#include "cutrace/object.h"

namespace cutrace {

/// What a morph target adds to one vertex at a weight of 1.
struct MorphOffset {
  std::uint32_t vertex = 0;
  glm::vec3 position{0};
  glm::vec3 normal{0};
  glm::vec3 tangent{0};
};

struct MorphTarget {
  Number weight = 0.0;
  std::vector<MorphOffset> offsets;  ///< By rising vertex. A vertex that the target leaves alone needs none.
};

/// A node of a skeleton.
struct Bone {
  Transform transform;
  std::int32_t parent = -1;  ///< An earlier bone, whose transform applies after this one's; -1 for none.
};

/// What vertices are bound to.
struct Joint {
  std::int32_t bone = -1;      ///< An index into Deformation::bones; -1 for a joint that stands still.
  glm::dmat4 inverse_bind{1};  ///< From the mesh's positions to the bone's own space.
};

/// The share that a joint has in a vertex.
struct Influence {
  std::uint32_t joint = 0;
  float weight = 0;
};

/// How a mesh's vertices move, as in glTF: the morph targets are added, and then each vertex is transformed by the
/// weighted sum of its joints' matrices. The result is in the space of the object that shows the mesh, so all such
/// objects share one pose.
struct Deformation {
  std::vector<MorphTarget> targets;
  std::vector<Bone> bones;
  std::vector<Joint> joints;
  /// With joints, the same number for each vertex, vertex after vertex. The weights of each add up to 1.
  std::vector<Influence> influences;

  [[nodiscard]] bool empty() const { return targets.empty() && joints.empty(); }
};

}  // namespace cutrace
