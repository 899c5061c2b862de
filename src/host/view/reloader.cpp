#include "host/view/reloader.h"

#include <algorithm>

#include "host/system/fail.h"

namespace cutrace::view {
namespace {

/// A scene's own count of samples is often low, and a resting view has time for more.
constexpr int least_spp = 1024;

}  // namespace

Reloader::Reloader(ViewJob job) : job_(std::move(job)) {
  job_.inputs.check();
  for (const std::filesystem::path& file : job_.inputs.files) {
    if (std::error_code error; !exists(status(file, error)))
      fail("{}: cannot read: {}", file.string(), error.message());
  }
  watch_.add(job_.inputs.files);
  load();
}

void Reloader::poll() {
  const std::unique_lock lock(loading_, std::try_to_lock);
  if (lock && (watch_.changed() || Clock::now() >= next_retry_)) load();
}

Reloader::State Reloader::state() const {
  const std::scoped_lock lock(mutex_);
  return state_;
}

void Reloader::load() {
  const Clock::time_point start = Clock::now();
  State next = state();
  try {
    Scene scene = load_inputs(job_.inputs);
    scene.film.spp = job_.inputs.film.spp.value_or(std::max(scene.film.spp, least_spp));
    watch_.add(scene.sources);
    watch_.add(scene.missing_sources);
    std::ranges::for_each(scene.warnings, job_.warn);
    next = {std::make_shared<LiveScene>(std::move(scene), job_.devices, job_.options), next.version + 1};
    next_retry_ = Clock::time_point::max();
  } catch (const std::exception& error) {
    if (std::exchange(next.error, error.what()) != error.what()) job_.warn(next.error);
    // The mistake may lie in a file that is not watched yet. The retries take at most a tenth of the time.
    next_retry_ = Clock::now() + std::chrono::seconds(1) + 9 * (Clock::now() - start);
  }
  const std::scoped_lock lock(mutex_);
  std::swap(state_, next);
}

}  // namespace cutrace::view
