// What an OBJ file states, with its indices checked.
#pragma once

#include <cstdint>
#include <glm/glm.hpp>
#include <string>
#include <vector>

#include "host/import/statements.h"

namespace cutrace {

/// Indices from 0, or -1 for none.
struct ObjCorner {
  std::int32_t position = -1;
  std::int32_t uv = -1;
  std::int32_t normal = -1;
};

/// A `usemtl`, `s` or `mtllib` statement, and the faces that follow it. A run with no keyword goes on from the last.
struct ObjRun {
  std::string keyword;
  std::string value;
  std::vector<ObjCorner> corners;
  std::vector<std::uint32_t> sizes;  ///< The number of corners of each face.
};

/// The faces in one of the parts of the text that are parsed in parallel.
struct ObjPart {
  std::vector<ObjRun> runs{1};
  std::size_t short_faces = 0;  ///< Those of fewer than three corners, which are left out.
  bool has_points = false;
  bool has_lines = false;
};

struct ObjText {
  std::vector<glm::dvec3> positions;
  std::vector<glm::vec3> colors;  ///< None, or one for each position, as written. -1 stands for no colour.
  std::vector<glm::vec2> uvs;
  std::vector<glm::vec3> normals;
  std::vector<ObjPart> parts;
  std::size_t face_count = 0;
};

/// Throws Error.
ObjText parse_obj(const StatementText& text);

}  // namespace cutrace
