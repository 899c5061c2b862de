// Decides, once for a scene, which objects are merged into the world and which become instances.
#pragma once

#include <span>
#include <vector>

#include "cutrace/records/bvh.h"
#include "cutrace/scene.h"
#include "host/accel/triangle_source.h"
#include "host/bake/bake.h"
#include "host/scene/pose.h"

namespace cutrace {

/// The primitives of one object.
struct ObjectPrimitives {
  int object = 0;
  std::uint32_t material = device::none;  ///< If set, it replaces a mesh's own materials.
  PrimitiveRange range;
  std::uint32_t material_offset = 0;  ///< It is added to a mesh's own materials.
  int instanced_mesh = -1;            ///< An instance's index into Plan::instanced_meshes, or -1 for the unit sphere.
};

/// A mesh that instances share.
struct InstancedMesh {
  const Mesh* mesh = nullptr;
  PrimitiveRange range;
  std::uint32_t material_offset = 0;
};

/// A copy of a material that differs by the object that has it.
struct OwnMaterial {
  int object = 0;
  int source = -1;           ///< An index into Scene::materials, or -1 for the default.
  std::uint32_t traits = 0;  ///< Those that hide the object from some rays, or make it a shadow catcher.
};

/// An instanced mesh whose vertices move. Each of its steps is an instanced mesh: its shape during one part of the open
/// shutter.
struct DeformingMesh {
  const Mesh* mesh = nullptr;
  std::size_t first_step = 0;  ///< An index into Plan::instanced_meshes.
};

struct Plan {
  glm::dvec3 origin{0};  ///< The devices' origin lies near what the camera sees, since floats are finest there.
  std::vector<bool> moving;
  // These objects are stored once, in world space. They are in the order of their primitives.
  std::vector<ObjectPrimitives> quads;
  std::vector<ObjectPrimitives> spheres;
  std::vector<ObjectPrimitives> meshes;
  std::size_t still_meshes = 0;  ///< So many of `meshes` never move. The rest deform, and each frame rewrites them.
  /// So many of the first quads and spheres are in no BVH, and every ray tests them.
  std::size_t brute_force_quads = 0;
  std::size_t brute_force_spheres = 0;
  std::vector<InstancedMesh> instanced_meshes;  ///< The steps of the deforming meshes are last.
  std::vector<DeformingMesh> deforming_meshes;
  std::size_t deformation_steps = 1;  ///< How many steps each deforming mesh has.
  std::vector<ObjectPrimitives> instances;
  std::vector<int> lamps;  ///< Point lights, spots and suns.
  /// The materials are the scene's, the default, and then these. They serve bulbs, brushed objects, whose strokes
  /// depend on their place, and objects that some rays pass.
  std::vector<OwnMaterial> own_materials;
  std::uint32_t unit_sphere = 0;
  std::uint32_t primitive_count = 0;

  [[nodiscard]] std::span<const ObjectPrimitives> deforming_in_world() const {
    return std::span(meshes).subspan(still_meshes);
  }
  [[nodiscard]] bool anything_deforms() const { return meshes.size() > still_meshes || !deforming_meshes.empty(); }
  /// The number of the instanced meshes that keep their shape.
  [[nodiscard]] std::size_t rigid_meshes() const {
    return deforming_meshes.empty() ? instanced_meshes.size() : deforming_meshes.front().first_step;
  }
  /// Whether an instance has another shape in each step of the open shutter.
  [[nodiscard]] bool has_steps(const ObjectPrimitives& instance) const {
    return deformation_steps > 1 && instance.instanced_mesh >= static_cast<int>(rigid_meshes());
  }
};

/// `matrices` are the objects' at time 0. The `edited` meshes count as deforming, since the caller changes them.
Plan make_plan(const Scene& scene, const std::vector<glm::dmat4>& matrices, const EditedMeshes& edited);

inline const Mesh& mesh_of(const Scene& scene, const ObjectPrimitives& entry) {
  return scene.meshes[std::get<MeshInstance>(scene.objects[entry.object].shape).mesh];
}

/// The primitives of consecutive objects.
inline PrimitiveRange range_of(std::span<const ObjectPrimitives> list) {
  return list.empty() ? PrimitiveRange{}
                      : PrimitiveRange{list.front().range.first, list.back().range.end() - list.front().range.first};
}

/// The radius is zero for a bulb too small for floats to aim at, which is then a point.
double bulb_radius(const PointLight& bulb, double time);

/// The matrix from an object's unit shape to the devices' space. A bulb's unit shape is the unit sphere.
glm::dmat4 unit_shape_to_device(const Scene& scene, const Plan& plan, int object, const glm::dmat4& world, double time);

/// Whether the matrix keeps a sphere round.
bool is_similarity(const glm::dmat3& linear);

std::uint32_t object_id(const Scene& scene, int object);

}  // namespace cutrace
