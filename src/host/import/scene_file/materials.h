#pragma once

#include <utility>
#include <vector>

#include "cutrace/scene.h"
#include "host/import/scene_file/arrays.h"
#include "host/import/scene_file/assets.h"
#include "host/import/scene_file/fields.h"
#include "host/scene/material_parameters.h"

namespace cutrace::scene_file {

/// Reads materials into a scene.
class MaterialReader {
 public:
  MaterialReader(Scene& scene, Assets& assets) : scene_(scene), assets_(assets) {}

  /// Reads the file's "materials".
  void read_named(Json json);

  /// The index of a material that is named, or is defined in place. With `random`, it may have random values.
  int read(Json json, Random* random = nullptr);

  int add(Material material);

  void reserve(std::size_t more) { scene_.materials.reserve(scene_.materials.size() + more); }

  /// Reads a mask with no transparent pixel as grey, not as alpha. Call it once the bitmaps are loaded.
  void settle_channels();

 private:
  int read_definition(Json json, Random* random);
  void read_parameter(Fields& fields, const MaterialParameter& parameter, Material& material);
  Texture read_texture(Fields& fields, const ImageSource& source, const MaterialParameter& parameter);

  Scene& scene_;
  Assets& assets_;
  Handles names_;
  /// The material and slot of each texture that is read as alpha by default.
  std::vector<std::pair<std::size_t, Slot>> masks_;
};

}  // namespace cutrace::scene_file
