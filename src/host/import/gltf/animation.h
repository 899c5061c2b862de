#pragma once

#include <map>
#include <optional>
#include <vector>

#include "host/import/gltf/document.h"

namespace cutrace {

struct NodeTracks {
  std::optional<Vector> scale;
  std::optional<Keyed<glm::dquat>> orientation;
  std::optional<Vector> translate;
};

/// The tracks of each moving node. Animations play together, but not one that moves what an earlier one does.
/// The nodes marked `held` keep their default pose. Sets the model's duration.
std::map<int, NodeTracks> read_gltf_animations(const Gltf& gltf, const std::vector<bool>& held);

/// From glTF's x, y, z, w, at any length.
glm::dquat unit_rotation(const glm::dvec4& value);

}  // namespace cutrace
