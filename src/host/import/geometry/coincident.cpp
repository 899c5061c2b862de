#include "host/import/geometry/repair.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <map>

#include "host/import/geometry/duplicates.h"
#include "host/import/geometry/skins.h"
#include "host/import/geometry/vertices.h"

namespace cutrace {
namespace {

bool is_opaque(const Material& material) {
  return material.opacity.at(0) >= 1 && material.texture(Slot::opacity).bitmap < 0;
}

class FaceSeparator {
 public:
  explicit FaceSeparator(std::vector<Material>& materials) : materials_(materials) {}

  /// Returns the number of triangles dropped.
  std::size_t separate(Mesh& mesh) {
    const std::vector<std::uint64_t> motions = deformation_keys(mesh);  // Faces that move apart do not coincide.
    std::vector<std::uint64_t> keys(mesh.triangles.size());
    tbb::parallel_for(std::size_t{0}, keys.size(), [&](std::size_t i) {
      for (int corner = 0; corner < 3; ++corner) {
        const std::uint32_t vertex = mesh.triangles[i][corner];
        keys[i] += point_key(mesh.positions[vertex]) ^ (motions.empty() ? 0 : motions[vertex]);
      }
    });
    std::vector<std::uint8_t> dropped(keys.size());
    for (const std::vector<std::uint32_t>& duplicates : find_duplicates(keys))
      separate_duplicates(mesh, duplicates, dropped);
    return drop_triangles(mesh, dropped);
  }

  [[nodiscard]] std::size_t pairs() const { return pairs_; }

 private:
  enum class Variant : std::uint8_t { one_sided, two_sided, thin };

  void separate_duplicates(Mesh& mesh, const std::vector<std::uint32_t>& duplicates,
                           std::vector<std::uint8_t>& dropped) {
    const glm::dvec3 facing = area_vector(mesh, mesh.triangles[duplicates[0]]);
    // Each side keeps its layers down to the first that hides the rest.
    std::array<std::vector<std::uint32_t>, 2> sides;
    for (const std::uint32_t triangle : duplicates) {
      auto& layers = sides[glm::dot(area_vector(mesh, mesh.triangles[triangle]), facing) > 0 ? 0 : 1];
      const bool hidden = !layers.empty() && (mesh.materials.empty() || is_opaque(material(mesh, layers.back())) ||
                                              look_alike(mesh, layers.back(), triangle));
      if (hidden) {
        dropped[triangle] = 1;
      } else {
        layers.push_back(triangle);
      }
    }
    const auto& [front, back] = sides;
    if (front.empty() || back.empty()) return;
    const bool pane =
        !mesh.materials.empty() && refracts(material(mesh, front[0])) && refracts(material(mesh, back[0]));
    if (pane || (front.size() == 1 && back.size() == 1 && look_alike(mesh, front[0], back[0]))) {
      for (const std::uint32_t triangle : back) dropped[triangle] = 1;
      // With no thickness, light that enters has already left.
      if (pane) vary(mesh.materials[front[0]], Variant::thin);
      // What is left must show from the side of what was dropped too.
      for (const std::uint32_t triangle : front) {
        if (!mesh.materials.empty() && material(mesh, triangle).backface_culling)
          vary(mesh.materials[triangle], Variant::two_sided);
      }
      return;
    }
    for (const auto& layers : sides) {
      for (const std::uint32_t triangle : layers) vary(mesh.materials[triangle], Variant::one_sided);
    }
    ++pairs_;
  }

  [[nodiscard]] const Material& material(const Mesh& mesh, std::uint32_t triangle) const {
    return materials_[mesh.materials[triangle]];
  }

  static bool look_alike(const Mesh& mesh, std::uint32_t a, std::uint32_t b) {
    if (mesh.materials.empty()) return true;
    for (int i = 0; i < 9; ++i) {
      const std::uint32_t p = mesh.triangles[a][i / 3];
      const std::uint32_t q = mesh.triangles[b][i % 3];
      const auto differ = [&](const auto& values) { return !values.empty() && values[p] != values[q]; };
      if (!differ(mesh.positions) && (differ(mesh.uvs) || differ(mesh.second_uvs) || differ(mesh.colors))) return false;
    }
    return mesh.materials[a] == mesh.materials[b];
  }

  void vary(std::int32_t& handle, Variant variant) {
    const auto [entry, is_new] = variants_.try_emplace({handle, variant});
    if (is_new) {
      Material copy = materials_[handle];
      if (variant == Variant::one_sided) {
        copy.one_sided = true;
      } else if (variant == Variant::two_sided) {
        copy.backface_culling = false;
      } else {
        if (copy.type == MaterialType::glass) copy.transmission = 1.0;
        copy.type = MaterialType::principled;
        copy.thin = true;
      }
      entry->second = append(materials_, std::move(copy));
    }
    handle = entry->second;
  }

  std::vector<Material>& materials_;
  std::map<std::pair<int, Variant>, int> variants_;
  std::size_t pairs_ = 0;
};

}  // namespace

void separate_coincident_faces(Import& import) {
  FaceSeparator separator(import.scene.materials);
  std::size_t dropped = 0;
  for (Mesh& mesh : import.scene.meshes) dropped += separator.separate(mesh);
  if (dropped > 0) import.note_repair("dropped triangles that repeat another: {}", dropped);
  if (separator.pairs() > 0)
    import.note_repair("gave each side of coincident triangles its own material: {}", separator.pairs());
}

std::size_t drop_triangles(Mesh& mesh, std::span<const std::uint8_t> marks) {
  std::size_t kept = std::ranges::find(marks, 1) - marks.begin();
  for (std::size_t i = kept; i < marks.size(); ++i) {
    if (marks[i] != 0) continue;
    mesh.triangles[kept] = mesh.triangles[i];
    if (!mesh.materials.empty()) mesh.materials[kept] = mesh.materials[i];
    ++kept;
  }
  mesh.triangles.resize(kept);
  if (!mesh.materials.empty()) mesh.materials.resize(kept);
  return marks.size() - kept;
}

}  // namespace cutrace
