// Objects as they are read, before the files that they name are loaded.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "cutrace/object.h"
#include "host/import/scene_file/fields.h"
#include "host/import/scene_file/packing.h"

namespace cutrace::scene_file {

struct Draft;

/// A group that is to carry a model, with the group's material and id.
struct ModelUse {
  Json place;
  int group = 0;
  int model = 0;  ///< A handle of Assets.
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

}  // namespace cutrace::scene_file
