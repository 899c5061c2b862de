#include "host/bake/casters.h"

#include <glm/gtc/constants.hpp>
#include <map>
#include <numeric>

#include "host/bake/unit_shapes.h"

namespace cutrace {
namespace {

class CasterList {
 public:
  CasterList(const Scene& scene, const Plan& plan, const std::vector<glm::dmat4>& matrices, std::vector<bool> casts,
             std::span<const std::uint32_t> primitive_materials)
      : scene_(scene),
        plan_(plan),
        matrices_(matrices),
        casts_(std::move(casts)),
        primitive_materials_(primitive_materials) {}

  void add(const ObjectPrimitives& entry, std::uint32_t instance) {
    if (entry.material != device::none && !casts_[entry.material]) return;
    const glm::dmat4 matrix = unit_shape_to_device(scene_, plan_, entry.object, matrices_[entry.object], 0);
    // Copies of a mesh share a CDF, which is that of the first.
    const auto [known, is_new] = cdf_of_.try_emplace({entry.range.first, entry.material != device::none});
    Cdf& cdf = known->second;
    const double scale = std::pow(glm::length(matrix[0]) + glm::length(matrix[1]) + glm::length(matrix[2]), 2);
    if (is_new) cdf = add_cdf(areas_of(entry, matrix), scale);
    const auto area = static_cast<float>(cdf.area_for_scale * scale);
    if (area > 0) casters.push_back({instance, entry.range.first, entry.range.count, cdf.first, area});
  }

  std::vector<device::Caster> casters;
  std::vector<float> cdfs;

 private:
  struct Cdf {
    std::uint32_t first = 0;
    double area_for_scale = 0;
  };

  /// The area of each primitive, or 0 where it casts no caustic. It is empty if none does.
  [[nodiscard]] std::vector<double> areas_of(const ObjectPrimitives& entry, const glm::dmat4& matrix) const {
    const Shape& shape = scene_.objects[entry.object].shape;
    const glm::dmat3 across = cofactors(glm::dmat3(matrix));
    if (std::holds_alternative<Sphere>(shape)) return {4 * glm::pi<double>() * glm::length(across[0])};
    const bool box = std::holds_alternative<Box>(shape);
    const bool is_mesh = std::holds_alternative<MeshInstance>(shape);
    std::vector<double> areas;
    if (!is_mesh && entry.instanced_mesh < 0) {
      for (const Face& face : unit_faces(box)) areas.push_back(glm::length(across * face.front()));
      return areas;
    }
    const Mesh& mesh = is_mesh ? mesh_of(scene_, entry) : unit_mesh(box);
    for (std::uint32_t i = 0; i < entry.range.count; ++i) {
      if (entry.material == device::none && !casts_[primitive_materials_[entry.range.first + i]]) continue;
      const glm::uvec3& at = mesh.triangles[i];
      const glm::vec3& corner = mesh.positions[at.x];
      areas.resize(entry.range.count);
      areas[i] =
          glm::length(across * glm::dvec3(glm::cross(mesh.positions[at.y] - corner, mesh.positions[at.z] - corner))) /
          2;
    }
    return areas;
  }

  Cdf add_cdf(std::vector<double> areas, double scale) {
    std::partial_sum(areas.begin(), areas.end(), areas.begin());
    if (areas.empty() || !(areas.back() > 0)) return {};
    const auto first = static_cast<std::uint32_t>(cdfs.size());
    cdfs.push_back(0);
    for (const double sum : areas) cdfs.push_back(static_cast<float>(sum / areas.back()));
    return {first, areas.back() / scale};
  }

  const Scene& scene_;
  const Plan& plan_;
  const std::vector<glm::dmat4>& matrices_;
  std::vector<bool> casts_;
  std::span<const std::uint32_t> primitive_materials_;
  std::map<std::pair<std::uint32_t, bool>, Cdf>
      cdf_of_;  // By the first primitive, and whether its material is replaced.
};

}  // namespace

void bake_casters(const Scene& scene, const Plan& plan, const std::vector<glm::dmat4>& matrices,
                  const MaterialBaker& materials, SceneBuffer& buffer, SceneView& view) {
  std::vector<bool> casts(materials.size());
  for (std::uint32_t i = 0; i < casts.size(); ++i) casts[i] = materials.may_cast_caustics(i);
  if (std::ranges::count(casts, true) == 0 || std::ranges::any_of(scene.materials, &Material::one_sided)) return;
  CasterList list(scene, plan, matrices, std::move(casts), buffer[view.primitive_materials]);
  for (std::uint32_t i = 0; i < plan.instances.size(); ++i) {
    if (!plan.has_steps(plan.instances[i])) list.add(plan.instances[i], i);
  }
  for (const auto* entries : {&plan.quads, &plan.spheres, &plan.meshes}) {
    for (const ObjectPrimitives& entry : *entries) list.add(entry, device::none);
  }
  view.caustics.casters = buffer.append(list.casters);
  view.caustics.primitive_cdfs = buffer.append(list.cdfs);
}

}  // namespace cutrace
