#include "host/render/render_buffers.h"

#include <unistd.h>

#include <algorithm>
#include <numbers>
#include <numeric>

#include "host/render/aov_table.h"
#include "host/system/fail.h"
#include "host/system/limits.h"
#include "host/system/scoped_timer.h"
#include "host/system/usage_error.h"

namespace cutrace {
namespace {

static_assert(aov_kinds.size() == device::max_planes);

bool needs_aovs(const RenderOptions& options) { return options.aovs.any() || options.denoise; }

/// Linux promises memory that it lacks, and would kill the process half way through the render.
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

/// Lists every tile, in short runs that hop across the image. Any stretch of the list then costs about as much as any
/// other, where a band of sky would misjudge the pace and the time left a hundredfold.
std::vector<std::uint32_t> scattered_tiles(std::uint32_t tiles) {
  constexpr std::uint32_t run_length = 8;
  const std::uint32_t runs = (tiles + run_length - 1) / run_length;
  auto hop = static_cast<std::uint32_t>(runs / std::numbers::phi);
  while (std::gcd(hop, runs) != 1) ++hop;
  std::vector<std::uint32_t> order;
  order.reserve(tiles);
  for (std::uint32_t run = 0; order.size() < tiles; run = (run + hop) % runs) {
    for (std::uint32_t tile = run * run_length; tile < std::min(tiles, (run + 1) * run_length); ++tile)
      order.push_back(tile);
  }
  return order;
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
  if (std::size_t{1} * region.width * region.height * views > limits::image_pixels) {
    fail_usage("{} views of {}x{} are past the limit of {} pixels at once: select fewer", views, region.width,
               region.height, limits::image_pixels);
  }
  const FilmLayout layout{film.width, film.height, region, views};
  check_film_memory(layout, options);
  return {.layout = layout,
          .seed = options.seed,
          .max_bounces = film.max_bounces,
          .clamp = static_cast<float>(options.clamp),
          .filter = film.filter,
          .transparent = options.transparent,
          .material_aovs = options.aovs.emission || options.aovs.metallic || options.aovs.roughness,
          .denoiser_guides = options.denoise,
          .see_through = options.backdrop.has_value(),
          .backdrop = options.backdrop.value_or(glm::vec3(1))};
}

RenderBuffers::RenderBuffers(Device& device, const RenderOptions& options) : splats(device), device_(&device) {
  set_options(options);
}

void RenderBuffers::set_options(const RenderOptions& options) {
  transparent_ = options.transparent;
  has_aovs_ = needs_aovs(options);
  noise_ = options.noise;
  adaptive = {};
}

void RenderBuffers::reset(const FilmLayout& layout) {
  const std::size_t pixels = std::size_t{layout.tiles()} * tile_pixels;
  sums = sum_buffer_.reserve<glm::dvec4>(*device_, pixels);
  aovs = has_aovs_ ? aov_buffer_.reserve<Aovs>(*device_, pixels) : nullptr;
  layout_ = layout;
  samples.assign(layout.tiles(), 0);
  aov_samples = 0;
  splats.reset(std::size_t{1} * layout.region.width * layout.region.height * layout.views);
  if (all_tiles_.size() != layout.tiles()) all_tiles_ = scattered_tiles(layout.tiles());
  order = all_tiles_;
  if (noise_ > 0) adaptive.reset(layout, noise_);
}

double RenderBuffers::mean_samples() const {
  std::uint64_t paths = 0;
  std::uint64_t pixels = 0;
  for (const std::uint32_t tile : order) {
    const Region region = layout_.tile_region(tile);
    paths += std::uint64_t{samples[tile]} * region.width * region.height;
    pixels += region.width * region.height;
  }
  return static_cast<double>(paths) / static_cast<double>(std::max<std::uint64_t>(pixels, 1));
}

void RenderBuffers::for_runs(std::span<const std::uint32_t> tiles,
                             const std::function<void(std::size_t, std::size_t, std::size_t)>& copy) {
  for (std::size_t first = 0, end = 1; first < tiles.size(); first = end++) {
    while (end < tiles.size() && tiles[end] == tiles[end - 1] + 1) ++end;
    copy(first * tile_pixels, std::size_t{tiles[first]} * tile_pixels, (end - first) * tile_pixels);
  }
}

std::span<glm::dvec4> RenderBuffers::host_sums() {
  if (device_->traits().host_memory) return {sums, samples.size() * tile_pixels};
  host_copy_.resize(samples.size() * tile_pixels);
  std::vector<std::uint32_t> sampled;
  for (std::uint32_t tile = 0; tile < samples.size(); ++tile) {
    if (samples[tile] > 0) sampled.push_back(tile);
  }
  for_runs(sampled,
           [&](auto, auto own, auto count) { device_->download(&host_copy_[own], sums + own, count * sizeof *sums); });
  return host_copy_;
}

void RenderBuffers::check_noise(bool with_alpha) {
  std::span<const glm::dvec4> seen = host_sums();
  const std::vector<device::SplatSum> light = splats.download();
  std::vector<glm::dvec4> whole;
  if (!light.empty() || with_alpha) {
    whole.assign(seen.begin(), seen.end());
    for (std::size_t i = 0; i < whole.size(); ++i) {
      const auto tile = static_cast<std::uint32_t>(i / tile_pixels);
      if (const auto at = layout_.row_index(tile, static_cast<int>(i % tile_pixels)); at >= 0 && !light.empty())
        whole[i] += glm::dvec4(light[at][0], light[at][1], light[at][2], 0) * (splats.unit() * samples[tile]);
      if (with_alpha) whole[i] += samples[tile] - whole[i].a;
    }
    seen = whole;
  }
  adaptive.check(layout_, seen, samples);
}

void RenderBuffers::resolve(int first_view, int views, const FilmSettings& film, const ResolveTarget& target) {
  const ScopedTimer timer("resolve");
  const std::size_t first = std::size_t{layout_.tiles_per_view()} * first_view;
  const std::span<const std::uint32_t> counts = std::span(samples).subspan(first, layout_.tiles_per_view() * views);
  const std::size_t pixels = std::size_t{1} * layout_.region.width * layout_.region.height * views;
  const bool in_place = target.on_device || device_->traits().host_memory;
  const auto output = [&]<class Pixel>(Pixel* wanted, DeviceBuffer& staging) {
    return wanted == nullptr || in_place ? wanted : staging.reserve<Pixel>(*device_, pixels);
  };
  device::Resolve kernel{
      .tile_count = static_cast<std::uint32_t>(counts.size()),
      .layout = layout_,
      .samples = device_->traits().host_memory ? counts.data() : sample_buffer_.assign(*device_, counts),
      .sums = sums + first * tile_pixels,
      .tiled_aovs = aov_samples > 0 ? aovs + first * tile_pixels : nullptr,
      .splats = splats.sums() != nullptr ? splats.sums() + pixels / views * first_view : nullptr,
      .splat_unit = splats.unit(),
      .transparent = transparent_,
      .curve = film.tonemap,
      .display = {static_cast<float>(std::exp2(film.exposure))},
      .color = output(target.color, output_buffers_[0]),
      .aovs = output(target.aovs, output_buffers_[1]),
      .image = output(target.image, output_buffers_[2])};
  std::array<void*, device::max_planes> destinations{};
  for (std::size_t i = 0; i < aov_kinds.size(); ++i) {
    if (target.planes[i] == nullptr) continue;
    const AovKind& kind = aov_kinds[i];
    const auto words = static_cast<std::uint32_t>(kind.channels());
    const bool spatial = kind.quantity == AovQuantity::point || kind.quantity == AovQuantity::direction;
    destinations[kernel.plane_count] = target.planes[i];
    kernel.planes[kernel.plane_count++] = {
        in_place ? static_cast<std::uint32_t*>(target.planes[i])
                 : plane_buffers_[i].reserve<std::uint32_t>(*device_, pixels * words),
        static_cast<std::uint32_t>(kind.offset / sizeof(std::uint32_t)), words, target.z_up && spatial};
  }
  device_->resolve(kernel);
  const auto fetch = [&](auto* to, const auto* from) {
    if (to != nullptr && !in_place) device_->download(to, from, pixels * sizeof *to);
  };
  fetch(target.color, kernel.color);
  fetch(target.aovs, kernel.aovs);
  fetch(target.image, kernel.image);
  for (std::uint32_t i = 0; i < kernel.plane_count && !in_place; ++i)
    device_->download(destinations[i], kernel.planes[i].words, pixels * kernel.planes[i].count * sizeof(std::uint32_t));
}

}  // namespace cutrace
