#include "host/render/scheduler.h"

#include <gmock/gmock.h>

#include <condition_variable>
#include <future>
#include <mutex>
#include <random>

#include "host/backend/host_device.h"
#include "host/render/sampling.h"
#include "host/system/fail.h"

namespace cutrace {
namespace {

/// Traces nothing, and notes what it was asked. Each sample is worth its own number, and one ray. A tile's first pixel
/// also counts its samples, in alpha.
class RecordingDevice : public HostDevice {
 public:
  struct Task {
    std::vector<std::uint32_t> tiles;
    SampleRange samples;
  };

  explicit RecordingDevice(Traits traits = {}) { traits_ = std::move(traits); }

  DeviceMemory allocate(std::size_t bytes) override {
    return {new std::byte[bytes], [](const std::byte* memory) { delete[] memory; }};
  }

  std::uint64_t trace(const TraceJob& job, std::span<const std::uint32_t> tiles) override {
    if (before_task) before_task(tiles.size());
    const auto [first, count] = job.samples;
    for (std::size_t i = 0; i < tiles.size(); ++i) {
      const std::size_t start = (job.packed ? i : tiles[i]) * tile_pixels;
      if (job.aovs != nullptr) {
        job.aovs[start + tile_pixels - 1].id = tiles[i];
        continue;
      }
      glm::dvec4& sum = job.sums[start];
      if (job.overwrite) sum = glm::dvec4(0);
      EXPECT_EQ(sum.a, first) << "a tile gets its samples in order, on top of its own sums";
      sum += glm::dvec4(count * (first + (count - 1) / 2.0), 0, 0, count);
    }
    const std::scoped_lock lock(mutex_);
    if (job.sums != nullptr) tasks.push_back({{tiles.begin(), tiles.end()}, job.samples});
    return tiles.size() * count;
  }

  void probe(const SceneView& /*scene*/, std::span<const device::Ray> /*rays*/,
             std::span<device::ProbeHit> /*hits*/) override {}

  std::vector<Task> tasks;
  std::function<void(std::size_t tiles)> before_task;

 private:
  std::mutex mutex_;
};

/// Render buffers on the first of some devices, and a scheduler for all of them.
struct Bench {
  Bench(const std::vector<Device*>& devices, int width, int height, int views = 1)
      : settings(trace_settings({width, height}, {}, views)), buffers(*devices.front(), {.aovs{.id = true}}) {
    for (Device* device : devices) scenes.emplace_back(*device);
    scheduler.emplace(scenes);
    buffers.reset(settings.layout);
  }

  Sampled sample(const RenderGoal& goal) { return sample_color(*scheduler, settings, {}, goal, buffers); }

