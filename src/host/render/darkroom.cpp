#include "host/render/darkroom.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include "host/render/tiles.h"
#include "host/system/scoped_timer.h"

namespace cutrace {
namespace {

template <class Pixel>
void size_raster(Raster<Pixel>& raster, const Region& region) {
  raster.width = region.width;
  raster.height = region.height;
  raster.pixels.resize(std::size_t{1} * region.width * region.height);
}

/// Copies a tile's pixels to their rows.
template <class Source, class Pixel, class Convert>
void untile(const Source* tile, const Region& region, Raster<Pixel>& raster, const Convert& convert) {
  for (int y = 0; y < region.height; ++y) {
    Pixel* row = &raster.pixels[std::size_t{1} * (region.y + y) * raster.width + region.x];
    for (int x = 0; x < region.width; ++x) row[x] = convert(tile[y * tile_side + x]);
  }
}

void print_tile(const RenderBuffers& buffers, std::uint32_t tile, Picture& picture) {
  const Region region = tile_region(buffers.film.layout(), tile);
  const std::size_t first = std::size_t{tile} * tile_pixels;
  const std::uint32_t samples = buffers.film.samples()[tile];
  const double share = samples > 0 ? 1.0 / samples : 0;
  const glm::dvec4 scale(share, share, share, picture.transparent ? share : 0);
  const glm::dvec4 offset(0, 0, 0, picture.transparent ? 0 : 1);
  untile(&buffers.film.sums()[first], region, picture.color,
         [&](const glm::dvec4& sum) { return glm::vec4(sum * scale + offset); });
  if (!buffers.aovs.empty()) untile(&buffers.aovs[first], region, picture.aovs, std::identity());
}

}  // namespace

Darkroom::Darkroom(const FilmSettings& film, const RenderOptions& options)
    : blank_{.transparent = options.transparent,
             .exposure = film.exposure,
             .tonemap = film.tonemap,
             .aov_set = options.aovs},
      denoiser_(options.denoise ? std::make_unique<Denoiser>() : nullptr) {}

void Darkroom::prepare(const FilmLayout& layout, Picture& picture) const {
  picture.transparent = blank_.transparent;
  picture.exposure = blank_.exposure;
  picture.tonemap = blank_.tonemap;
  picture.aov_set = blank_.aov_set;
  size_raster(picture.color, layout.region);
  if (blank_.aov_set.any() || denoiser_) size_raster(picture.aovs, layout.region);
}

void Darkroom::print(const RenderBuffers& buffers, int view, Picture& picture) const {
  const ScopedTimer timer("develop");
  const FilmLayout& layout = buffers.film.layout();
  prepare(layout, picture);
  const tbb::blocked_range<std::uint32_t> tiles(view * layout.tiles_per_view(), (view + 1) * layout.tiles_per_view(),
                                                64);
  tbb::parallel_for(tiles, [&](const auto& part) {
    for (std::uint32_t tile = part.begin(); tile != part.end(); ++tile) print_tile(buffers, tile, picture);
  });
}

void Darkroom::develop(const RenderBuffers& buffers, int view, Picture& picture) const {
  print(buffers, view, picture);
  if (denoiser_) denoiser_->denoise(picture.color, picture.aovs);
}

}  // namespace cutrace
