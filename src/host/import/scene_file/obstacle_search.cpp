#include "host/import/scene_file/obstacle_search.h"

namespace cutrace::scene_file {

void ObstacleSearch::add_new_objects(const Scene& scene) {
  for (std::size_t i = matrices_.size(); i < scene.objects.size(); ++i) {
    const Object& object = scene.objects[i];
    const glm::dmat4 own = matrix_at(object.transform, 0);
    matrices_.push_back(object.parent < 0 ? own : matrices_[object.parent] * own);
    if (const auto obstacle = maker_.make(scene, object.shape, matrices_[i], glm::dmat4(1))) {
      // The margin takes in a region that only nearly touches a sphere that is its ground.
      const double radius = obstacle->radius * (1 + 1e-5);
      tree_.add({obstacle->center - radius, obstacle->center + radius}, i);
    }
  }
  tree_.build();
}

Surroundings ObstacleSearch::around(const Scene& scene, int object) {
  constexpr std::size_t cheap_objects = 200'000;
  constexpr std::size_t cheap_passes = 8;
  listed_ += scene.objects.size();
  if (listed_ <= cheap_objects + cheap_passes * scene.objects.size()) return {obstacles_around(scene, object)};
  add_new_objects(scene);
  const glm::dmat4 from_space = matrices_[object];
  if (glm::determinant(from_space) == 0) return {};
  return {.any_near = [this, &scene, from_space, to_space = glm::inverse(from_space)](const Bounds& box,
                                                                                      const Surroundings::Test& test) {
    const glm::dvec3 center = from_space * glm::dvec4(box.center(), 1);
    const glm::dvec3 half_sides = transformed_half_sides(from_space, box.max - box.center());
    return tree_.any({center - half_sides, center + half_sides}, [&](std::size_t i) {
      const auto obstacle = maker_.make(scene, scene.objects[i].shape, matrices_[i], to_space);
      return obstacle && test(*obstacle);
    });
  }};
}

}  // namespace cutrace::scene_file
