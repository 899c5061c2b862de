#include "host/bake/bake.h"

#include <xxhash.h>

#include "host/bake/cameras.h"
#include "host/bake/geometry.h"
#include "host/bake/indexes.h"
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
        faces(bake_geometry(scene, plan, matrices, block, fixed)),
        materials(scene, plan, block, fixed),
        sky_power(bake_sky()),
        fixed_hash(XXH3_64bits(block.bytes().data(), block.size())),
        index(scene, plan, options, faces, materials, block, fixed),
        fixed_bytes(block.size()) {
    for (const auto* pieces : {&plan.quads, &plan.spheres, &plan.meshes}) {
      for (const Piece& piece : *pieces) {
        if (may_glow(piece.material, piece.range)) glowing_ranges.push_back(piece.range);
      }
    }
    std::vector<bool> glowing_forms;
    glowing_forms.reserve(plan.forms.size());
    for (const Form& form : plan.forms) glowing_forms.push_back(may_glow(device::none, form.range));
    for (std::uint32_t i = 0; i < plan.instances.size(); ++i) {
      const Piece& piece = plan.instances[i];
      if (piece.material != device::none ? materials.may_glow(piece.material) : glowing_forms[piece.form])
        glowing_instances.push_back(i);
    }
  }

  SkyPower bake_sky() {
    const auto* sky = std::get_if<ImageSky>(&scene.environment);
    return sky != nullptr ? bake_sky_image(sky->image, block, fixed.lighting.sky) : SkyPower{};
  }

  [[nodiscard]] bool may_glow(std::uint32_t material, const PrimitiveRange& range) const {
    if (material != device::none) return materials.may_glow(material);
    return std::ranges::any_of(
        block[fixed.primitive_materials].subspan(range.first, range.count),
        [&](std::uint32_t own) { return std::exchange(material, own) != own && materials.may_glow(own); });
  }

  void publish(const SceneView& view) {
    block[header][0] = {view, fixed_bytes, fixed_hash};
    baked = BakedScene(block.bytes());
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
    for (const std::uint32_t i : glowing_instances) {
      if (instances.records[i].root != device::none) lights.add_surfaces(plan.instances[i].range, i, faces);
    }
    for (const PrimitiveRange& range : glowing_ranges) lights.add_surfaces(range, device::none, faces);
    lights.write(block, view);
  }

  void pose(double time, std::span<const View> views) {
    if (std::exchange(matrices_time, time) != time) matrices = world_matrices(scene, time);
    const Shutter shutter{time, scene.animation.shutter / scene.animation.fps};
    block.truncate(fixed_bytes);
    SceneView view = fixed;
    materials.pose(time, matrices, block, view);
    pose_sky(scene.environment, time, view.lighting.sky);
    const PosedInstances instances = pose_instances(scene, plan, index.form_boxes(), matrices, shutter);
    index.pose(instances, block, view);
    bake_cameras(scene, plan, views, shutter, block, view);
    bake_lights(time, instances, view);
    publish(view);
  }

  const Scene& scene;
  TreeFormat format;
  Probing probing;
  Block block;
  device::Span<BlockHeader> header = block.append<BlockHeader>(1);
  SceneView fixed;
  std::vector<glm::dmat4> matrices;
  double matrices_time = 0;
  Plan plan;
  std::vector<Face> faces;
  MaterialBaker materials;
  SkyPower sky_power;
  std::uint64_t fixed_hash;
  IndexBaker index;
  std::size_t fixed_bytes;
  std::vector<PrimitiveRange> glowing_ranges;
  std::vector<std::uint32_t> glowing_instances;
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

IndexSummary Baker::summary() const {
  IndexSummary summary = state_->index.summary();
  summary.lights = state_->block[state_->header][0].offsets.lighting.lights.size;
  return summary;
}

}  // namespace cutrace
