#pragma once

#include <cstdint>
#include <glm/glm.hpp>
#include <span>
#include <vector>

#include "cutrace/records/work.h"
#include "host/system/pages.h"

namespace cutrace {

/// Sums of radiance and coverage in double precision, tile after tile. Threads may add to different tiles at once.
class Film {
 public:
  explicit Film(const FilmLayout& layout)
      : layout_(layout), samples_(layout.tiles()), sums_(samples_.size() * tile_pixels * sizeof(glm::dvec4)) {}

  [[nodiscard]] const FilmLayout& layout() const { return layout_; }

  /// How many samples each pixel of each tile has. A tile with none has meaningless sums, so zeroing these clears
  /// the film.
  [[nodiscard]] std::span<std::uint32_t> samples() { return samples_; }
  [[nodiscard]] std::span<const std::uint32_t> samples() const { return samples_; }

  [[nodiscard]] std::span<glm::dvec4> sums() { return {data(), samples_.size() * tile_pixels}; }
  [[nodiscard]] std::span<const glm::dvec4> sums() const { return {data(), samples_.size() * tile_pixels}; }

  /// Adds the sums of `count` more samples for each pixel of a tile.
  template <class Sum>
  void add(std::uint32_t tile, const Sum* more, std::uint32_t count) {
    glm::dvec4* sums = data() + std::size_t{tile} * tile_pixels;
    const bool first = samples_[tile] == 0;
    for (int i = 0; i < tile_pixels; ++i) sums[i] = first ? glm::dvec4(more[i]) : sums[i] + glm::dvec4(more[i]);
    samples_[tile] += count;
  }

 private:
  [[nodiscard]] glm::dvec4* data() const { return reinterpret_cast<glm::dvec4*>(sums_.data()); }

  FilmLayout layout_;
  std::vector<std::uint32_t> samples_;
  Pages sums_;
};

}  // namespace cutrace
