#include "host/bake/bake.h"

#include "host/bake/accel.h"
#include "host/bake/casters.h"
#include "host/bake/coplanar.h"
#include "host/bake/geometry.h"
#include "host/bake/lights.h"
#include "host/bake/sky.h"
#include "host/bake/volumes.h"
#include "host/scene/members.h"
#include "host/scene/pose.h"
#include "host/scene/validate.h"
#include "host/system/scoped_timer.h"

namespace cutrace {

// The members are made in the order in which they are written to the buffer.
struct Baker::State {
  State(const Scene& source, const BakeOptions& options, const EditedMeshes& edited_meshes)
      : scene(source),
        matrices(world_matrices(scene, 0)),
        plan(make_plan(scene, matrices, edited_meshes)),
        faces(bake_geometry(scene, plan, matrices, buffer, fixed)),
        materials(scene, plan, buffer, fixed),
        sky_power(bake_sky()),
        accel(scene, plan, options, faces, materials, buffer, fixed),
        emitters(find_emitters(plan, materials, buffer[fixed.primitive_materials])),
        media_bounds(bake_volumes(scene, plan, matrices, materials, buffer, fixed)) {
    bake_casters(scene, plan, matrices, materials, buffer, fixed);
    sections[0] = {0, buffer.size(), 1};
    fixed.origin = plan.origin;
    fixed.buffer.size = static_cast<std::uint32_t>(buffer.size() / sizeof(device::BufferLine));
    const auto changes = [&](int object) { return plan.moving[object] || is_animated(scene.objects[object].shape); };
    const auto emitter_moves = [&](std::uint32_t instance) { return plan.moving[plan.instances[instance].object]; };
    const auto deforms = [&](const PrimitiveRange& range) {
      return !plan.deforming_in_world().empty() && range.first >= plan.deforming_in_world().front().range.first;
    };
    const auto emission_varies = [](const Material& material) {
      return is_animated(material) && (material.emission.animated() || material.emission.at(0) != glm::dvec3(0));
    };
    materials_vary = std::ranges::any_of(scene.materials, is_animated<Material>) ||
                     std::ranges::any_of(plan.own_materials, changes, &OwnMaterial::object);
    lights_vary = is_animated(scene.environment) || std::ranges::any_of(plan.lamps, changes) ||
                  std::ranges::any_of(emitters.instances, emitter_moves) ||
                  std::ranges::any_of(emitters.ranges, deforms) ||
                  std::ranges::any_of(scene.materials, emission_varies);
    anything_moves = std::ranges::count(plan.moving, true) > 0;
    // A lamp needs an instance only to move while the shutter is open.
    const auto moves = [&](int object) { return static_cast<bool>(plan.moving[object]); };
    instances_vary = plan.anything_deforms() ||
                     (scene.animation.shutter > 0 && std::ranges::any_of(plan.lamps, moves)) ||
                     std::ranges::any_of(plan.instances, moves, &ObjectPrimitives::object);
  }

  SkyPower bake_sky() {
    const auto* sky = std::get_if<ImageSky>(&scene.environment);
    return sky != nullptr ? bake_sky_image(sky->image, buffer, fixed.lighting.sky) : SkyPower{};
  }

  /// Writes a section again by `bake(view)`, which starts from the scene with only its static part.
  template <class Bake>
  void rebuild(int section, SceneView& view, const Bake& bake) {
    const std::size_t begin = buffer.size();
    bake(view = fixed);
    sections[section] = {begin, buffer.size(), sections[section].version + 1};
  }

  void bake_lights(double time, SceneView& view) {
    pose_sky(scene.environment, time, view.lighting.sky);
    LightList lights(bind_offsets(with_materials, buffer.bytes().data()), view.lighting.sky, instances);
    lights.add_sky(sky_power);
    lights.add_lamps(scene, plan, matrices, time);
    lights.add_emitters(plan, emitters, faces);
    lights.add_labels(plan, faces, lights_vary);
    lights.write(buffer, view);
    lights_overlap = lights.overlap();
    light_root = buffer[view.lighting.nodes][0];
  }

  void deform(const Shutter& shutter) {
    const DeformedBoxes boxes = deform_vertices(scene, plan, matrices, shutter, buffer, fixed);
    accel.set_deformed_boxes(boxes.steps);
    deformed_plane_error = box_plane_error(boxes.world);
    const device::Span<device::Vertex> vertices = deforming_vertices(scene, plan, fixed);
    sections[4] = {vertices.offset, vertices.offset + buffer[vertices].size_bytes(), sections[4].version + 1};
  }

