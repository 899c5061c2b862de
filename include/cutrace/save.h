#pragma once

#include <filesystem>
#include <glm/glm.hpp>
#include <optional>

#include "cutrace/picture.h"

namespace cutrace {

struct SaveOptions {
  /// A linear colour under a transparent picture, which then has no alpha. It passes no exposure and no tone curve.
  std::optional<glm::vec3> background;
  bool half = false;  ///< 16-bit colours, normals and albedos in an EXR.
  bool mark = true;   ///< A PNG and its AOV files get a checksum by which cutrace knows them for its own.
};

/// Writes a .png, .jpg, .exr or .hdr, whole or not at all. AOVs are more channels of an EXR, and beside any other
/// file, such as a.png, they go to a.depth.exr and so on. Throws Error.
void save(const Picture& picture, const std::filesystem::path& file, const SaveOptions& options = {});

/// The picture as a screen shows it: tone-mapped sRGB with straight alpha.
Bitmap to_bitmap(const Picture& picture, const SaveOptions& options = {});

}  // namespace cutrace
