#include "host/render/learn/pilot.h"

#include <cmath>

namespace cutrace {
namespace {

/// The same picture with about so many pixels in its region.
FilmLayout resized(const FilmLayout& layout, double pixels) {
  const Region& region = layout.region;
  const double factor = std::sqrt(pixels / region.width / region.height);
  const auto scaled = [&](int length) { return static_cast<int>(std::lround(length * factor)); };
  return {std::max(scaled(layout.width), 1),
          std::max(scaled(layout.height), 1),
          {scaled(region.x), scaled(region.y), std::max(scaled(region.width), 1), std::max(scaled(region.height), 1)},
          layout.views};
}

using Paths = std::span<const device::TrainingPath>;

struct PixelMeans {
  double direct = 0;
  double indirect = 0;
};

PixelMeans means_of(Paths paths) {
  PixelMeans means;
  for (const device::TrainingPath& path : paths)
    means.direct += path.direct, means.indirect += path.light - path.direct;
  return {means.direct / static_cast<double>(paths.size()), means.indirect / static_cast<double>(paths.size())};
}

/// Adds the paths of a tile's pixels. A pixel's few paths cannot tell how bright its indirect light is, so the tile's
/// mean stands for that. Otherwise a firefly would make itself seem small.
void add_tile(std::span<const Paths> pixels, const Pilot::Visit& visit, PilotSummary& sums) {
  std::vector<PixelMeans> means(pixels.size());
  std::ranges::transform(pixels, means.begin(), means_of);
  double indirect = 0;
  for (const PixelMeans& own : means) indirect += own.indirect / static_cast<double>(means.size());
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    const double brightness = means[i].direct + indirect;
    const double scale = 1 / std::sqrt(brightness * brightness + dark_radiance * dark_radiance);
    for (const device::TrainingPath& path : pixels[i]) {
      const double indirect_error = (path.light - path.direct - means[i].indirect) * scale;
      const double error = (path.direct - means[i].direct) * scale + indirect_error;
      sums.variance += error * error;
      sums.indirect_variance += indirect_error * indirect_error;
      sums.even_variance += std::min(indirect_error * indirect_error, 9.0);
      sums.bounces += path.bounces;
      sums.brightness += std::min(brightness, 1.0);
      ++sums.paths;
      if (visit) visit(path, static_cast<float>(scale));
    }
  }
}

/// Returns a device's array where the host can read it.
template <class T>
std::span<const T> on_host(Device& device, const T* array, std::size_t count, std::vector<T>& copy) {
  if (device.traits().host_memory) return {array, count};
  copy.resize(count);
  device.download(copy.data(), array, count * sizeof(T));
  return copy;
}

}  // namespace

Pilot::Pilot(DeviceScene& scene, const TraceSettings& settings, int views) : scene_(&scene), settings_(settings) {
  settings_.layout.views = views;
  const int count = std::min(views, 16);
  for (int i = 0; i < count; ++i) views_.push_back(static_cast<int>(std::int64_t{i} * views / count));
}

std::size_t Pilot::pixels() const {
  return std::size_t{1} * settings_.layout.region.width * settings_.layout.region.height;
}

double Pilot::bounce_cost() const {
  const SceneView scene = scene_->view();
  if (scene.primitive_materials.size + scene.instances.size > 10'000 || scene.volumes.scatter) return 1;
  return scene.primitive_materials.size > 64 || scene.instances.size > 0 ? 0.5 : 0.25;
}

TraceJob Pilot::next_job() {
  settings_.seed = settings_.seed * 6364136223846793005 + 1442695040888963407;
  return {.scene = scene_->view(), .settings = settings_};
}

PilotSummary Pilot::trace(std::size_t paths, const Visit& visit) {
  Device& device = scene_->device();
  TraceJob job = next_job();
  const FilmLayout& layout = job.settings.layout =
      resized(settings_.layout, static_cast<double>(paths) / sample_block / static_cast<double>(views_.size()));
  std::vector<std::uint32_t> tiles;
  for (const int view : views_) {
    for (std::uint32_t i = 0; i < layout.tiles_per_view(); ++i) tiles.push_back(view * layout.tiles_per_view() + i);
  }
  // The records of a few tiles at a time stay in a CPU's caches.
  const std::size_t at_once = std::min<std::size_t>(tiles.size(), std::clamp(device.traits().full_load, 16U, 256U));
  constexpr std::size_t tile_paths = std::size_t{tile_pixels} * sample_block;
  job.samples = {0, sample_block};
  job.packed = job.overwrite = true;
  job.sums = sums_.reserve<glm::dvec4>(device, at_once * tile_pixels);
  job.training = records_.reserve<device::TrainingPath>(device, at_once * tile_paths);

  PilotSummary sums;
  std::vector<device::TrainingPath> copy;
  for (std::size_t first = 0; first < tiles.size(); first += at_once) {
    const auto some = std::span(tiles).subspan(first, std::min(at_once, tiles.size() - first));
    rays_ += device.trace(job, some);
    const auto records = on_host(device, job.training, some.size() * tile_paths, copy);
    for (std::size_t i = 0; i < some.size(); ++i) {
      std::vector<Paths> pixels;
      for (int pixel = 0; pixel < tile_pixels; ++pixel) {
        if (layout.row_index(some[i], pixel) >= 0)
          pixels.push_back(records.subspan((i * tile_pixels + pixel) * sample_block, sample_block));
      }
      add_tile(pixels, visit, sums);
    }
  }
  for (double* sum : {&sums.variance, &sums.indirect_variance, &sums.even_variance, &sums.bounces, &sums.brightness})
    *sum /= static_cast<double>(sums.paths);
  return sums;
}

std::vector<device::TrainingSplat> Pilot::trace_light_paths(std::uint32_t count) {
  Device& device = scene_->device();
  TraceJob job = next_job();
  const auto each = static_cast<std::uint32_t>(count / views_.size());
  std::vector<device::TrainingSplat> splats(each * views_.size());
  auto* records = records_.reserve<device::TrainingSplat>(device, splats.size());
  for (std::size_t i = 0; i < views_.size(); ++i) {
    job.light_paths = {.count = each, .view = views_[i], .training = records + i * each};
    rays_ += device.trace(job, {});
  }
  device.download(splats.data(), records, std::span(splats).size_bytes());
  return splats;
}

}  // namespace cutrace