  TraceSettings settings;
  RenderBuffers buffers;
  std::vector<DeviceScene> scenes;
  std::optional<Scheduler> scheduler;
};

TEST(Scheduler, GivesEverySampleOnceAndCutsOnlyAtBlocks) {
  std::mt19937 random(1);
  const auto up_to = [&](int most) { return static_cast<std::uint32_t>(1 + random() % most); };
  for (int trial = 0; trial < 200; ++trial) {
    const Device::Traits traits{.full_load = up_to(300), .callers = static_cast<int>(up_to(2))};
    RecordingDevice first(traits);
    RecordingDevice second(traits);
    Bench bench(trial % 2 == 0 ? std::vector<Device*>{&first} : std::vector<Device*>{&first, &second}, up_to(150),
                up_to(90), up_to(3));
    const std::uint32_t tiles = bench.settings.layout.tiles();
    // The second call goes on from the first, so tiles take their sums from one device to the other.
    const std::uint32_t earlier = sample_block * (up_to(3) - 1);
    const std::uint32_t spp = earlier + up_to(3000);
    const std::uint64_t rays = bench.sample({static_cast<int>(earlier)}).rays;
    EXPECT_EQ(rays + bench.sample({static_cast<int>(spp)}).rays, std::uint64_t{spp} * tiles);
    sample_aovs(*bench.scheduler, bench.settings, {}, 1, 1, bench.buffers);

    for (std::size_t tile = 0; tile < tiles; ++tile) {
      ASSERT_EQ(bench.buffers.samples[tile], spp);
      ASSERT_EQ(bench.buffers.sums[tile * tile_pixels].r, spp * (spp - 1.0) / 2);
      ASSERT_EQ(bench.buffers.aovs[tile * tile_pixels + tile_pixels - 1].id, tile);
    }
    const auto blocks = [](std::uint32_t samples) { return (samples + sample_block - 1) / sample_block; };
    for (const RecordingDevice* device : {&first, &second}) {
      for (const RecordingDevice::Task& task : device->tasks) {
        ASSERT_EQ(task.samples.first % sample_block, 0U);
        const std::uint32_t round = task.samples.first < earlier ? earlier : spp - earlier;
        ASSERT_GE(task.tiles.size() * blocks(task.samples.count),
                  std::min(traits.full_load / 8, tiles * blocks(round)));
      }
    }
  }
}

TEST(Scheduler, StartsSmallAndThenFillsTheDevice) {
  RecordingDevice device({.full_load = 4000});
  Bench bench({&device}, 1000, 1000);
  bench.sample({256});
  const auto load = [](const RecordingDevice::Task& task) { return task.tiles.size() * task.samples.count / 16; };
  EXPECT_EQ(load(device.tasks.front()), 500U);
  for (const RecordingDevice::Task& task : std::span(device.tasks).subspan(1)) EXPECT_GE(load(task), 1000U);
}

// One device is stuck in its first task until the other has taken every other tile. That takes both at once, and tiles
// that go to whichever device is free.
TEST(Scheduler, KeepsSeveralDevicesBusy) {
  RecordingDevice slow;
  RecordingDevice quick;
  Bench bench({&slow, &quick}, 256, 256);
  std::mutex mutex;
  std::condition_variable changed;
  std::size_t slow_tiles = 0;
  std::size_t quick_tiles = 0;
  const auto note_and_wait = [&](std::size_t& count, std::size_t tiles, const std::function<bool()>& go_on) {
    std::unique_lock lock(mutex);
    count += tiles;
    changed.notify_all();
    if (!changed.wait_for(lock, std::chrono::seconds(30), go_on)) fail("the devices do not work at once");
  };
  slow.before_task = [&](std::size_t tiles) {
    note_and_wait(slow_tiles, tiles, [&] { return slow_tiles + quick_tiles == 1024; });
  };
  quick.before_task = [&](std::size_t tiles) { note_and_wait(quick_tiles, tiles, [&] { return slow_tiles > 0; }); };
  bench.sample({1});
  EXPECT_EQ(slow_tiles, 1U);
  EXPECT_EQ(quick_tiles, 1023U);
}

TEST(Scheduler, PassesOnADevicesFailure) {
  RecordingDevice sound;
  RecordingDevice lost;
  std::promise<void> tried;
  sound.before_task = [asked = tried.get_future().share()](std::size_t) { asked.wait(); };
  lost.before_task = [&](std::size_t) {
    tried.set_value();
    fail("the device is lost");
  };
  EXPECT_THROW(Bench({&sound, &lost}, 256, 256).sample({16}), Error);
}

TEST(Scheduler, GoesOnFromAnyStop) {
  RecordingDevice first({.full_load = 3});
  RecordingDevice second({.full_load = 3});
  Bench bench({&first, &second}, 64, 40);
  double last_share = 0;
  const RenderGoal one_task{.spp = 50, .progressive = true, .progress = [&](double share) {
                              EXPECT_GT(share, last_share);
                              last_share = share;
                              return false;
                            }};
  while (bench.sample(one_task).stopped) bench.scheduler.emplace(bench.scenes);
  EXPECT_EQ(last_share, 1);
  EXPECT_THAT(bench.buffers.samples, testing::Each(50U));
}

TEST(Scheduler, DoublesTheSamplesUnderATimeLimit) {
  RecordingDevice device({.full_load = 1000});
  Bench({&device}, 16, 16).sample({40, 1000});
  std::vector<std::uint32_t> counts;
  counts.reserve(device.tasks.size());
  for (const RecordingDevice::Task& task : device.tasks) counts.push_back(task.samples.count);
  EXPECT_THAT(counts, testing::ElementsAre(1, 1, 2, 4, 8, 16, 8));
}

TEST(Scheduler, LeavesNoPixelEmptyUnderTheShortestLimit) {
  RecordingDevice device;
  Bench bench({&device}, 300, 200);
  EXPECT_FALSE(bench.sample({64, 1e-9}).stopped);
  EXPECT_THAT(bench.buffers.samples, testing::Each(1U));
}

}  // namespace
}  // namespace cutrace
