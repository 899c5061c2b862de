#include "host/bake/bake.h"

#include <xxhash.h>

#include "host/bake/accel.h"
#include "host/bake/cameras.h"
#include "host/bake/geometry.h"
#include "host/bake/lights.h"
#include "host/bake/sky.h"
#include "host/scene/pose.h"
#include "host/scene/validate.h"
#include "host/system/scoped_timer.h"

namespace cutrace {

// The members are made in the order in which they are written to the block.
struct Baker::State {
  State(const Scene& source, const BakeOptions& options)
      : scene(source),
        format(options.format),
        matrices(world_matrices(scene, 0)),
        plan(make_plan(scene, matrices)),
        faces(bake_geometry(scene, plan, matrices, buffer, fixed)),
        materials(scene, plan, buffer, fixed),
        sky_power(bake_sky()),
        fixed_hash(XXH3_64bits(buffer.bytes().data(), buffer.size())),
        accel(scene, plan, options, faces, materials, buffer, fixed),
        fixed_bytes(buffer.size()) {
    for (const auto* list : {&plan.quads, &plan.spheres, &plan.meshes}) {
      for (const ObjectPrimitives& entry : *list) {
        if (may_emit(entry.material, entry.range)) emissive_ranges.push_back(entry.range);
      }
    }
    std::vector<bool> emissive_meshes;
    emissive_meshes.reserve(plan.instanced_meshes.size());
    for (const InstancedMesh& instanced_mesh : plan.instanced_meshes)
      emissive_meshes.push_back(may_emit(device::none, instanced_mesh.range));
    for (std::uint32_t i = 0; i < plan.instances.size(); ++i) {
      const ObjectPrimitives& entry = plan.instances[i];
      if (entry.material != device::none ? materials.may_emit(entry.material) : emissive_meshes[entry.instanced_mesh])
        emissive_instances.push_back(i);
    }
  }

  SkyPower bake_sky() {
    const auto* sky = std::get_if<ImageSky>(&scene.environment);
    return sky != nullptr ? bake_sky_image(sky->image, buffer, fixed.lighting.sky) : SkyPower{};
  }

  [[nodiscard]] bool may_emit(std::uint32_t material, const PrimitiveRange& range) const {
    if (material != device::none) return materials.may_emit(material);
    return std::ranges::any_of(
        buffer[fixed.primitive_materials].subspan(range.first, range.count),
        [&](std::uint32_t own) { return std::exchange(material, own) != own && materials.may_emit(own); });
  }

  void publish(const SceneView& view) {
    buffer[header][0] = {view, fixed_bytes, fixed_hash};
    baked = BakedScene(buffer.bytes());
  }

  void bake_lights(double time, const PosedInstances& instances, SceneView& view) {
    publish(view);
    const SceneView so_far = baked.view();
    LightList lights(so_far, view.lighting.sky, instances);
    const ScopedTimer timer("look for windows");
    const Enclosure enclosure = find_enclosure(so_far, format);
    probing = {timer.seconds(), enclosure.rays};
    lights.add_sky(sky_power, enclosure);
    lights.add_lamps(scene, plan, matrices, time);
    for (const std::uint32_t i : emissive_instances) {
      if (instances.records[i].root != device::none) lights.add_surfaces(plan.instances[i].range, i, faces);
    }
    for (const PrimitiveRange& range : emissive_ranges) lights.add_surfaces(range, device::none, faces);
    lights.write(buffer, view);
  }

  void pose(double time, std::span<const View> views) {
    if (std::exchange(matrices_time, time) != time) matrices = world_matrices(scene, time);
    const Shutter shutter{time, scene.animation.shutter / scene.animation.fps};
    buffer.truncate(fixed_bytes);
    SceneView view = fixed;
    materials.pose(time, matrices, buffer, view);
    pose_sky(scene.environment, time, view.lighting.sky);
    const PosedInstances instances = pose_instances(scene, plan, accel.blas_boxes(), matrices, shutter);
    accel.pose(instances, buffer, view);
    bake_cameras(scene, plan, views, shutter, buffer, view);
    bake_lights(time, instances, view);
    publish(view);
  }

  const Scene& scene;
  BvhLayout format;
  Probing probing;
  SceneBuffer buffer;
  device::Span<BufferHeader> header = buffer.append<BufferHeader>(1);
  SceneView fixed;
  std::vector<glm::dmat4> matrices;
  double matrices_time = 0;
  Plan plan;
  std::vector<Face> faces;
  MaterialBaker materials;
  SkyPower sky_power;
  std::uint64_t fixed_hash;
  AccelBaker accel;
  std::size_t fixed_bytes;
  std::vector<PrimitiveRange> emissive_ranges;
  std::vector<std::uint32_t> emissive_instances;
  BakedScene baked;
};

Baker::Baker(const Scene& scene, const BakeOptions& options) {
  const ScopedTimer timer("bake");
  validate(scene);
  state_ = std::make_unique<State>(scene, options);
}

Baker::~Baker() = default;

const BakedScene& Baker::pose(double time, std::span<const View> views) {
  const ScopedTimer timer("pose");
  state_->pose(time, views);
  return state_->baked;
}

Probing Baker::probing() const { return state_->probing; }

AccelSummary Baker::summary() const {
  AccelSummary summary = state_->accel.summary();
  summary.lights = state_->buffer[state_->header][0].offsets.lighting.lights.size;
  return summary;
}

}  // namespace cutrace
