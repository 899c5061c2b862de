#pragma once

#include <glm/glm.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "host/import/import.h"

namespace cutrace {

/// A PLY file that holds all that its header claims, and the things in it that Assimp would lose.
struct PlySurvey {
  std::string plain;                     ///< The same file, written the one way that Assimp is sure to read.
  std::vector<glm::dvec3> positions;     ///< Assimp's are floats, too coarse for a scan in map coordinates.
  std::vector<glm::vec3> vertex_colors;  ///< Integers are scaled to 1.
  std::vector<glm::vec3> face_colors;
  std::vector<glm::vec2> corner_uvs;  ///< For every corner of every face, or empty.
  std::size_t faces = 0;
  std::vector<std::string> textures;
  std::vector<double> face_textures;  ///< As written.
};

/// Throws Error.
PlySurvey survey_ply(std::string_view bytes, const Import& import);

}  // namespace cutrace
