#include "host/render/render_buffers.h"

#include <unistd.h>

#include <algorithm>

#include "host/render/tiles.h"
#include "host/system/fail.h"
#include "host/system/limits.h"
#include "host/system/usage_error.h"

namespace cutrace {
namespace {

bool needs_aovs(const RenderOptions& options) { return options.aovs.any() || options.denoise; }

/// The system promises memory that it lacks, and would end the process half way through.
void check_film_memory(const FilmLayout& layout, const RenderOptions& options) {
  constexpr double gigabyte = 1e9;
  const std::size_t pixel_bytes = sizeof(glm::dvec4) + sizeof(glm::vec4) + (needs_aovs(options) ? 2 * sizeof(Aovs) : 0);
  const double needed = 1.0 * layout.region.width * layout.region.height * layout.views * pixel_bytes;
  const double present = 1.0 * sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  if (needed > present) {
    fail("{}x{} pixels need {:.1f} GB of memory, and this machine has {:.1f}: render them a region at a time",
         layout.region.width, layout.region.height, needed / gigabyte, present / gigabyte);
  }
}

}  // namespace

TraceSettings trace_settings(const FilmSettings& film, const RenderOptions& options, int views) {
  const auto fits = [](int side) { return side >= 1 && static_cast<std::size_t>(side) <= limits::image_side; };
  if (!fits(film.width) || !fits(film.height) || std::size_t{1} * film.width * film.height > limits::image_pixels) {
    fail_usage("the size is {}x{}: a side must be from 1 to {}, with at most {} pixels in all", film.width, film.height,
               limits::image_side, limits::image_pixels);
  }
  if (film.spp < 1) fail_usage("the samples per pixel must be 1 or more, not {}", film.spp);
  if (film.max_bounces < 0) fail_usage("the bounces must be 0 or more, not {}", film.max_bounces);
  const Region region = options.region.value_or(Region{0, 0, film.width, film.height});
  if (region.x < 0 || region.y < 0 || region.width < 1 || region.height < 1 || region.width > film.width - region.x ||
      region.height > film.height - region.y) {
    fail_usage("the region {},{},{},{} does not lie inside the image of {}x{}", region.x, region.y, region.width,
               region.height, film.width, film.height);
  }
  const FilmLayout layout{film.width, film.height, region, views};
  check_film_memory(layout, options);
  return {.layout = layout,
          .seed = options.seed,
          .max_bounces = film.max_bounces,
          .clamp = static_cast<float>(options.clamp),
          .filter = film.filter,
          .transparent = options.transparent};
}

RenderBuffers::RenderBuffers(const FilmLayout& layout, const RenderOptions& options)
    : film(layout), order(scattered_tiles(layout)), aovs(needs_aovs(options) ? order.size() * tile_pixels : 0) {
  if (options.noise > 0) adaptive.reset(layout);
}

void RenderBuffers::clear() {
  std::ranges::fill(film.samples(), 0);
  if (!adaptive.goals.empty()) adaptive.reset(film.layout());
}

double RenderBuffers::samples() const {
  const FilmLayout& layout = film.layout();
  std::uint64_t paths = 0;
  std::uint64_t pixels = 0;
  for (const std::uint32_t tile : order) {
    const Region region = tile_region(layout, tile);
    paths += std::uint64_t{film.samples()[tile]} * region.width * region.height;
    pixels += region.width * region.height;
  }
  return static_cast<double>(paths) / static_cast<double>(std::max<std::uint64_t>(pixels, 1));
}

}  // namespace cutrace
