#include "host/render/adaptive_sampler.h"

#include <tbb/parallel_for.h>

#include <cmath>

namespace cutrace {
namespace {

/// Returns the mean squared relative change of a tile since the last check, and updates `earlier`.
double measure_error(const FilmLayout& layout, std::span<const glm::dvec4> sums, std::uint32_t samples,
                     std::uint32_t tile, std::vector<glm::vec3>& earlier) {
  constexpr double darkness = 0.01;  // Below this square, an error counts as absolute.
  const Region region = layout.tile_region(tile);
  double sum = 0;
  for (int y = 0; y < region.height; ++y) {
    for (int x = 0; x < region.width; ++x) {
      const std::size_t pixel = std::size_t{tile} * tile_pixels + y * tile_side + x;
      const glm::dvec3 mean = glm::dvec3(sums[pixel]) / static_cast<double>(samples);
      const glm::dvec3 change = mean - glm::dvec3(earlier[pixel]);
      sum += glm::dot(change, change / (mean * mean + darkness));
      earlier[pixel] = mean;
    }
  }
  return sum / (3 * region.width * region.height);
}

/// The largest error among the tiles around one, in its own view.
double worst_around(const FilmLayout& layout, const std::vector<double>& errors, std::uint32_t tile) {
  const int across = static_cast<int>(layout.tiles_across());
  const int down = static_cast<int>(layout.tiles_per_view()) / across;
  const int own = static_cast<int>(tile % layout.tiles_per_view());
  double worst = 0;
  for (int y = std::max(own / across - 1, 0); y < std::min(own / across + 2, down); ++y) {
    for (int x = std::max(own % across - 1, 0); x < std::min(own % across + 2, across); ++x) {
      worst = std::max(worst, errors[tile - own + y * across + x]);
    }
  }
  return worst;
}

}  // namespace

void AdaptiveSampler::reset(const FilmLayout& layout, double noise) {
  level = noise;
  next_check = first_check;
  goals.assign(layout.tiles(), undecided);
  earlier.resize(goals.size() * tile_pixels);
}

void AdaptiveSampler::check(const FilmLayout& layout, std::span<const glm::dvec4> sums,
                            std::span<const std::uint32_t> counts) {
  const std::uint32_t samples = next_check;
  next_check *= 2;
  std::vector<double> errors(goals.size());
  tbb::parallel_for(0U, layout.tiles(), [&](std::uint32_t tile) {
    if (goals[tile] == undecided && counts[tile] > 0)
      errors[tile] = measure_error(layout, sums, counts[tile], tile, earlier);
  });
  if (samples == first_check) return;
  for (std::uint32_t tile = 0; tile < goals.size(); ++tile) {
    if (goals[tile] != undecided) continue;
    // A tile may look clean only because its rare paths have not come yet. Its neighbours have met some.
    const double error = std::max(errors[tile], worst_around(layout, errors, tile) / 4);
    const double quarters = std::ceil(4 * error / (level * level));
    if (quarters < 8) goals[tile] = samples / 4 * static_cast<std::uint32_t>(std::max(quarters, 4.0));
  }
}

}  // namespace cutrace
