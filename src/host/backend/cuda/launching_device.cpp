#include "host/backend/cuda/launching_device.h"

#include <tbb/parallel_for.h>

#include "host/system/scoped_timer.h"

namespace cutrace {

/// An idle launcher, for as long as this lives.
class LaunchingDevice::Lease {
 public:
  explicit Lease(LaunchingDevice& owner) : owner_(owner) {
    std::unique_lock lock(owner.mutex_);
    owner.returned_.wait(lock, [&] { return !owner.idle_.empty(); });
    launcher_ = std::move(owner.idle_.back());
    owner.idle_.pop_back();
  }

  ~Lease() {
    const std::lock_guard lock(owner_.mutex_);
    owner_.idle_.push_back(std::move(launcher_));
    owner_.returned_.notify_one();
  }

  Launcher* operator->() const { return launcher_.get(); }

 private:
  LaunchingDevice& owner_;
  std::unique_ptr<Launcher> launcher_;
};

void LaunchingDevice::set_up(std::string id, std::string name, std::uint32_t resident_threads,
                             std::vector<std::unique_ptr<Launcher>> launchers) {
  traits_ = {std::move(id),
             std::move(name),
             BvhLayout::compressed,
             device::thread_samples,
             resident_threads / tile_pixels,
             static_cast<int>(launchers.size())};
  idle_ = std::move(launchers);
}

void LaunchingDevice::load(const BakedScene& scene) {
  const ScopedTimer timer("upload");
  const BufferHeader& header = scene.header();
  const std::span<const std::byte> bytes = scene.bytes();
  bool has_fixed_part = header.fixed_hash == loaded_.fixed_hash && header.fixed_bytes == loaded_.fixed_bytes &&
                        header.offsets.accel.type == loaded_.offsets.accel.type;
  loaded_ = {};
  if (bytes.size() > capacity_) {
    // Other frames' parts may be a little larger.
    const std::size_t wanted = bytes.size() + (bytes.size() - header.fixed_bytes) / 2;
    capacity_ = 0;
    buffer_ = allocate(wanted);
    capacity_ = wanted;
    has_fixed_part = false;
  }
  const std::size_t start = has_fixed_part ? header.fixed_bytes : 0;
  upload(buffer_ + start, bytes.subspan(start));
  loaded_ = header;
  scene_ = scene.view(buffer_);
}

std::uint64_t LaunchingDevice::trace(const TraceSettings& settings, const Work& work, Film& film) {
  constexpr std::uint32_t block_size = device::thread_samples;
  constexpr std::uint32_t max_tiles = max_threads / tile_pixels;
  const Lease launcher(*this);
  std::uint64_t rays = 0;
  for (std::size_t first = 0; first < work.tiles.size(); first += max_tiles) {
    const auto tiles = work.tiles.subspan(first, std::min<std::size_t>(max_tiles, work.tiles.size() - first));
    const auto tile_count = static_cast<std::uint32_t>(tiles.size());
    const std::uint32_t launch_size = max_tiles / tile_count * block_size;
    for (std::uint32_t index = 0; index < work.samples.blocks(launch_size); ++index) {
      const SampleRange samples = work.samples.block(index, launch_size);
      const std::uint32_t blocks = samples.blocks(block_size);
      const auto outcome =
          launcher->trace({scene_, settings, tiles.data(), tile_count, samples}, blocks * tile_count * tile_pixels);
      rays += outcome.rays;
      const ScopedTimer timer("add to film");
      tbb::this_task_arena::isolate([&] {  // or this thread could start other work that waits for its launcher
        tbb::parallel_for(0U, tile_count, [&](std::uint32_t tile) {
          for (std::uint32_t block = 0; block < blocks; ++block) {
            film.add(tiles[tile], outcome.results + (block * tile_count + tile) * tile_pixels,
                     samples.block(block, block_size).count);
          }
        });
      });
    }
  }
  return rays;
}

std::uint64_t LaunchingDevice::trace_aovs(const TraceSettings& settings, const Work& work, std::span<Aovs> results) {
  constexpr std::size_t max_tiles = max_threads / tile_pixels * sizeof(glm::vec4) / sizeof(Aovs);
  const Lease launcher(*this);
  std::uint64_t rays = 0;
  for (std::size_t first = 0; first < work.tiles.size(); first += max_tiles) {
    const auto tile_count = static_cast<std::uint32_t>(std::min(max_tiles, work.tiles.size() - first));
    const auto outcome = launcher->trace_aovs({scene_, settings, &work.tiles[first], tile_count, work.samples},
                                              tile_count * tile_pixels);
    std::copy_n(outcome.results, tile_count * tile_pixels, &results[first * tile_pixels]);
    rays += outcome.rays;
  }
  return rays;
}

}  // namespace cutrace
