#pragma once

#include <cstdint>
#include <filesystem>
#include <glm/glm.hpp>
#include <optional>

#include "cutrace/picture.h"

namespace cutrace {

/// The format of AOVs in files of their own. A PNG has 16 bits.
enum class AovFormat : std::uint8_t { exr, npy, png };

struct SaveOptions {
  /// A linear colour under a transparent picture, which then has no alpha. It passes no exposure and no tone curve.
  std::optional<glm::vec3> background;
  bool half = false;  ///< 16 bits in an EXR for all but depth, position and id.
  bool mark = true;   ///< A PNG and its AOV files get a checksum by which cutrace knows them for its own.
  /// If set, AOVs go to files of their own even beside an EXR.
  std::optional<AovFormat> aov_format;
  double depth_unit = 0.001;  ///< The length that one step of a depth or a position stands for in a PNG.
};

/// Writes a .png, .jpg, .exr or .hdr, whole or not at all. AOVs are more channels of an EXR, and beside any other
/// file, such as a.png, they go to a.depth.exr and so on. Throws Error.
void save(const Picture& picture, const std::filesystem::path& file, const SaveOptions& options = {});

/// The picture as a screen shows it: tone-mapped sRGB with straight alpha.
Bitmap to_bitmap(const Picture& picture, const SaveOptions& options = {});

}  // namespace cutrace
