#include "host/bake/plan.h"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <set>

#include "host/bake/unit_shapes.h"
#include "host/scene/pose.h"

namespace cutrace {
namespace {

constexpr std::size_t max_brute_force = 32;

/// Picks the devices' origin: the world's own if the camera is near it, or else the nearest point of the line of sight.
glm::dvec3 choose_origin(const Scene& scene) {
  const glm::dmat4 carrier = world_matrix(scene, scene.camera.parent, 0);
  const glm::dvec3 position = carrier * glm::dvec4(scene.camera.position.at(0), 1);
  const glm::dvec3 sight = glm::dvec3(carrier * glm::dvec4(scene.camera.look_at.at(0), 1)) - position;
  const glm::dvec3 nearest =
      position + sight * std::clamp(-glm::dot(position, sight) / glm::dot(sight, sight), 0.0, 1.0);
  return glm::length(nearest) > 8 * glm::length(sight) ? nearest : glm::dvec3(0);
}

bool is_mapped(const Material& material) {
  return material.anisotropy.animated() || material.anisotropy.at(0) > 0 ||
         std::ranges::any_of(material.textures, [](const Texture& texture) { return texture.bitmap >= 0; });
}

/// For each object, the traits that `visible`, `casts_shadow` and `shadow_catcher` give its materials.
std::vector<std::uint32_t> visibility_traits(const Scene& scene) {
  std::vector<std::uint32_t> traits;
  traits.reserve(scene.objects.size());
  for (const Object& object : scene.objects) {
    traits.push_back((object.parent < 0 ? 0 : traits[object.parent]) | (object.visible ? 0 : device::trait::hidden) |
                     (object.casts_shadow ? 0 : device::trait::shadowless) |
                     (object.shadow_catcher ? device::trait::catcher : 0));
  }
  return traits;
}

class Planner {
 public:
  Planner(const Scene& scene, const std::vector<glm::dmat4>& matrices, const EditedMeshes& edited)
      : scene_(scene), matrices_(matrices), edited_(edited), uses_(scene.meshes.size()) {
    plan_.origin = choose_origin(scene);
    plan_.moving = moving_objects(scene);
    for (const Object& object : scene.objects) {
      if (const auto* instance = std::get_if<MeshInstance>(&object.shape)) ++uses_[instance->mesh];
    }
  }

  Plan finish() && {
    for (int object = 0; object < static_cast<int>(scene_.objects.size()); ++object) add(object);
    add_deforming_objects();
    plan_.brute_force_quads = choose_brute_force(plan_.quads);
    plan_.brute_force_spheres = choose_brute_force(plan_.spheres);
    std::size_t next = 0;
    const auto number = [&next](auto& list) {
      for (auto& entry : list)
        entry.range.first = static_cast<std::uint32_t>(std::exchange(next, next + entry.range.count));
    };
    number(plan_.quads);
    number(plan_.spheres);
    plan_.unit_sphere = static_cast<std::uint32_t>(next++);
    number(plan_.meshes);
    number(plan_.instanced_meshes);
    if (next > PrimitiveRef::max_number)
      fail("the scene has {} primitives; the limit is {}", next, PrimitiveRef::max_number);
    plan_.primitive_count = static_cast<std::uint32_t>(next);
    for (ObjectPrimitives& entry : plan_.instances) {
      entry.range = entry.instanced_mesh < 0 ? PrimitiveRange{plan_.unit_sphere, 1}
                                             : plan_.instanced_meshes[entry.instanced_mesh].range;
    }
    return std::move(plan_);
  }

 private:
  void add(int index) {
    const Object& object = scene_.objects[index];
    const bool still = !plan_.moving[index];
    const PointLight* bulb = bulb_of(object.shape);
    if (bulb != nullptr || std::holds_alternative<Sun>(object.shape)) plan_.lamps.push_back(index);
    if (bulb != nullptr && (bulb->radius.animated() || bulb_radius(*bulb, 0) > 0)) {
      (still ? plan_.spheres : plan_.instances).push_back({index, own_material(index, -1), {0, 1}});
    } else if (std::holds_alternative<Sphere>(object.shape)) {
      const bool plain = object.material < 0 || !is_mapped(scene_.materials[object.material]);
      const bool merged = still && plain && is_similarity(glm::dmat3(matrices_[index]));
      (merged ? plan_.spheres : plan_.instances).push_back({index, material_for(index), {0, 1}});
    } else if (const auto* instance = std::get_if<MeshInstance>(&object.shape)) {
      const Mesh& mesh = scene_.meshes[instance->mesh];
      ObjectPrimitives entry{index,
                             object.material < 0 ? device::none : material_for(index),
                             {0, static_cast<std::uint32_t>(mesh.triangles.size())},
                             object.material < 0 ? material_offset(index) : 0};
      if (mesh.triangles.empty()) return;
      if (!mesh.deformation.empty() || edited_.contains(instance->mesh)) return deforming_.push_back(entry);
      if (!still || uses_[instance->mesh] > 1) entry.instanced_mesh = instanced_mesh_for(mesh, entry);
      (entry.instanced_mesh < 0 ? plan_.meshes : plan_.instances).push_back(entry);
    } else if (const bool box = std::holds_alternative<Box>(object.shape);
               box || std::holds_alternative<Quad>(object.shape)) {
      ObjectPrimitives entry{index, material_for(index), {0, static_cast<std::uint32_t>(unit_faces(box).size())}};
      if (!still) entry.instanced_mesh = instanced_mesh_for(unit_mesh(box), entry);
      (still ? plan_.quads : plan_.instances).push_back(entry);
    }
  }

