// The changes that one object of a scene file makes to its copy of a model.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "host/import/model.h"
#include "host/import/scene_file/json_tree.h"

namespace cutrace::scene_file {

struct ModelEdits {
  std::vector<std::pair<Json, int>> materials;  ///< Names in the model's file, and the materials that replace them.
  int other_material = -1;                      ///< It replaces all that are not named, unless it is -1.
  double light_scale = 1;

  [[nodiscard]] bool any() const { return !materials.empty() || light_scale != 1; }
};

/// A mesh holds its triangles' materials, so other materials need a copy of it. Equal edits share that copy.
class ModelEditor {
 public:
  explicit ModelEditor(Scene& scene) : scene_(scene) {}

  /// Throws Error for a name that the model lacks.
  Model edited(Model model, const ModelEdits& edits);

 private:
  using Replacements = std::map<int, int>;

  int mesh_with(int mesh, const Replacements& replacements);

  Scene& scene_;
  std::map<std::pair<int, Replacements>, int> copies_;
};

}  // namespace cutrace::scene_file
