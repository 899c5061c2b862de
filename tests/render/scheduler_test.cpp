#include "host/render/scheduler.h"

#include <gmock/gmock.h>

#include <mutex>
#include <random>
#include <thread>

#include "host/render/sampling.h"
#include "host/system/fail.h"

namespace cutrace {
namespace {

/// Traces nothing, and notes what it was asked. Each sample is worth its own number, and one ray.
class RecordingDevice : public Device {
 public:
  struct Task {
    std::vector<std::uint32_t> tiles;
    SampleRange samples;
  };

  explicit RecordingDevice(Traits traits) : traits_(std::move(traits)) {}

  [[nodiscard]] const Traits& traits() const override { return traits_; }
  void load(const BakedScene& /*scene*/) override {}

  std::uint64_t trace(const TraceSettings& /*settings*/, const Work& work, Film& film) override {
    if (broken) fail("the device is lost");
    const std::vector sums(tile_pixels,
                           glm::dvec4(work.samples.count * (work.samples.first + (work.samples.count - 1) / 2.0)));
    for (const std::uint32_t tile : work.tiles) {
      EXPECT_EQ(film.samples()[tile], work.samples.first) << "a tile gets its samples in order";
      film.add(tile, sums.data(), work.samples.count);
    }
    std::this_thread::sleep_for(delay);
    const std::scoped_lock lock(mutex_);
    pieces.push_back({{work.tiles.begin(), work.tiles.end()}, work.samples});
    return work.tiles.size() * work.samples.count;
  }

  std::uint64_t trace_aovs(const TraceSettings& /*settings*/, const Work& work, std::span<Aovs> results) override {
    for (std::size_t i = 0; i < results.size(); ++i) results[i].id = work.tiles[i / tile_pixels];
    return 0;
  }

  std::vector<Task> pieces;
  std::chrono::microseconds delay{0};
  bool broken = false;

 private:
  Traits traits_;
  std::mutex mutex_;
};

TraceSettings settings_of(int width, int height, int views = 1) { return trace_settings({width, height}, {}, views); }

TEST(Scheduler, GivesEverySampleOnceAndCutsOnlyAtBlocks) {
  std::mt19937 random(1);
  const auto up_to = [&](int most) { return static_cast<std::uint32_t>(1 + random() % most); };
  for (int trial = 0; trial < 200; ++trial) {
    const Device::Traits traits{
        .sample_block = up_to(32), .full_load = up_to(300), .callers = static_cast<int>(up_to(2))};
    RecordingDevice first(traits);
    RecordingDevice second(traits);
    Scheduler scheduler(trial % 2 == 0 ? std::vector<Device*>{&first} : std::vector<Device*>{&first, &second});
    const TraceSettings settings = settings_of(up_to(150), up_to(90), up_to(3));
    RenderBuffers buffers(settings.layout, {.aovs{.id = true}});
    const std::uint32_t spp = up_to(3000);

    EXPECT_EQ(sample_color(scheduler, settings, {spp}, buffers).rays, std::uint64_t{spp} * settings.layout.tiles());
    sample_aovs(scheduler, settings, {}, buffers);
    for (std::uint32_t tile = 0; tile < settings.layout.tiles(); ++tile) {
      ASSERT_EQ(buffers.film.samples()[tile], spp);
      ASSERT_EQ(buffers.film.sums()[tile * tile_pixels].r, spp * (spp - 1.0) / 2);
      ASSERT_EQ(buffers.aovs[tile * tile_pixels + tile_pixels - 1].id, tile);
    }
    const auto blocks = [&](std::uint32_t samples) {
      return (samples + traits.sample_block - 1) / traits.sample_block;
    };
    for (const RecordingDevice* device : {&first, &second}) {
      for (const RecordingDevice::Task& task : device->pieces) {
        ASSERT_EQ(task.samples.first % traits.sample_block, 0U);
        ASSERT_GE(task.tiles.size() * blocks(task.samples.count),
                  std::min(traits.full_load, settings.layout.tiles() * blocks(spp)));
      }
    }
  }
}

TEST(Scheduler, KeepsSeveralDevicesBusy) {
  RecordingDevice first({});
  RecordingDevice second({});
  first.delay = second.delay = std::chrono::milliseconds(10);
  Scheduler scheduler({&first, &second});
  const TraceSettings settings = settings_of(256, 256);
  RenderBuffers buffers(settings.layout, {});
  sample_color(scheduler, settings, {16}, buffers);
  EXPECT_THAT(first.pieces, testing::Not(testing::IsEmpty()));
  EXPECT_THAT(second.pieces, testing::Not(testing::IsEmpty()));
}

TEST(Scheduler, PassesOnADevicesFailure) {
  RecordingDevice sound({});
  RecordingDevice lost({});
  sound.delay = std::chrono::milliseconds(20);
  lost.broken = true;
  Scheduler scheduler({&sound, &lost});
  const TraceSettings settings = settings_of(256, 256);
  RenderBuffers buffers(settings.layout, {});
  EXPECT_THROW(sample_color(scheduler, settings, {16}, buffers), Error);
}

TEST(Scheduler, GoesOnFromAnyStop) {
  RecordingDevice device({.sample_block = 4, .full_load = 3});
  const TraceSettings settings = settings_of(64, 40);
  RenderBuffers buffers(settings.layout, {});
  double last_share = 0;
  const SamplingPlan one_piece{.spp = 50, .progressive = true, .progress = [&](double share) {
                                 EXPECT_GT(share, last_share);
                                 last_share = share;
                                 return false;
                               }};
  for (bool stopped = true; stopped;) {
    Scheduler fresh({&device});
    stopped = sample_color(fresh, settings, one_piece, buffers).stopped;
  }
  EXPECT_EQ(last_share, 1);
  EXPECT_THAT(buffers.film.samples(), testing::Each(50U));
}

TEST(Scheduler, DoublesTheSamplesUnderATimeLimit) {
  RecordingDevice device({.sample_block = 16, .full_load = 1000});
  Scheduler scheduler({&device});
  const TraceSettings settings = settings_of(16, 16);
  RenderBuffers buffers(settings.layout, {});
  sample_color(scheduler, settings, sampling_plan({.spp = 40}, {.time_limit = 1000}), buffers);
  std::vector<std::uint32_t> counts;
  counts.reserve(device.pieces.size());
  for (const RecordingDevice::Task& task : device.pieces) counts.push_back(task.samples.count);
  EXPECT_THAT(counts, testing::ElementsAre(1, 1, 2, 4, 8, 16, 8));
}

TEST(Scheduler, LeavesNoPixelEmptyUnderTheShortestLimit) {
  RecordingDevice device({});
  Scheduler scheduler({&device});
  const TraceSettings settings = settings_of(300, 200);
  RenderBuffers buffers(settings.layout, {});
  EXPECT_FALSE(sample_color(scheduler, settings, sampling_plan({}, {.time_limit = 1e-9}), buffers).stopped);
  EXPECT_THAT(buffers.film.samples(), testing::Each(1U));
}

}  // namespace
}  // namespace cutrace
