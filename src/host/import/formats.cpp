#include "host/import/formats.h"

#include <algorithm>
#include <cmath>

#include "host/import/image_file.h"
#include "host/scene/material_parameters.h"
#include "host/system/limits.h"

namespace cutrace {
namespace {

/// Clamps a number, and makes NaN into `low`.
double within(double value, double low, double high) { return value > low ? std::min(value, high) : low; }

/// Clamps each number in a value. The bound on all of them leaves room to multiply a few in floats.
template <class T>
T clamped(T value, const Range& range) {
  constexpr double huge = 1e12;
  if constexpr (is_instance<T, Keyed>) {
    if (!value.animated()) return clamped(value.at(0), range);
    std::vector keys(value.keys().begin(), value.keys().end());
    for (auto& key : keys) key.value = clamped(key.value, range);
    value = T(std::move(keys), value.ease());
  } else if constexpr (std::is_same_v<T, double>) {
    value = within(value, std::max(range.min, -huge), std::min(range.max, huge));
  } else if constexpr (!std::is_same_v<T, bool>) {
    for (int i = 0; i < T::length(); ++i) value[i] = clamped(value[i], range);
  }
  return value;
}

}  // namespace

void check_triangle_count(std::size_t triangles, const Import& import) {
  if (triangles > limits::triangles)
    import.refuse("{} triangles are past the limit of {}", triangles, limits::triangles);
}

void add_only_mesh(Mesh mesh, Import& import) {
  mesh.name = import.file.filename();
  import.model.objects.push_back({.shape = MeshInstance{append(import.scene.meshes, std::move(mesh))}});
}

std::vector<glm::vec4> scan_colors(const std::vector<glm::vec3>& written) {
  const bool bytes = std::ranges::any_of(written, [](const glm::vec3& c) { return std::max({c.x, c.y, c.z}) >= 2; });
  std::vector<glm::vec4> colors;
  colors.reserve(written.size());
  for (const glm::vec3& color : written) {
    colors.push_back(color == glm::vec3(-1) ? glm::vec4(1) : linear_from_srgb({bytes ? color / 255.0F : color, 1}));
  }
  return colors;
}

void prefer_textures_to_colors(Mesh& mesh, const std::vector<Material>& materials) {
  if (mesh.colors.empty()) return;
  for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
    if (materials[mesh.materials[i]].texture(Slot::color).bitmap < 0) continue;
    for (int corner = 0; corner < 3; ++corner) mesh.colors[mesh.triangles[i][corner]] = glm::vec4(1);
  }
}

void clamp_material(Material& material) {
  for (const MaterialParameter& parameter : material_parameters) {
    visit_member(material, parameter.member,
                 [&](auto& value) { value = clamped(value, parameter.clamp.value_or(parameter.range)); });
  }
  for (Texture& texture : material.textures) {
    texture.strength = static_cast<float>(within(texture.strength, -1000, 1000));
    const glm::vec2 sum = texture.transform * glm::vec3(1);
    if (!std::isfinite(sum.x + sum.y)) texture.transform = glm::mat3x2(1);
  }
}

}  // namespace cutrace
