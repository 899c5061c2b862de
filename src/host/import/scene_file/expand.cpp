#include "host/import/scene_file/draft.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "host/import/scene_file/obstacles.h"
#include "host/scene/members.h"
#include "host/system/limits.h"

namespace cutrace::scene_file {
namespace {

void check_room(Json place, std::size_t objects) {
  if (objects > limits::objects) place.fail(fmt::format("a scene may have at most {} objects", limits::objects));
}

/// Spares a long list its moves, without making many short additions move it each time.
void make_room(auto& list, std::size_t size) {
  if (size > list.capacity()) list.reserve(std::max(size, 2 * list.capacity()));
}

/// Whether a model is one object with no transform, and so can take the place of the group that would carry it.
bool is_bare(const Model& model) {
  return model.objects.size() == 1 && !is_animated(model.objects[0].transform) &&
         matrix_at(model.objects[0].transform, 0) == glm::dmat4(1);
}

/// The model's parts get the group's id and, if it has one, its material.
void fill_group(const Model& model, bool bare, int index, Scene& scene) {
  Object& group = scene.objects[index];
  if (!bare) {
    place_model(model, index, group.material, group.id, scene);
    return;
  }
  group.shape = model.objects[0].shape;
  if (group.material < 0) group.material = model.objects[0].material;
}

int draw_material(const std::vector<ScatterUse::Choice>& choices, const std::vector<double>& sums, Random& random,
                  MaterialReader& materials) {
  if (choices.empty()) return -1;
  const auto drawn = std::upper_bound(sums.begin(), sums.end() - 1, random.between(0, sums.back()));
  const ScatterUse::Choice& choice = choices[drawn - sums.begin()];
  return choice.redrawn ? materials.read(*choice.redrawn, &random) : choice.material;
}

void expand_scatter(ScatterUse& scatter, const Assets& assets, MaterialReader& materials, Scene& scene) {
  std::vector<Object> others = std::exchange(scene.objects, {});
  expand(std::move(*scatter.original), assets, materials, scene);
  const BoundingBall original_ball = bounding_ball(scene);
  const Model original{.objects = std::exchange(scene.objects, std::move(others))};

  const bool bare = is_bare(original);
  const std::size_t count = scatter.packing.count;
  const std::size_t total = scene.objects.size() + count * (bare ? 1 : 1 + original.objects.size());
  check_room(scatter.place, total);
  const std::vector<CopyPose> poses = pack(
      scatter.packing, original_ball, scatter.avoid ? obstacles_around(scene, scatter.group) : std::vector<Obstacle>{});
  if (poses.size() < count) {
    scatter.place.fail(fmt::format(
        R"(only {} of the {} copies fit without overlap; lower "count" or "size", or widen "min" and "max")",
        poses.size(), count));
  }

  std::vector<double> sums;
  sums.reserve(scatter.materials.size());
  for (const auto& choice : scatter.materials) sums.push_back((sums.empty() ? 0 : sums.back()) + choice.weight);
  Random random(~scatter.packing.seed);
  std::uint32_t id = scene.objects[scatter.group].id;
  make_room(scene.objects, total);
  if (std::ranges::any_of(scatter.materials, [](const auto& choice) { return choice.redrawn.has_value(); })) {
    make_room(scene.materials, scene.materials.size() + count);
  }
  for (const CopyPose& pose : poses) {
    scene.objects.push_back(
        {.transform = {.scale = glm::dvec3(pose.size), .rotate = glm::dvec3(0, pose.degrees, 0), .translate = pose.at},
         .parent = scatter.group,
         .material = draw_material(scatter.materials, sums, random, materials),
         .id = id++});
    fill_group(original, bare, static_cast<int>(scene.objects.size()) - 1, scene);
  }
}

}  // namespace

void expand(Draft draft, const Assets& assets, MaterialReader& materials, Scene& scene) {
  scene.objects = std::move(draft.objects);
  std::size_t total = scene.objects.size();
  for (const ModelUse& use : draft.models) check_room(use.place, total += assets.model(use.model).objects.size());
  for (const ModelUse& use : draft.models) {
    fill_group(assets.model(use.model), is_bare(assets.model(use.model)), use.group, scene);
  }
  for (ScatterUse& scatter : draft.scatters) expand_scatter(scatter, assets, materials, scene);
}

}  // namespace cutrace::scene_file
