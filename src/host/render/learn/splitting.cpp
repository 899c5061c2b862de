#include "host/render/learn/splitting.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cutrace {
namespace {

float tune3(const char* name, float usual) {
  const char* v = getenv(name);
  return v != nullptr ? atof(v) : usual;
}
const double least_rate = tune3("T_LO", 0.25);
const double most_rate = tune3("T_HI", 8);
/// The pilot's own noise makes the tiles seem to differ, so a smaller gain is likely none.
const double least_gain = tune3("T_SPLIT", 1.25);

struct TileEstimate {
  double error = 0;
  double cost = 0;
};

/// A tile may seem quiet only because its few samples were lucky, so it takes some of what lies around it.
TileEstimate estimate_tile(const FilmLayout& layout, const Raster<PilotPixel>& picture, std::uint32_t tile) {
  static const double camera_ray_cost = tune3("T_CAM", 0.4);
  static const double blur = tune3("T_BLUR", 1.25);
  const Region region = layout.tile_region(tile);
  const double scale = 1.0 * picture.width / layout.region.width;
  const glm::dvec2 center((region.x + region.width / 2.0) * scale - 0.5,
                          (region.y + region.height / 2.0) * picture.height / layout.region.height - 0.5);
  const double radius = std::max(tile_side * scale, 2.0) * blur;
  const glm::ivec2 low = glm::max(glm::ivec2(glm::ceil(center - radius)), 0);
  const glm::ivec2 high = glm::min(glm::ivec2(center + radius), glm::ivec2(picture.width, picture.height) - 1);
  glm::dvec3 sums(0);
  for (int y = low.y; y <= high.y; ++y) {
    for (int x = low.x; x <= high.x; ++x) {
      const PilotPixel& pixel = picture.pixels[std::size_t{1} * y * picture.width + x];
      sums += glm::dvec3(pixel.error, pixel.bounces, 1) * (radius - std::abs(x - center.x)) *
              (radius - std::abs(y - center.y));
    }
  }
  return {sums.x / sums.z + 1e-7, sums.y / sums.z + camera_ray_cost};
}

/// The product of the picture's error and its cost.
double inefficiency(std::span<const TileEstimate> tiles, std::span<const float> rates) {
  TileEstimate total;
  for (std::size_t i = 0; i < tiles.size(); ++i)
    total.error += tiles[i].error / rates[i], total.cost += tiles[i].cost * rates[i];
  return total.error * total.cost;
}

}  // namespace

std::vector<float> choose_tile_rates(const FilmLayout& layout, const Raster<PilotPixel>& picture) {
  std::vector<TileEstimate> tiles(layout.tiles());
  std::vector<float> best(tiles.size());
  const double p = tune3("T_P", 0.5);
  for (std::uint32_t i = 0; i < tiles.size(); ++i) {
    tiles[i] = estimate_tile(layout, picture, i);
    best[i] = static_cast<float>(std::pow(tiles[i].error / tiles[i].cost, p));
  }
  const auto mean_of = [](const std::vector<float>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  };
  // A rate is a power of two, since Sobol points are stratified best in those. The factor is found by bisection.
  std::vector<float> rates(tiles.size());
  double factor = 1 / mean_of(best);
  for (int halvings = 0; halvings < 10; ++halvings) {
    std::ranges::transform(best, rates.begin(), [&](float own) {
      return device::as_float(device::as_bits(static_cast<float>(std::clamp(own * factor, least_rate, most_rate))) &
                              0xff800000);
    });
    factor *= std::exp2(std::ldexp(mean_of(rates) > 1 ? -1 : 1, -halvings));
  }
  if (inefficiency(tiles, std::vector(tiles.size(), 1.0F)) < least_gain * inefficiency(tiles, rates)) rates.clear();
  return rates;
}

}  // namespace cutrace
