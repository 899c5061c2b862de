#pragma once

#include <limits>
#include <span>
#include <vector>

#include "cutrace/records/work.h"

namespace cutrace {

/// Decides how many samples each tile needs. The means of n and of 2n samples differ by about the error that is left
/// after 2n, so it compares the film with itself at each doubling. Nothing here depends on timing.
struct AdaptiveSampler {
  static constexpr std::uint32_t undecided = std::numeric_limits<std::uint32_t>::max();
  static constexpr std::uint32_t first_check = 16;

  double level = 0;  ///< The wanted root mean square, over a tile, of error / sqrt(value^2 + 0.01).
  std::uint32_t next_check = first_check;
  std::vector<std::uint32_t> goals;  ///< The samples after which each tile stops.
  std::vector<glm::vec3> earlier;    ///< Each pixel's mean at the last check, tile after tile.

  void reset(const FilmLayout& layout, double noise);

  /// Sets the goals of tiles that are nearly done. Call it when every undecided tile has `next_check` samples.
  void check(const FilmLayout& layout, std::span<const glm::dvec4> sums, std::span<const std::uint32_t> counts);
};

}  // namespace cutrace
