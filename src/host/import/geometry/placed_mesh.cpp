#include "host/import/geometry/placed_mesh.h"

#include "host/scene/deform.h"

namespace cutrace {

std::vector<PlacedMesh> placed_meshes(const Import& import, std::vector<std::vector<glm::vec3>>& storage) {
  const std::vector<Object>& objects = import.model.objects;
  const std::vector<Mesh>& meshes = import.scene.meshes;
  const std::vector<glm::dmat4> matrices = world_matrices(Scene{.objects = objects}, 0);
  std::vector<std::span<const glm::vec3>> positions(meshes.size());
  for (std::size_t i = 0; i < meshes.size(); ++i) positions[i] = positions_at(meshes[i], 0, storage[i]);
  std::vector<PlacedMesh> placed;
  for (std::size_t i = 0; i < objects.size(); ++i) {
    if (const auto* instance = std::get_if<MeshInstance>(&objects[i].shape)) {
      placed.push_back(
          {&meshes[instance->mesh], positions[instance->mesh], matrices[i] * shape_matrix(import.scene, *instance, 0)});
    }
  }
  return placed;
}

}  // namespace cutrace
