#include "host/import/scene_file/model_edits.h"

#include <algorithm>
#include <set>

#include "host/import/import.h"
#include "host/import/scene_file/fields.h"
#include "host/scene/pose.h"

namespace cutrace::scene_file {
namespace {

std::set<int> materials_in(const Model& model, const Scene& scene) {
  std::set<int> meshes;
  for (const Object& object : model.objects) {
    if (const auto* instance = std::get_if<MeshInstance>(&object.shape)) meshes.insert(instance->mesh);
  }
  std::set<int> materials;
  for (const int mesh : meshes)
    materials.insert(scene.meshes[mesh].materials.begin(), scene.meshes[mesh].materials.end());
  materials.erase(-1);
  return materials;
}

/// Returns the new material for each of the model's that is replaced. Several of those may have one name.
std::map<int, int> find_replacements(const Model& model, const ModelEdits& edits, const Scene& scene) {
  const std::set<int> own = materials_in(model, scene);
  Handles known;
  for (const int material : own) known.emplace(scene.materials[material].name, material);
  Handles chosen;
  for (const auto& [name, material] : edits.materials) {
    look_up(known, name, "material of this model");
    define(chosen, name, material, "material");
  }
  std::map<int, int> replacements;
  for (const int material : own) {
    const auto named = chosen.find(scene.materials[material].name);
    const int replacement = named != chosen.end() ? named->second : edits.other_material;
    if (replacement >= 0) replacements.emplace(material, replacement);
  }
  return replacements;
}

}  // namespace

int ModelEditor::mesh_with(int mesh, const Replacements& replacements) {
  const auto is_replaced = [&](int material) { return replacements.contains(material); };
  const auto [entry, is_new] = copies_.try_emplace({mesh, replacements}, mesh);
  if (!is_new || std::ranges::none_of(scene_.meshes[mesh].materials, is_replaced)) return entry->second;
  Mesh copy = scene_.meshes[mesh];
  for (std::size_t i = 0; i < copy.materials.size(); ++i) {
    if (!is_replaced(copy.materials[i])) continue;
    copy.materials[i] = replacements.at(copy.materials[i]);
    // Vertex colours belong to the file's own material.
    for (int corner = 0; corner < 3 && !copy.colors.empty(); ++corner)
      copy.colors[copy.triangles[i][corner]] = glm::vec4(1);
  }
  return entry->second = append(scene_.meshes, std::move(copy));
}

Model ModelEditor::edited(Model model, const ModelEdits& edits) {
  const Replacements replacements = find_replacements(model, edits, scene_);
  for (Object& object : model.objects) {
    if (auto* instance = std::get_if<MeshInstance>(&object.shape))
      instance->mesh = mesh_with(instance->mesh, replacements);
    if (auto* sun = std::get_if<Sun>(&object.shape)) sun->irradiance = sun->irradiance.at(0) * edits.light_scale;
    if (PointLight* bulb = bulb_of(object.shape)) bulb->intensity = bulb->intensity.at(0) * edits.light_scale;
  }
  return model;
}

}  // namespace cutrace::scene_file
