#pragma once

#include <algorithm>
#include <cstdint>
#include <glm/glm.hpp>
#include <vector>

#include "host/scene/pose.h"

namespace cutrace::scene_file {

/// Finds the boxes that may meet a given one. The outer cells of this uniform grid extend without end.
class BoxGrid {
 public:
  /// Makes about one cell for each of `expected` boxes, but none narrower than `least_side`.
  BoxGrid(const Bounds& region, std::size_t expected, double least_side) : origin_(region.min) {
    const glm::dvec3 sides = region.max - region.min;
    const auto counts_for = [&](double side) { return glm::max(glm::floor(sides / side), 1.0); };
    const auto cells_in = [](const glm::dvec3& counts) { return counts.x * counts.y * counts.z; };
    double side = std::max({sides.x, sides.y, sides.z, 1e-30});
    constexpr double shrink = 0.9;
    constexpr double finest = 1e-30;
    while (side * shrink > std::max(least_side, finest) &&
           cells_in(counts_for(side * shrink)) <= static_cast<double>(expected)) {
      side *= shrink;
    }
    counts_ = counts_for(side);
    per_length_ = glm::dvec3(counts_) / glm::max(sides, side);
    heads_.resize(static_cast<std::size_t>(cells_in(counts_)), none);
  }

  void add(const Bounds& box, std::size_t item) {
    const glm::ivec3 span = cell_of(box.max) - cell_of(box.min) + 1;
    if (span.x * span.y * span.z > most_cells) {
      large_.push_back(item);
      return;
    }
    any_cell(box, [&](std::size_t cell) {
      links_.push_back({static_cast<std::uint32_t>(item), heads_[cell]});
      heads_[cell] = links_.size() - 1;
      return false;
    });
  }

  /// Whether `test` holds for an item near the box. It may be asked of one item several times.
  template <class Test>
  [[nodiscard]] bool any(const Bounds& box, const Test& test) const {
    return std::ranges::any_of(large_, test) || any_cell(box, [&](std::size_t cell) {
             for (std::uint32_t link = heads_[cell]; link != none; link = links_[link].next) {
               if (test(links_[link].item)) return true;
             }
             return false;
           });
  }

 private:
  static constexpr std::uint32_t none = ~0U;
  static constexpr int most_cells = 128;

  struct Link {
    std::uint32_t item;
    std::uint32_t next;
  };

  [[nodiscard]] glm::ivec3 cell_of(const glm::dvec3& point) const {
    return glm::clamp((point - origin_) * per_length_, glm::dvec3(0), glm::dvec3(counts_ - 1));
  }

  template <class Visit>
  bool any_cell(const Bounds& box, const Visit& visit) const {  // NOLINT(modernize-use-nodiscard): `add` visits all
    const glm::ivec3 low = cell_of(box.min);
    const glm::ivec3 high = cell_of(box.max);
    for (int z = low.z; z <= high.z; ++z) {
      for (int y = low.y; y <= high.y; ++y) {
        for (int x = low.x; x <= high.x; ++x) {
          if (visit((static_cast<std::size_t>(z) * counts_.y + y) * counts_.x + x)) return true;
        }
      }
    }
    return false;
  }

  glm::dvec3 origin_;
  glm::ivec3 counts_{1};
  glm::dvec3 per_length_{1};
  std::vector<std::uint32_t> heads_;  ///< The start of each cell's list in `links_`.
  std::vector<Link> links_;
  std::vector<std::size_t> large_;  ///< Items that would fill too many cells, and are always tried.
};

}  // namespace cutrace::scene_file
