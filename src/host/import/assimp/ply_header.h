#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "host/import/import.h"

namespace cutrace {

struct PlyType {
  const char* name = nullptr;
  std::size_t size = 0;
  double (*decode)(const char*) = nullptr;
  double white = 1;  ///< Of a colour in this type.
};

/// Where a property's value goes. The numbers that come first index a row.
enum PlyUse : std::uint8_t {
  ply_x,
  ply_y,
  ply_z,
  ply_red,
  ply_green,
  ply_blue,
  ply_texture,
  ply_other,
  ply_corners,
  ply_uvs
};

struct PlyProperty {
  std::string name;
  const PlyType* type = nullptr;
  const PlyType* length = nullptr;  ///< Of a list.
  PlyUse use = ply_other;
};

struct PlyElement {
  std::string name;
  std::size_t count = 0;
  std::vector<PlyProperty> properties;

  [[nodiscard]] bool has(PlyUse use) const { return std::ranges::count(properties, use, &PlyProperty::use) > 0; }
};

struct PlyHeader {
  std::string format;
  std::vector<PlyElement> elements;
  std::vector<std::string> textures;
};

/// Removes the header from the start of the bytes. Throws Error.
PlyHeader take_ply_header(std::string_view& bytes, const Import& import);

}  // namespace cutrace
