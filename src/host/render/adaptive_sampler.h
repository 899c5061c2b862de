#pragma once

#include <cstdint>
#include <glm/glm.hpp>
#include <limits>
#include <vector>

#include "host/backend/film.h"

namespace cutrace {

/// Decides how many samples each tile needs. The means of n and of 2n samples differ by about the error that is left
/// after 2n, so it compares the film with itself at each doubling. Nothing here depends on timing.
struct AdaptiveSampler {
  static constexpr std::uint32_t undecided = std::numeric_limits<std::uint32_t>::max();
  static constexpr std::uint32_t first_check = 16;

  std::uint32_t next_check = first_check;
  std::vector<std::uint32_t> goals;  ///< The samples after which each tile stops.
  std::vector<glm::vec3> earlier;    ///< Each pixel's mean at the last reading, in the film's order.

  void reset(const FilmLayout& layout);

  /// For when every undecided tile has `next_check` samples. `level` is the wanted root mean square, over a tile, of
  /// error / sqrt(value^2 + 0.01).
  void read(const Film& film, double level);
};

}  // namespace cutrace