  [[nodiscard]] int mesh_index(const ObjectPrimitives& entry) const {
    return std::get<MeshInstance>(scene_.objects[entry.object].shape).mesh;
  }

  /// Each step costs a copy of the meshes and a refit, so large meshes get fewer.
  [[nodiscard]] std::size_t count_deformation_steps() const {
    constexpr std::size_t triangle_budget = 4'000'000;
    std::set<int> meshes;
    std::size_t triangles = 0;
    bool moves = false;
    for (const ObjectPrimitives& entry : deforming_) {
      if (meshes.insert(mesh_index(entry)).second) triangles += entry.range.count;
      moves |= !mesh_of(scene_, entry).deformation.empty();
    }
    return moves && scene_.animation.shutter > 0 ? std::clamp<std::size_t>(triangle_budget / triangles, 4, 32) : 1;
  }

  /// Whether the object's transform never changes its handedness, which the order of a triangle's corners must follow.
  [[nodiscard]] bool keeps_handedness(int object) const {
    const auto is_positive = [](const Key<glm::dvec3>& key) {
      return glm::all(glm::greaterThan(key.value, glm::dvec3(0)));
    };
    for (; object >= 0; object = scene_.objects[object].parent) {
      if (!std::ranges::all_of(scene_.objects[object].transform.scale.keys(), is_positive)) return false;
    }
    return true;
  }

  /// A frame rewrites a deforming mesh anyway, so it may as well put it in world space, where rays need not enter an
  /// instance. Those meshes share one more BVH, which needs a root that no other kind of primitive has taken.
  void merge_deforming_objects() {
    const auto stays_instance = [&](const ObjectPrimitives& entry) {
      return scene_.animation.shutter > 0 || uses_[mesh_index(entry)] > 1 || !keeps_handedness(entry.object);
    };
    const bool has_instances = !plan_.instances.empty() || std::ranges::any_of(deforming_, stays_instance);
    if (has_instances && !plan_.meshes.empty() && !plan_.quads.empty() && !plan_.spheres.empty()) return;
    std::ranges::copy_if(deforming_, std::back_inserter(plan_.meshes), std::not_fn(stays_instance));
    std::erase_if(deforming_, std::not_fn(stays_instance));
  }

  /// These are added last, so that the vertices that each frame rewrites lie together.
  void add_deforming_objects() {
    plan_.still_meshes = plan_.meshes.size();
    merge_deforming_objects();
    plan_.deformation_steps = count_deformation_steps();
    for (ObjectPrimitives& entry : deforming_) {
      const Mesh& mesh = mesh_of(scene_, entry);
      const std::size_t next = plan_.instanced_meshes.size();
      entry.instanced_mesh = instanced_mesh_for(mesh, entry);
      if (plan_.instanced_meshes.size() > next) {
        plan_.instanced_meshes.resize(next + plan_.deformation_steps, {&mesh, entry.range, entry.material_offset});
        plan_.deforming_meshes.push_back({&mesh, next});
      }
      plan_.moving[entry.object] = true;
      plan_.instances.push_back(entry);
    }
  }

