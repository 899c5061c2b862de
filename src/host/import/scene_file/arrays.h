// Meshes and images that a scene holds itself, where it could name a file.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "cutrace/scene.h"
#include "host/import/image_file.h"
#include "host/import/scene_file/fields.h"

namespace cutrace::scene_file {

/// Numbers in a caller's memory, with the last index running fastest.
struct Array {
  std::vector<std::size_t> shape;
  std::variant<std::span<const float>, std::span<const std::int64_t>, std::span<const std::int32_t>,
               std::span<const std::uint32_t>, std::span<const std::uint8_t>, std::span<const std::uint16_t>>
      values;
};

/// The arrays that come with a text. Where the text may have one, it has a string that is the array's name here.
struct Arrays : std::map<std::string, Array, std::less<>> {};

/// The values of a mesh's keys. Each is a list of lists, or the name of an array.
struct MeshArrays {
  explicit MeshArrays(Fields& fields);

  [[nodiscard]] bool any() const { return positions || triangles || normals || uvs || colors; }

  /// There must be positions and triangles. With `smooth`, vertices get the normals that they lack. Throws Error.
  [[nodiscard]] Mesh read(bool smooth) const;

  std::optional<Json> positions, triangles, normals, uvs, colors;
};

/// Where the pixels of a texture or a sky come from. Only a text that comes with arrays has the key "image".
struct ImageSource {
  explicit ImageSource(Fields& fields);

  /// Finishes the fields, which must have had one of the two keys.
  void finish(const Fields& fields) const;

  std::optional<Json> file, image;
};

/// Integers are read as a PNG's are, and floats as an EXR's, but with straight alpha. Throws Error.
Bitmap read_bitmap_array(Json name, BitDepth depth);

Image read_sky_array(Json name);

}  // namespace cutrace::scene_file
