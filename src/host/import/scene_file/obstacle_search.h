#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "host/import/scene_file/box_tree.h"
#include "host/import/scene_file/obstacles.h"

namespace cutrace::scene_file {

/// The obstacles in a scatter's own space: either a list of all, or a way to search them.
struct Surroundings {
  using Test = std::function<bool(const Obstacle&)>;

  std::vector<Obstacle> listed;
  std::function<bool(const Bounds&, const Test&)> any_near;  ///< Whether the test holds for one near the box.
};

/// Gives each scatter of a growing scene its surroundings. A list is the quickest for a few scatters. Once the lists
/// have cost several passes over the scene, the rest share a tree in world space, so that the time stays near linear.
class ObstacleSearch {
 public:
  /// The result is valid until the next call. Objects are only added to the scene between calls.
  Surroundings around(const Scene& scene, int object);

 private:
  void add_new_objects(const Scene& scene);

  std::size_t listed_ = 0;
  std::vector<glm::dmat4> matrices_;
  ObstacleMaker maker_;
  BoxTree tree_;
};

}  // namespace cutrace::scene_file
