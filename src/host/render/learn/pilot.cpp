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

/// Returns the factor that makes the pixel's light relative.
float add_pixel(std::span<const device::TrainingPath> paths, PilotSummary& sums) {
  const auto count = static_cast<double>(paths.size());
  double mean = 0;
  double indirect_mean = 0;
  for (const device::TrainingPath& path : paths) {
    mean += path.light / count;
    indirect_mean += (path.light - path.direct) / count;
  }
  const double scale = 1 / std::hypot(mean, dark_radiance);
  for (const device::TrainingPath& path : paths) {
    sums.variance += std::pow((path.light - mean) * scale, 2);
    sums.indirect_variance += std::pow((path.light - path.direct - indirect_mean) * scale, 2);
    sums.bounces += path.bounces;
  }
  sums.indirect_light += indirect_mean * scale * count;
  sums.brightness += std::min(mean, 1.0) * count;
  sums.paths += paths.size();
  return static_cast<float>(scale);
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
  const std::size_t at_once = std::min<std::size_t>(tiles.size(), std::clamp(device.traits().full_load, 16U, 512U));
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
    for (std::size_t pixel = 0; pixel < some.size() * tile_pixels; ++pixel) {
      if (layout.row_index(some[pixel / tile_pixels], static_cast<int>(pixel % tile_pixels)) < 0) continue;
      const auto own = records.subspan(pixel * sample_block, sample_block);
      const float scale = add_pixel(own, sums);
      for (std::size_t i = 0; visit && i < own.size(); ++i)
        visit(own[i], scale, static_cast<std::uint32_t>(sums.paths - i));
    }
  }
  for (double* sum : {&sums.variance, &sums.indirect_variance, &sums.indirect_light, &sums.bounces, &sums.brightness})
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
