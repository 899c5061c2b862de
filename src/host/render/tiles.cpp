#include "host/render/tiles.h"

#include <numbers>
#include <numeric>

namespace cutrace {

std::vector<std::uint32_t> scattered_tiles(const FilmLayout& layout) {
  constexpr std::uint32_t run_length = 8;
  const std::uint32_t tiles = layout.tiles();
  const std::uint32_t runs = (tiles + run_length - 1) / run_length;
  auto hop = static_cast<std::uint32_t>(runs / std::numbers::phi);
  while (std::gcd(hop, runs) != 1) ++hop;
  std::vector<std::uint32_t> order;
  order.reserve(tiles);
  for (std::uint32_t run = 0; order.size() < tiles; run = (run + hop) % runs) {
    for (std::uint32_t tile = run * run_length; tile < std::min(tiles, (run + 1) * run_length); ++tile) {
      order.push_back(tile);
    }
  }
  return order;
}

}  // namespace cutrace
