#include "host/import/geometry/sky_dome.h"

#include <algorithm>
#include <array>
#include <map>

#include "host/import/geometry/placed_mesh.h"

namespace cutrace {
namespace {

bool has_own_light(const Import& import) {
  const auto is_lamp = [](const Object& object) {
    return bulb_of(object.shape) != nullptr || std::holds_alternative<Sun>(object.shape);
  };
  const auto glows = [](const Material& material) { return material.emission.at(0) != glm::dvec3(0); };
  return std::ranges::any_of(import.model.objects, is_lamp) || std::ranges::any_of(import.scene.materials, glows);
}

/// Whether all of the mesh is single-sided and has a picture on it, and it faces inward and not upward as a whole.
bool is_painted_inside(const PlacedMesh& placed, const std::vector<Material>& materials) {
  const std::vector<std::int32_t>& own = placed.mesh->materials;
  const auto painted = [&](std::int32_t index) {
    const Material& material = materials[index];
    return material.backface_culling && !material.unlit && !material.camera_only && !refracts(material) &&
           material.texture(Slot::color).bitmap >= 0;
  };
  if (own.empty() || !std::ranges::all_of(own, painted)) return false;
  SurfaceSums sums;
  for (std::size_t i = 0; i < own.size(); ++i) sums.add(placed.corners(i));
  return sums.inside_out() && sums.mean_normal().y < 0.05;
}

/// Whether no wall or ceiling has an eighth of the mesh's area. A room's largest has a sixth at least.
bool is_round(const PlacedMesh& placed) {
  std::map<std::array<int, 3>, double> areas;
  double total = 0;
  for (std::size_t i = 0; i < placed.mesh->triangles.size(); ++i) {
    const glm::dvec3 normal = placed.corners(i).area_normal();
    const double area = glm::length(normal);
    if (!(area > 0 && std::isfinite(area)) || normal.y > 0.99 * area) continue;
    const glm::ivec3 direction = glm::round(normal * (8 / area));
    areas[{direction.x, direction.y, direction.z}] += area;
    total += area;
  }
  return total > 0 && std::ranges::all_of(areas, [&](const auto& entry) { return entry.second < total / 8; });
}

Bounds bounds_of(const PlacedMesh& placed) {
  Bounds bounds;
  for (std::size_t i = 0; i < placed.mesh->triangles.size(); ++i) bounds.add(placed.corners(i).box());
  return bounds;
}

}  // namespace

void light_sky_dome(Import& import) {
  std::vector<Material>& materials = import.scene.materials;
  if (std::ranges::none_of(materials, &Material::backface_culling) || import.scene.meshes.size() < 2 ||
      has_own_light(import))
    return;
  std::vector<std::vector<glm::vec3>> storage(import.scene.meshes.size());
  const std::vector<PlacedMesh> placed = placed_meshes(import, storage);
  std::vector<int> uses(import.scene.meshes.size());
  const auto number = [&](const PlacedMesh& instance) { return instance.mesh - import.scene.meshes.data(); };
  for (const PlacedMesh& instance : placed) ++uses[number(instance)];

  // Only the largest of the candidates can hold the others.
  const PlacedMesh* dome = nullptr;
  glm::dvec3 size(0);
  for (const PlacedMesh& instance : placed) {
    if (uses[number(instance)] > 1 || !is_painted_inside(instance, materials)) continue;
    const Bounds bounds = bounds_of(instance);
    if (glm::length(bounds.max - bounds.min) <= glm::length(size)) continue;
    dome = &instance;
    size = bounds.max - bounds.min;
  }
  if (dome == nullptr || !is_round(*dome)) return;
  // Copies of a mesh could make this search very long, so each mesh counts where it is first placed.
  Bounds whole;
  for (const PlacedMesh& instance : placed) {
    if (std::exchange(uses[number(instance)], 0) > 0) whole.add(bounds_of(instance));
  }
  if (glm::any(glm::lessThan(size, 0.9 * (whole.max - whole.min)))) return;

  std::map<std::int32_t, std::int32_t> copies;
  for (std::int32_t& material : import.scene.meshes[number(*dome)].materials) {
    const auto [entry, is_new] = copies.try_emplace(material);
    if (is_new) {
      entry->second = append(materials, materials[material]);
      materials.back().unlit = true;
    }
    material = entry->second;
  }
  import.note_repair("made a sky dome shine, since it keeps all other light out");
}

}  // namespace cutrace
