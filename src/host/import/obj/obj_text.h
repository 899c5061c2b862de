// What an OBJ file states, with its indices checked.
#pragma once

#include <cstdint>
#include <glm/glm.hpp>
#include <string>
#include <vector>

#include "host/import/geometry/polygons.h"
#include "host/import/statements.h"

namespace cutrace {

/// Indices from 0, or -1 for none.
struct ObjCorner {
  std::int32_t position = -1;
  std::int32_t uv = -1;
  std::int32_t normal = -1;
};

/// A `usemtl`, `s` or `mtllib`, which stands before the part's triangle of that number.
struct ObjSetting {
  std::size_t triangle = 0;
  std::string keyword;
  std::string value;
};

/// The faces of a stretch of the file.
struct ObjPart {
  std::vector<ObjCorner> corners;  ///< Three to a triangle.
  std::vector<Polygon> polygons;
  std::vector<ObjSetting> settings;
  std::size_t short_faces = 0;  ///< Those of fewer than three corners.
};

struct ObjText {
  std::vector<glm::dvec3> positions;
  std::vector<glm::vec3> colors;  ///< Empty or one to a position, as written; negative where there is none.
  std::vector<glm::vec2> uvs;
  std::vector<glm::vec3> normals;
  std::vector<ObjPart> parts;
};

/// Parses the parts of the text in parallel. Throws Error.
ObjText parse_obj(const StatementText& text);

}  // namespace cutrace
