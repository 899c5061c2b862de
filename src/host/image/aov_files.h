// An AOV in a file of its own.
#pragma once

#include <string>
#include <vector>

#include "cutrace/save.h"
#include "host/render/aov_table.h"

namespace cutrace {

/// The numbers of one AOV, pixel after pixel.
struct AovPlane {
  const AovKind& kind;
  int width = 0;
  int height = 0;
  std::vector<float> values;
};

AovPlane aov_plane(const Raster<Aovs>& aovs, const AovKind& kind);

std::string encode_aov(const AovPlane& plane, const SaveOptions& options);

/// An array of float32 in NumPy's format.
std::string encode_npy(const std::vector<int>& shape, const std::vector<float>& values);

/// The greatest depth that a PNG holds. Of a coordinate it holds half of that.
inline double png_depth_limit(const SaveOptions& options) { return 65535 * options.depth_unit; }

/// Whether the picture has a depth, a position or an id that its PNG could not hold.
bool exceeds_png_range(const Picture& picture, const SaveOptions& options);

}  // namespace cutrace
