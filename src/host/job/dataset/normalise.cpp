#include "host/job/dataset/normalise.h"

#include <algorithm>
#include <set>

#include "host/import/import.h"
#include "host/import/staging/framing.h"
#include "host/import/staging/studio.h"
#include "host/scene/deform.h"

namespace cutrace {
namespace {

/// Scales what is given in the world's units, so that the model's lamps and glass look as they did at its own size.
void rescale_lengths(double scale, Scene& scene) {
  for (Material& material : scene.materials) {
    if (material.attenuation_color.at(0) == glm::dvec3(1)) continue;
    material.attenuation_distance = std::clamp(material.attenuation_distance.at(0) * scale, 1e-12, 1e18);
  }
  for (Object& object : scene.objects) {
    PointLight* bulb = bulb_of(object.shape);
    if (bulb == nullptr) continue;
    bulb->intensity = bulb->intensity.at(0) * (scale * scale);
    bulb->radius = bulb->radius.at(0) * scale;
  }
}

void remove_lamps(Model& model) {
  for (Object& object : model.objects) {
    if (bulb_of(object.shape) != nullptr || std::holds_alternative<Sun>(object.shape)) object.shape = Group{};
  }
}

/// The first view's time comes first. A model holds its last pose after the end of its clip.
std::vector<double> pose_times(const ViewPlan& views, double duration) {
  std::vector<double> times;
  std::set<double> seen;
  for (const double time : view_times(views, duration)) {
    if (seen.insert(std::min(time, duration)).second) times.push_back(std::min(time, duration));
  }
  return times;
}

}  // namespace

NormalisedModel import_normalised(const std::filesystem::path& file, const ModelSetup& setup, const ViewPlan& views,
                                  bool dim_lights, Scene& scene, bool keep_motion) {
  Model model = import_model(file,
                             {.root = setup.root,
                              .clip = setup.clip,
                              .variant = setup.variant,
                              .two_sided = setup.two_sided,
                              .posed = setup.pose == ModelPose::clip},
                             scene);
  if (setup.fbx_axes == FbxAxes::up) model.front.reset();
  if (!setup.file_lights) remove_lamps(model);
  const std::vector<double> times = pose_times(views, model.duration);
  if (times.size() == 1 && !keep_motion) freeze_meshes(scene, times[0]);
  const int fit = append(scene.objects, {});
  const std::optional<UpAxis> up = setup.up_of(file);
  const glm::dquat turn = upright_turn(model, up);
  place_model(model, append(scene.objects, {.transform = {.orientation = turn}, .parent = fit}), -1, 1, scene);

  Bounds bounds;
  for (const double time : times) bounds.add(scene_bounds(scene, time));
  const glm::dvec3 sides = bounds.max - bounds.min;
  const double longest = std::max({sides.x, sides.y, sides.z});
  if (!(longest > 1e-30 && longest < 1e30)) fail("{}: it has no size, or one beyond 1e30", file.string());
  if (dim_lights) dim_glaring_lights(bounds, file, scene);
  rescale_lengths(1 / longest, scene);
  const glm::dvec3 offset = 0.0 - bounds.center() / longest;
  scene.objects[fit].transform = {.scale = glm::dvec3(1 / longest), .translate = offset};
  return {{1 / longest, to_z_up(offset), up.value_or(model.up.value_or(UpAxis::y))}, model.duration, times};
}

ModelFigures count_figures(const Scene& scene) {
  ModelFigures figures;
  std::vector<bool> counted_meshes(scene.meshes.size());
  std::vector<bool> used(scene.materials.size());
  for (const Object& object : scene.objects) {
    const auto* instance = std::get_if<MeshInstance>(&object.shape);
    if (instance == nullptr) continue;
    const Mesh& mesh = scene.meshes[instance->mesh];
    figures.triangles += mesh.triangles.size();
    if (object.material >= 0) used[object.material] = true;
    if (object.material >= 0 || counted_meshes[instance->mesh]) continue;
    counted_meshes[instance->mesh] = true;
    for (const int material : mesh.materials) {
      if (material >= 0) used[material] = true;
    }
  }
  figures.materials = std::ranges::count(used, true);
  return figures;
}

}  // namespace cutrace
