#include "pictures/rig.h"

#include <numeric>

#include "host/render/learn/guide_training.h"
#include "host/render/portal_probe.h"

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
    : scene_(&scene),
      baker_(scene, {accel, device.traits().bvh_layout}),
      loaded_(device),
      views_(views.begin(), views.end()) {
  const FilmSettings& film = scene.film;
  settings.layout = {
      film.width, film.height, {0, 0, film.width, film.height}, std::max(static_cast<int>(views_.size()), 1)};
  settings.max_bounces = film.max_bounces;
  settings.filter = film.filter;
  pose(time);
}

void Rig::pose(double time) {
  loaded_.update(baker_.pose(time), true);
  const glm::dvec3 origin = loaded_.header().origin;
  const BakedCameras cameras = views_.empty()
                                   ? bake_scene_camera(*scene_, time, origin)
                                   : bake_views(views_, 1.0 * settings.layout.width / settings.layout.height, origin);
  loaded_.set_cameras(cameras);
  std::uint64_t rays = 0;
  if (may_have_portals(loaded_.view()))
    loaded_.set_enclosure(probe_enclosure(loaded_.device(), loaded_.view(), cameras, rays));
}

void Rig::light(std::span<const ViewLighting> lightings) { loaded_.set_lighting(lightings, true); }

void Rig::guide() {
  Pilot pilot(loaded_, settings, settings.layout.views);
  PilotSummary summary;
  ASSERT_FALSE(train_guide(pilot, 256, true, summary).cells.empty());
}

void Rig::add_light_paths(double for_each_pixel) {
  const std::uint32_t casters = view().caustics.casters.size;
  ASSERT_GT(casters, 0U);
  ASSERT_GT(lighting().lights.size, 0U);
  caustics_ = {
      static_cast<std::uint32_t>(for_each_pixel * settings.layout.width * settings.layout.height), {}, 0x1p24F};
  for (std::uint32_t i = 0; i <= casters; ++i)
    caustics_.caster_cdf.push_back(static_cast<float>(i) / static_cast<float>(casters));
  loaded_.set_caustics(caustics_);
}

std::vector<std::uint32_t> Rig::all_tiles() const {
  std::vector<std::uint32_t> tiles(settings.layout.tiles());
  std::iota(tiles.begin(), tiles.end(), 0);
  return tiles;
}

RenderBuffers Rig::make_buffers() const {
  RenderBuffers buffers(loaded_.device(), {.aovs = {.id = true}});
  buffers.reset(settings.layout);
  return buffers;
}

TraceJob Rig::job(SampleRange samples, const RenderBuffers& buffers, bool overwrite) const {
  return {
      .scene = loaded_.view(), .settings = settings, .samples = samples, .sums = buffers.sums, .overwrite = overwrite};
}

Picture Rig::picture_of(const RenderBuffers& buffers) const {
  std::vector<glm::dvec4> sums(std::size_t{settings.layout.tiles()} * tile_pixels);
  buffers.download(sums.data(), buffers.sums, all_tiles());
  return untiled<glm::dvec4>(settings.layout, sums);
}

Picture Rig::trace(SampleRange samples) const {
  buffers_.reset(settings.layout);
  loaded_.device().trace(job(samples, buffers_, true), all_tiles());
  Picture picture = picture_of(buffers_);
  SplatBuffer& splats = buffers_.splats;
  splats.count.samples = samples.first;
  splats.trace({&loaded_, 1}, settings, caustics_, samples.first + samples.count, [] { return true; });
  const std::vector<device::SplatSum> sums = splats.download();
  for (std::size_t i = 0; i < sums.size(); ++i)
    picture.pixels[i] += glm::dvec4(sums[i][0], sums[i][1], sums[i][2], 0) / double{caustics_.splat_scale};
  return picture;
}

Raster<Aovs> Rig::trace_aovs(SampleRange samples) const {
  buffers_.reset(settings.layout);
  loaded_.device().trace({.scene = loaded_.view(), .settings = settings, .samples = samples, .aovs = buffers_.aovs},
                         all_tiles());
  std::vector<Aovs> results(std::size_t{settings.layout.tiles()} * tile_pixels);
  buffers_.download(results.data(), buffers_.aovs, all_tiles());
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

}  // namespace cutrace::pictures
