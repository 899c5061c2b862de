// The shape that skins and morphs give a mesh at a time.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "cutrace/scene.h"

namespace cutrace {

/// The directions are not of unit length, and are zero if the mesh has none.
struct PosedVertex {
  glm::vec3 position{0};
  glm::vec3 normal{0};
  glm::vec4 tangent{0};
  bool mirrored = false;  ///< Whether its joints turn space inside out.
};

/// Takes consecutive vertices, and the number of the first.
using VertexSink = std::function<void(std::size_t first, std::span<const PosedVertex>)>;

/// Hands each vertex of the mesh to the sink, in blocks and from several threads at once.
void deform_mesh(const Mesh& mesh, double time, const VertexSink& sink);

/// A mesh's positions at a time. They are its own if it has no deformation, and otherwise lie in `storage`.
std::span<const glm::vec3> positions_at(const Mesh& mesh, double time, std::vector<glm::vec3>& storage);

/// Whether any weight or bone has keys.
bool has_keys(const Deformation& deformation);

/// Gives a mesh for good the shape that it has at a time, and removes its deformation.
void freeze_mesh(Mesh& mesh, double time);
inline void freeze_meshes(Scene& scene, double time) {
  for (Mesh& mesh : scene.meshes) freeze_mesh(mesh, time);
}

}  // namespace cutrace
