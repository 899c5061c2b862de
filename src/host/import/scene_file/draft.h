// Objects as they are read, before the files that they name are loaded.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "cutrace/object.h"
#include "host/import/scene_file/fields.h"
#include "host/import/scene_file/materials.h"
#include "host/import/scene_file/model_edits.h"
#include "host/import/scene_file/packing.h"

namespace cutrace::scene_file {

struct Draft;

/// A group that is to carry a model, with the group's material and id.
struct ModelUse {
  Json place;
  int group = 0;
  int model = 0;  ///< A handle of Assets.
  ModelEdits edits;
};

/// A group that is to carry copies, whose ids run on from the group's.
struct ScatterUse {
  struct Choice {
    double weight = 1;
    int material = -1;
    std::optional<Json> redrawn;  ///< The definition, if it has random values.
  };

  Json place;
  int group = 0;
  Packing packing;
  bool avoid = true;
  std::vector<Choice> materials;
  std::unique_ptr<Draft> original;
};

struct Draft {
  std::vector<Object> objects;
  std::vector<ModelUse> models;
  std::vector<ScatterUse> scatters;
  Handles names;
  std::uint32_t ids = 0;  ///< How many are given out.
};

/// Reads the file's "objects".
Draft read_objects(Json list, MaterialReader& materials, Assets& assets);

/// Makes a draft the objects of a scene that has none yet. Its own objects keep their indices; the parts of its
/// models and the copies of its scatters follow them. The assets are loaded. Throws Error.
void expand(Draft draft, const Assets& assets, MaterialReader& materials, Scene& scene);

}  // namespace cutrace::scene_file
