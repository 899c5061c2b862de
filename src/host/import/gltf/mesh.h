#pragma once

#include <glm/glm.hpp>
#include <vector>

#include "host/import/gltf/document.h"

namespace cutrace {

/// A glTF mesh in the shape that a node gives it.
struct GltfPose {
  int mesh = 0;
  std::vector<double> weights;            ///< Of its morph targets.
  const std::vector<glm::dmat4>* joints;  ///< From the mesh's space to the model's. Null without a skin.
};

/// As its accessors claim, and without reading them.
std::size_t count_triangles(const Gltf& gltf, int mesh);

/// Joins the primitives. Materials keep the file's numbers, and those of read_gltf_materials() follow them.
Mesh read_gltf_mesh(const Gltf& gltf, const GltfPose& pose);

}  // namespace cutrace
