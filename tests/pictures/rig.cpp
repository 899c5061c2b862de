#include "pictures/rig.h"

#include <numeric>

namespace cutrace::pictures {
namespace {

template <class Pixel>
Raster<Pixel> untiled(const FilmLayout& layout, std::span<const Pixel> tiled) {
  Raster<Pixel> raster{layout.region.width, layout.region.height * layout.views};
  for (int view = 0; view < layout.views; ++view) {
    for (int y = 0; y < layout.region.height; ++y) {
      for (int x = 0; x < layout.region.width; ++x) {
        const auto tile = view * layout.tiles_per_view() + y / tile_side * layout.tiles_across() + x / tile_side;
        raster.pixels.push_back(tiled[tile * tile_pixels + y % tile_side * tile_side + x % tile_side]);
      }
    }
  }
  return raster;
}

}  // namespace

Rig::Rig(Device& device, const Scene& scene, double time, Accel accel, std::span<const View> views)
    : device_(&device), baker_(scene, {accel, device.traits().bvh_layout}), views_(views.begin(), views.end()) {
  if (views_.empty()) views_.push_back({scene.camera});
  const FilmSettings& film = scene.film;
  settings.layout = {film.width, film.height, {0, 0, film.width, film.height}, static_cast<int>(views_.size())};
  settings.max_bounces = film.max_bounces;
  settings.filter = film.filter;
  pose(time);
}

void Rig::pose(double time) { device_->load(baker_.pose(time, views_)); }

std::vector<std::uint32_t> Rig::all_tiles() const {
  std::vector<std::uint32_t> tiles(settings.layout.tiles());
  std::iota(tiles.begin(), tiles.end(), 0);
  return tiles;
}

Picture Rig::trace(SampleRange samples) const {
  Film film(settings.layout);
  device_->trace(settings, {all_tiles(), samples}, film);
  return picture_of(film);
}

Raster<Aovs> Rig::trace_aovs(SampleRange samples) const {
  std::vector<Aovs> results(std::size_t{settings.layout.tiles()} * tile_pixels);
  device_->trace_aovs(settings, {all_tiles(), samples}, results);
  return untiled<Aovs>(settings.layout, results);
}

Estimate Rig::estimate(double resolution, const Weights& weights) {
  // The strategies are compared with each other, so they must not share noise.
  const std::uint64_t first_seed = 1000 * static_cast<std::uint64_t>(settings.strategy);
  return measure(
      [&](int replicate, SampleRange samples) {
        settings.seed = first_seed + replicate;
        return trace(samples);
      },
      resolution, weights);
}

Picture picture_of(const Film& film) { return untiled(film.layout(), film.sums()); }

}  // namespace cutrace::pictures
