#include "host/import/merge.h"

#include <algorithm>
#include <iterator>

namespace cutrace {

void merge_model(Scene part, Model& model, Scene& scene) {
  const auto shift = [](std::int32_t& handle, const auto& earlier) {
    if (handle >= 0) handle += static_cast<std::int32_t>(earlier.size());
  };
  for (Object& object : model.objects) {
    shift(object.material, scene.materials);
    if (auto* instance = std::get_if<MeshInstance>(&object.shape)) shift(instance->mesh, scene.meshes);
  }
  for (Mesh& mesh : part.meshes) {
    for (std::int32_t& material : mesh.materials) shift(material, scene.materials);
  }
  for (Material& material : part.materials) {
    for (Texture& texture : material.textures) shift(texture.bitmap, scene.bitmaps);
  }
  const auto move_over = [](auto& from, auto& to) { std::ranges::move(from, std::back_inserter(to)); };
  move_over(part.meshes, scene.meshes);
  move_over(part.materials, scene.materials);
  move_over(part.bitmaps, scene.bitmaps);
  move_over(part.warnings, scene.warnings);
  move_over(part.repairs, scene.repairs);
}

}  // namespace cutrace
