#include "host/render/splats.h"

#include <atomic>
#include <mutex>

#include "host/system/scoped_timer.h"
#include "host/system/together.h"

namespace cutrace {
namespace {

using device::SplatSum;

/// Traces the light paths of a range of samples, for each view.
std::uint64_t trace_samples(const DeviceScene& scene, const TraceSettings& settings, device::LightPaths paths,
                            std::uint64_t for_each_sample, SampleRange samples) {
  constexpr std::uint64_t max_launch = 1 << 24;
  TraceJob job{.scene = scene.view(), .settings = settings};
  const std::uint64_t end = (samples.first + samples.count) * for_each_sample;
  std::uint64_t rays = 0;
  for (; paths.view < settings.layout.views; ++paths.view) {
    for (paths.first = samples.first * for_each_sample; paths.first < end; paths.first += paths.count) {
      paths.count = static_cast<std::uint32_t>(std::min(end - paths.first, max_launch));
      job.light_paths = paths;
      rays += scene.device().trace(job, {});
    }
    paths.splats += std::size_t{1} * settings.layout.region.width * settings.layout.region.height;
  }
  return rays;
}

}  // namespace

void SplatBuffer::reset(std::size_t pixels) {
  pixels_ = pixels;
  sums_ = nullptr;
  count = {};
}

std::vector<SplatSum> SplatBuffer::download() const {
  std::vector<SplatSum> copy(sums_ != nullptr ? pixels_ : 0);
  if (!copy.empty()) device_->download(copy.data(), sums_, std::span(copy).size_bytes());
  return copy;
}

void SplatBuffer::upload(std::span<const SplatSum> sums) {
  sums_ = sums.empty() ? nullptr : const_cast<SplatSum*>(buffer_.assign(*device_, sums));
}

std::uint64_t SplatBuffer::trace(std::span<const DeviceScene> scenes, const TraceSettings& settings,
                                 const LearnedCaustics& caustics, std::uint32_t end,
                                 const std::function<bool()>& go_on) {
  if (caustics.light_paths == 0) count.samples = std::max(count.samples, end);
  if (count.samples >= end) return 0;
  const ScopedTimer timer("light paths");
  if (sums_ == nullptr) {
    upload(std::vector<SplatSum>(pixels_));
    count.scale = caustics.splat_scale;
  }
  std::mutex mutex;
  std::atomic<bool> stopped = false;
  std::atomic<std::uint64_t> rays = 0;
  // Any other device has sums of its own, which are added afterward.
  std::vector<SplatBuffer> others;
  others.reserve(scenes.size());
  for (const DeviceScene& scene : scenes.subspan(1)) others.emplace_back(scene.device()).reset(pixels_);
  const auto feed = [&](std::size_t index) {
    SplatBuffer& own = index == 0 ? *this : others[index - 1];
    const auto take = [&](std::uint32_t most) {
      const std::scoped_lock lock(mutex);
      if (own.sums_ != nullptr && count.samples > 0 && !stopped && !go_on()) stopped = true;
      const SampleRange taken{count.samples, stopped ? 0 : std::min(most, end - count.samples)};
      count.samples += taken.count;
      return taken;
    };
    std::uint32_t at_once = 1;
    for (SampleRange samples; (samples = take(at_once)).count > 0;) {
      if (own.sums_ == nullptr) own.upload(std::vector<SplatSum>(pixels_));
      const ScopedTimer task("task");
      rays += trace_samples(scenes[index], settings, {.splats = own.sums_, .scale = count.scale}, caustics.light_paths,
                            samples);
      if (task.seconds() < 0.03) at_once = 2 * samples.count;
    }
  };
  run_together(scenes.size(), feed, [&] { stopped = true; });
  if (others.empty()) return rays;
  std::vector<SplatSum> total = download();
  for (const SplatBuffer& other : others) {
    const std::vector<SplatSum> part = other.download();
    for (std::size_t i = 0; i < 3 * part.size(); ++i) total[i / 3][i % 3] += part[i / 3][i % 3];
  }
  upload(total);
  return rays;
}

}  // namespace cutrace
