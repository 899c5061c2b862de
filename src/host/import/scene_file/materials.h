#pragma once

#include <map>
#include <utility>
#include <vector>

#include "cutrace/scene.h"
#include "host/import/scene_file/assets.h"
#include "host/import/scene_file/fields.h"

namespace cutrace::scene_file {

/// Reads materials into a scene.
class MaterialReader {
 public:
  MaterialReader(Scene& scene, Assets& assets) : scene_(scene), assets_(assets) {}

  /// The file's "materials".
  void read_named(Json json);

  /// The index of a material that is named, or is defined in place. With `random`, it may have random values.
  int read(Json json, Random* random = nullptr);

  void reserve(std::size_t more) { scene_.materials.reserve(scene_.materials.size() + more); }

  /// Once all is read and the bitmaps are loaded: a mask with no transparent pixel is read as grey, not as alpha.
  void settle_channels();

 private:
  int read_definition(Json json, Random* random);
  void read_principled(Fields& fields, Material& material);
  Texture read_texture(Fields& fields, Slot slot);

  /// A value or a texture.
  template <class T>
  void read_slot(Fields& fields, std::string_view key, Keyed<T>& value, const Range& range, Slot slot,
                 Material& material);

  Scene& scene_;
  Assets& assets_;
  Handles names_;
  std::vector<std::pair<std::size_t, Slot>> masks_;  ///< Of materials: the textures that named no channel.
};

}  // namespace cutrace::scene_file
