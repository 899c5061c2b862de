#pragma once

#include <bitset>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "host/import/import.h"

namespace cutrace {

struct PlyType {
  std::string_view name;
  std::string_view other_name;
  std::size_t size = 0;
  double (*decode)(const char* little_endian) = nullptr;
  double white = 1;  ///< The value of a colour at full brightness. It is 1 only for the floating-point types.
};

/// What a property means. Those up to `ply_unused` are single numbers, and the last two are lists.
enum PlyUse : std::uint8_t {
  ply_position,
  ply_color = ply_position + 3,
  ply_texture = ply_color + 3,
  ply_normal,
  ply_uv = ply_normal + 3,
  ply_unused = ply_uv + 2,
  ply_corners,
  ply_corner_uvs
};

struct PlyProperty {
  const PlyType* type = nullptr;
  const PlyType* length = nullptr;  ///< The type of a list's length, or null for a single number.
  int use = ply_unused;             ///< A PlyUse, plus the number of the component.
};

struct PlyElement {
  std::string name;
  std::size_t count = 0;
  std::vector<PlyProperty> properties;
  std::bitset<ply_corner_uvs + 1> has;  ///< Whether some property has that use.
};

struct PlyHeader {
  std::string format;
  std::vector<PlyElement> elements;
  std::vector<std::string> textures;
};

/// Removes the header from the start of the bytes. Throws Error.
PlyHeader take_ply_header(std::string_view& bytes, const Import& import);

}  // namespace cutrace