  void pose(double time) {
    const bool first = !posed_time;
    if (posed_time == time && !has_new_vertices) return;
    has_new_vertices = false;
    if (anything_moves && time != posed_time.value_or(0)) matrices = world_matrices(scene, time);
    posed_time = time;
    const std::size_t end = buffer.size();

    // The table of materials keeps its size, so it can be rewritten under the sections that follow it.
    if (first || materials_vary) {
      buffer.resize(sections[0].end);
      rebuild(1, with_materials, [&](SceneView& view) {
        materials.pose(time, matrices, buffer, view);
        rank_quads(faces, buffer, view);
      });
      if (!first) buffer.resize(end);
    }
    const Shutter shutter = shutter_at(scene.animation, time);
    if (plan.anything_deforms()) deform(shutter);
    if (first || instances_vary) instances = pose_instances(scene, plan, accel.blas_boxes(), matrices, shutter);

    // The other two may change size, so one that varies lies after one that does not.
    const auto pose_lights = [&] { rebuild(2, with_lights, [&](SceneView& view) { bake_lights(time, view); }); };
    const auto pose_tlas = [&] {
      rebuild(3, with_instances, [&](SceneView& view) {
        accel.pose(instances, time, buffer, view);
        view.plane_error =
            std::max({view.plane_error, deformed_plane_error, instance_plane_error(instances, accel.blas_boxes())});
      });
    };
    if (first && !lights_vary) pose_lights();
    if (first && !instances_vary) pose_tlas();
    if (first) varying_begin = buffer.size();
    buffer.resize(varying_begin);
    if (lights_vary) pose_lights();
    if (instances_vary) pose_tlas();
    if (!instances_vary && !lights_vary) instances = {};

    SceneView view = with_instances;
    view.buffer.size = static_cast<std::uint32_t>(buffer.size() / sizeof(device::BufferLine));
    view.materials = with_materials.materials;
    view.extended_values = with_materials.extended_values;
    view.layered = with_materials.layered;
    view.material_traits = with_materials.material_traits;
    view.ranked_quads = with_materials.ranked_quads;
    view.volumes = with_materials.volumes;
    view.guide.roulette_scale = with_materials.guide.roulette_scale;
    find_lamps_in_media(media_bounds, light_root, view.volumes);
    view.lighting = with_lights.lighting;
    view.features |= with_materials.features | with_lights.features;
    view.emissive = with_materials.emissive || with_lights.emissive;
    buffer[header][0] = {view, sections, plan.origin, light_root, sky_power.sun_fraction};
  }

  const Scene& scene;
  SceneBuffer buffer;
  device::Span<BufferHeader> header = buffer.append<BufferHeader>(1);
  SceneView fixed;
  std::vector<glm::dmat4> matrices;
  Plan plan;
  std::vector<Face> faces;
  MaterialBaker materials;
  SkyPower sky_power;
  AccelBaker accel;
  Emitters emitters;
  Bounds media_bounds;
  bool anything_moves, materials_vary, lights_vary, instances_vary;

  // These hold the last pose. Each view is the static part with one more section.
  std::optional<double> posed_time;
  std::array<BufferSection, 5> sections;
  bool has_new_vertices = false;
  float deformed_plane_error = 0;
  std::size_t varying_begin = 0;
  PosedInstances instances;
  SceneView with_materials, with_lights, with_instances;
  device::LightNode light_root{};
  bool lights_overlap = false;
};

Baker::Baker(const Scene& scene, const BakeOptions& options) : options_(options) {
  const ScopedTimer timer("bake");
  validate(scene);
  state_ = std::make_unique<State>(scene, options, edited_meshes_);
}

Baker::~Baker() = default;

BakedScene Baker::pose(double time) {
  const ScopedTimer timer("pose");
  state_->pose(time);
  return BakedScene(state_->buffer.bytes());
}

bool Baker::update_mesh(int mesh) {
  const Scene& scene = state_->scene;
  validate_changed_mesh(scene, mesh);
  state_->has_new_vertices = true;
  const std::pair sizes(scene.meshes[mesh].positions.size(), scene.meshes[mesh].triangles.size());
  if (edited_meshes_.contains(mesh) && edited_meshes_[mesh] == sizes) return false;
  EditedMeshes edited = edited_meshes_;
  edited[mesh] = sizes;
  state_ = std::make_unique<State>(scene, options_, edited);
  edited_meshes_ = std::move(edited);
  return true;
}

AccelSummary Baker::summary() const { return state_->accel.summary(); }

bool Baker::lights_overlap() const { return state_->lights_overlap; }

}  // namespace cutrace
