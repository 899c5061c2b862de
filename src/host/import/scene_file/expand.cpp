#include "host/import/scene_file/draft.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "host/import/scene_file/obstacle_search.h"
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

/// Whether a model is one plain object with no transform, and so can take the place of the group that would carry it.
bool is_bare(const std::vector<Object>& objects) {
  return objects.size() == 1 && objects[0].visible && objects[0].casts_shadow && !objects[0].shadow_catcher &&
         !is_animated(objects[0].transform) && matrix_at(objects[0].transform, 0) == glm::dmat4(1);
}

/// Returns how many objects a draft will make, and refuses too many before any is made.
std::size_t count_objects(const Draft& draft, const Assets& assets) {
  std::size_t total = draft.objects.size();
  for (const ModelUse& use : draft.models) {
    const std::vector<Object>& parts = assets.model(use.model).objects;
    check_room(use.place, total += is_bare(parts) ? 0 : parts.size());
  }
  for (const ScatterUse& scatter : draft.scatters) {
    const std::size_t parts = count_objects(*scatter.original, assets);
    const std::size_t each = parts == 1 && is_bare(scatter.original->objects) ? 1 : 1 + parts;
    check_room(scatter.place, total += scatter.packing.count * each);
  }
  return total;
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

void expand_scatter(ScatterUse& scatter, ObstacleSearch& search, const Assets& assets, MaterialReader& materials,
                    Scene& scene) {
  std::vector<Object> others = std::exchange(scene.objects, {});
  expand(std::move(*scatter.original), assets, materials, scene);
  const BoundingBall original_ball = bounding_ball(scene);
  const Model original{.objects = std::exchange(scene.objects, std::move(others))};

  const bool bare = is_bare(original.objects);
  const std::size_t count = scatter.packing.count;
  const std::vector<CopyPose> poses =
      pack(scatter.packing, original_ball, scatter.avoid ? search.around(scene, scatter.group) : Surroundings{});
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
  const std::size_t total = count_objects(draft, assets);
  scene.objects = std::move(draft.objects);
  scene.objects.reserve(total);
  ModelEditor editor(scene);
  for (const ModelUse& use : draft.models) {
    const auto fill = [&](const Model& model) { fill_group(model, is_bare(model.objects), use.group, scene); };
    use.edits.any() ? fill(editor.edited(assets.model(use.model), use.edits)) : fill(assets.model(use.model));
  }
  ObstacleSearch search;
  for (ScatterUse& scatter : draft.scatters) expand_scatter(scatter, search, assets, materials, scene);
}

}  // namespace cutrace::scene_file