  /// Chooses the objects that stay outside the BVH, moves them to the front, and returns their count. Those are all of
  /// a few, or the giants among many, such as a ground, which nearly every ray would test anyway.
  std::size_t choose_brute_force(std::vector<ObjectPrimitives>& list) const {
    const auto primitives = [&](auto end) {
      return std::accumulate(list.begin(), end, std::size_t{0},
                             [](std::size_t sum, const ObjectPrimitives& entry) { return sum + entry.range.count; });
    };
    if (primitives(list.end()) <= max_brute_force) return list.size();
    const auto size = [&](const ObjectPrimitives& entry) {
      const glm::dmat4 matrix = unit_shape_to_device(scene_, plan_, entry.object, matrices_[entry.object], 0);
      return glm::dot(matrix[0], matrix[0]) + glm::dot(matrix[1], matrix[1]) + glm::dot(matrix[2], matrix[2]);
    };
    std::vector<double> sizes(list.size());
    std::ranges::transform(list, sizes.begin(), size);
    std::ranges::nth_element(sizes, sizes.begin() + sizes.size() * 3 / 4);
    const double usual = sizes[sizes.size() * 3 / 4];
    const auto end = std::partition(list.begin(), list.end(),
                                    [&](const ObjectPrimitives& entry) { return size(entry) > 100 * usual; });
    return primitives(end) <= max_brute_force ? end - list.begin() : 0;
  }

  std::uint32_t own_material(int object, int source) {
    plan_.own_materials.push_back({object, source, visibility_[object]});
    return static_cast<std::uint32_t>(scene_.materials.size() + plan_.own_materials.size());
  }

  std::uint32_t material_for(int object) {
    const int index = scene_.objects[object].material;
    if (visibility_[object] != 0) return own_material(object, index);
    if (index < 0) return static_cast<std::uint32_t>(scene_.materials.size());
    const Material& material = scene_.materials[index];
    const glm::dvec2 spread = material.spread.at(0);
    const bool stroked = material.type == MaterialType::brushed && (material.spread.animated() || spread.x != spread.y);
    return stroked ? own_material(object, index) : index;
  }

  /// A mesh that some rays pass has its materials in a copy of the whole table, which all such meshes share.
  std::uint32_t material_offset(int object) {
    if (visibility_[object] == 0) return 0;
    const auto count = static_cast<int>(scene_.materials.size());
    const auto [entry, is_new] =
        material_offsets_.try_emplace(visibility_[object], count + 1 + plan_.own_materials.size());
    for (int source = 0; is_new && source <= count; ++source) own_material(object, source < count ? source : -1);
    return entry->second;
  }

  int instanced_mesh_for(const Mesh& mesh, const ObjectPrimitives& use) {
    const auto [entry, is_new] =
        instanced_mesh_of_.try_emplace({&mesh, use.material_offset}, plan_.instanced_meshes.size());
    if (is_new)
      plan_.instanced_meshes.push_back(
          {&mesh, {0, static_cast<std::uint32_t>(mesh.triangles.size())}, use.material_offset});
    return entry->second;
  }

  const Scene& scene_;
  const std::vector<glm::dmat4>& matrices_;
  const EditedMeshes& edited_;
  std::vector<ObjectPrimitives> deforming_;
  std::vector<std::size_t> uses_;
  std::vector<std::uint32_t> visibility_ = visibility_traits(scene_);
  std::map<std::uint32_t, std::uint32_t> material_offsets_;                 // By the traits of visibility.
  std::map<std::pair<const Mesh*, std::uint32_t>, int> instanced_mesh_of_;  // By the mesh and its material offset.
  Plan plan_;
};

}  // namespace

Plan make_plan(const Scene& scene, const std::vector<glm::dmat4>& matrices, const EditedMeshes& edited) {
  return Planner(scene, matrices, edited).finish();
}

double bulb_radius(const PointLight& bulb, double time) {
  return bulb.radius.at(time) > 1e-7 ? bulb.radius.at(time) : 0;
}

glm::dmat4 unit_shape_to_device(const Scene& scene, const Plan& plan, int object, const glm::dmat4& world,
                                double time) {
  const Shape& shape = scene.objects[object].shape;
  glm::dmat4 matrix = world * shape_matrix(scene, shape, time);
  const glm::dvec4 translation = matrix[3] - glm::dvec4(plan.origin, 0);
  if (const PointLight* bulb = bulb_of(shape)) matrix = glm::dmat4(bulb_radius(*bulb, time));
  matrix[3] = translation;
  return matrix;
}

bool is_similarity(const glm::dmat3& linear) {
  const glm::dmat3 metric = glm::transpose(linear) * linear;
  const glm::dmat3 excess = metric - glm::dmat3(metric[0][0]);
  return glm::length(excess[0]) + glm::length(excess[1]) + glm::length(excess[2]) <= 1e-6 * metric[0][0];
}

std::uint32_t object_id(const Scene& scene, int object) {
  return scene.objects[object].id != 0 ? scene.objects[object].id : object + 1;
}

}  // namespace cutrace
