#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "cutrace/records/work.h"

namespace cutrace {

/// A tile's pixels, counted from the top left of the rendered region.
inline Region tile_region(const FilmLayout& layout, std::uint32_t tile) {
  const std::uint32_t in_view = tile % layout.tiles_per_view();
  const int x = static_cast<int>(in_view % layout.tiles_across()) * tile_side;
  const int y = static_cast<int>(in_view / layout.tiles_across()) * tile_side;
  return {x, y, std::min(tile_side, layout.region.width - x), std::min(tile_side, layout.region.height - y)};
}

/// Every tile, in short runs that hop across the image. Any stretch of the list then costs about as much as any other,
/// where a band of sky would misjudge the pace and the time left a hundredfold.
std::vector<std::uint32_t> scattered_tiles(const FilmLayout& layout);

}  // namespace cutrace
