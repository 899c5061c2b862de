// What must give the same bytes, and what must give independent noise.
#include <tbb/task_arena.h>

#include <algorithm>
#include <set>

#include "device/kernel/pixel.h"
#include "device/pool/pool_loop.h"
#include "host/backend/cpu/tile_renderer.h"
#include "pictures/picture_test.h"

namespace cutrace::pictures {
namespace {

PICTURE_SUITE(Repeatability);

Scene busy_scene() {
  Scene scene = showcase(6);
  scene.film.width = 27;
  scene.film.height = 19;
  scene.camera.aperture = 0.1;
  scene.animation = {.duration = 1, .fps = 4, .shutter = 0.5};
  add(scene, Sphere{dvec3(-0.8, 0.5, 0), 0.5}, {.type = MaterialType::glass, .color = dvec3(1)});
  add(scene, Sphere{dvec3(0.8, 0.5, 0), 0.5}, {.type = MaterialType::brushed, .opacity = 0.7});
  add(scene, keep(scene, smooth_ball_mesh(6)), {.type = MaterialType::metal, .roughness = 0.3},
      {.scale = dvec3(0.5), .translate = going(dvec3(-1, 1.5, 0), dvec3(1, 1.5, 0))});
  add(scene, level_square(3, 1), glowing(dvec3(3)));
  add(scene, PointLight{going(dvec3(2, 2, 2), dvec3(-2, 2, 2)), going(dvec3(1), dvec3(5))});
  return scene;
}

TEST_P(Repeatability, OneThreadAndTwoGiveTheSameBytes) {
  const Scene scene = busy_scene();
  on_each_device([&](Device& device) {
    const auto with_threads = [&](int threads) {
      return tbb::task_arena(threads).execute([&] { return Rig(device, scene).trace({0, 37}).pixels; });
    };
    EXPECT_TRUE(with_threads(1) == with_threads(2));
  });
}

TEST(InstructionSets, EachThatThisProcessorRunsAgreesWithTheReference) {
  Scene scene = busy_scene();
  add(scene, Box{dvec3(-0.2, 0, 0.5), dvec3(0.2, 0.6, 0.9)}, {.type = MaterialType::principled, .roughness = 0.4});
  const Estimate expected = by_reference(scene, {}, 0.02);
  for (const TileRenderer* renderer : usable_tile_renderers()) {
    EXPECT_TRUE(agree(Rig(*open_cpu(*renderer), scene).estimate(0.02), expected)) << renderer->instruction_set;
  }
}

TEST_P(Repeatability, ARegionHasTheBytesOfTheWholePicture) {
  const Scene scene = busy_scene();
  on_each_device([&](Device& device) {
    Rig rig(device, scene);
    const Picture whole = rig.trace({0, 20});
    for (const Region region : {Region{3, 5, 13, 9}, Region{26, 18, 1, 1}, Region{8, 0, 19, 16}}) {
      rig.settings.layout.region = region;
      const Picture part = rig.trace({0, 20});
      for (int i = 0; i < std::ssize(part.pixels); ++i) {
        const int place = (region.y + i / region.width) * whole.width + region.x + i % region.width;
        ASSERT_TRUE(part.pixels[i] == whole.pixels[place]) << "pixel " << i << " of the region at x " << region.x;
      }
    }
  });
}

TEST_P(Repeatability, WorkCutAtSampleBlocksGivesTheSameBytesAndRays) {
  Scene scene = busy_scene();
  scene.film.height = 9;
  on_each_device([&](Device& device) {
    const Rig rig(device, scene);
    const std::uint32_t block = sample_block;
    std::vector<std::uint32_t> tiles = rig.all_tiles();
    const RenderBuffers whole = rig.make_buffers();
    const std::uint64_t rays = device.trace(rig.job({0, 3 * block + 1}, whole, true), tiles);

    std::ranges::reverse(tiles);
    const RenderBuffers parts = rig.make_buffers();
    std::uint64_t part_rays = 0;
    for (const SampleRange samples : {SampleRange{0, block}, {block, 2 * block}, {3 * block, 1}}) {
      part_rays += device.trace(rig.job(samples, parts, samples.first == 0), std::span(tiles).first(3));
      part_rays += device.trace(rig.job(samples, parts, samples.first == 0), std::span(tiles).subspan(3));
    }
    EXPECT_TRUE(rig.picture_of(parts).pixels == rig.picture_of(whole).pixels);
    EXPECT_EQ(part_rays, rays);
  });
}

// A lone thread is the reference: it traces each ray to its end, and each path to its end.
TEST(Pool, GivesEverySampleOfTheSimpleLoopInAnyOrderOfTheLanes) {
  constexpr device::Features all = device::with_bvhs;
  Scene scene = busy_scene();
  const Shape ball = keep(scene, smooth_ball_mesh(8));
  for (const double x : {-0.5, 0.0, 0.5}) add(scene, ball, {}, {.scale = dvec3(0.4), .translate = dvec3(x, 0.4, 1)});
  const std::unique_ptr<Device> emulated = open_emulated_gpu();
  const Rig rig(*emulated, scene);
  const std::vector<std::uint32_t> tiles = rig.all_tiles();
  const device::Launch launch{
      rig.view(), rig.settings, tiles.data(), static_cast<std::uint32_t>(tiles.size()), {14, 5}};

  std::vector<glm::vec4> expected(std::size_t{launch.pixel_count()} * launch.samples.count);
  std::array<device::Siblings, CUTRACE_SHARED_STACK> stack{};
  std::uint32_t rays = 0;
  for (std::uint32_t task = 0; task < launch.task_count(); ++task)
    rays += device::trace_task<all>(launch, task, {stack.data(), 1}, expected.data());
  ASSERT_GT(rays, 2 * launch.samples.count * scene.film.width * scene.film.height);

  for (const std::uint32_t seed : {1, 2}) {
    std::vector results(expected.size(), glm::vec4(-1));
    const auto memory = std::make_unique<device::PoolMemory>();
    device::Warp warp(seed);
    std::uint32_t takings = 0;
    EXPECT_EQ(device::PoolLoop<all>(launch, results.data(), takings, warp, *memory).run(), rays);
    EXPECT_TRUE(results == expected);
  }
}

TEST(Pool, TheHostRunsEachLaneOnceAndInOrdersThatDiffer) {
  device::Warp warp(3);
  std::set<std::vector<int>> orders;
  for (int i = 0; i < 20; ++i) {
    std::vector<int> order;
    warp.each([&](int lane) { order.push_back(lane); });
    EXPECT_EQ(std::set(order.begin(), order.end()).size(), device::warp_size);
    orders.insert(order);
  }
  EXPECT_GT(orders.size(), 15);
}

// The picture has 12 tiles, and its samples lie in 4 blocks. The limits split it by tiles, by samples and by both.
TEST(Launches, GiveTheSameBytesWhereverTheySplit) {
  const Scene scene = busy_scene();
  const auto results = [&](std::uint32_t max_tiles, bool packed) {
    const std::unique_ptr<Device> device = open_emulated_gpu(max_tiles * tile_pixels);
    const Rig rig(*device, scene);
    const RenderBuffers buffers = rig.make_buffers();
    std::vector<std::uint32_t> tiles = rig.all_tiles();
    if (!packed) std::ranges::reverse(tiles);
    TraceJob job = rig.job({5, 3 * sample_block}, buffers, true);
    job.packed = packed;
    std::uint64_t rays = device->trace(job, tiles);
    job.aovs = buffers.aovs;
    rays += device->trace(job, tiles);
    const auto aovs = std::as_bytes(std::span(buffers.aovs, tiles.size() * tile_pixels));
    return std::tuple(rig.picture_of(buffers).pixels, std::vector(aovs.begin(), aovs.end()), rays);
  };
  const auto whole = results(48, false);
  for (const std::uint32_t max_tiles : {1, 5, 12, 30}) {
    for (const bool packed : {false, true})
      EXPECT_TRUE(results(max_tiles, packed) == whole) << max_tiles << " " << packed;
  }
}

TEST_P(Repeatability, WorkCutAnywhereAgreesToRounding) {
  const Scene scene = busy_scene();
  on_each_device([&](Device& device) {
    const Rig rig(device, scene);
    const Picture whole = rig.trace({0, 21});
    const Picture start = rig.trace({0, 3});
    const Picture rest = rig.trace({3, 18});
    for (std::size_t i = 0; i < whole.pixels.size(); ++i) {
      ASSERT_LT(distance(start.pixels[i] + rest.pixels[i], whole.pixels[i]), 1e-5 * length(whole.pixels[i]));
    }
  });
}

TEST_P(Repeatability, AFrameIsTheSameAloneAndAfterOthers) {
  const Scene scene = busy_scene();
  on_each_device([&](Device& device) {
    const Picture alone = Rig(device, scene, 0.5).trace({0, 4});
    Rig rig(device, scene, 0.25);
    EXPECT_FALSE(rig.trace({0, 4}).pixels == alone.pixels);
    rig.pose(2);
    rig.pose(0.5);
    EXPECT_TRUE(rig.trace({0, 4}).pixels == alone.pixels);
  });
}

TEST_P(Repeatability, AViewIsTheSameAloneAndAmongOthers) {
  const Scene scene = busy_scene();
  const std::array<View, 2> views{view_at(scene, scene.camera, 0),
                                  view_at(scene, {.position = dvec3(3, 2, 0), .height = 3.0}, 0)};
  on_each_device([&](Device& device) {
    const Picture both = Rig(device, scene, 0, Accel::wide, views).trace({0, 4});
    const Picture second = Rig(device, scene, 0, Accel::wide, std::span(views).last(1)).trace({0, 4});
    EXPECT_TRUE(std::ranges::equal(second.pixels, std::span(both.pixels).last(second.pixels.size())));
  });
}

/// Of two pictures of noise about one mean, with the second moved by `shift` pixels; in standard errors.
double correlation(const Picture& a, const Picture& b, std::size_t shift = 0) {
  const std::size_t count = a.pixels.size();
  dvec2 mean(0);
  for (std::size_t i = 0; i < count; ++i) mean += dvec2(a.pixels[i].r, b.pixels[i].r) / static_cast<double>(count);
  dvec3 moments(0);
  for (std::size_t i = 0; i < count; ++i) {
    const dvec2 noise = dvec2(a.pixels[i].r, b.pixels[(i + shift) % count].r) - mean;
    moments += dvec3(noise * noise, noise.x * noise.y);
  }
  return std::abs(moments.z) / std::sqrt(moments.x * moments.y / static_cast<double>(count));
}

TEST_P(Repeatability, SeedsStreamsAndPixelsHaveIndependentNoise) {
  Scene scene = floor_from_above();
  scene.film.width = scene.film.height = 96;
  scene.environment = GradientSky{dvec3(0), dvec3(1)};
  on_each_device([&](Device& device) {
    const auto noise = [&](std::uint64_t seed, std::uint64_t stream) {
      View view = view_at(scene, scene.camera, 0);
      view.stream = stream;
      Rig rig(device, scene, 0, Accel::wide, {&view, 1});
      rig.settings.seed = seed;
      return rig.trace({0, 1});
    };
    constexpr double limit = 5.5;
    constexpr std::uint64_t high_bit = 1ULL << 40U;
    const Picture first = noise(0, 0);
    EXPECT_GT(correlation(first, noise(0, 0)), limit);
    for (const Picture& other : {noise(1, 0), noise(0, 1), noise(1, 1), noise(high_bit, 0), noise(0, high_bit)}) {
      for (const std::size_t shift : {0, 1, 96 * 96 - 1}) EXPECT_LT(correlation(first, other, shift), limit);
    }
    EXPECT_LT(correlation(noise(1, 0), noise(0, 1)), limit);
    for (const std::size_t shift : {1, 8, 96, 8 * 96}) EXPECT_LT(correlation(first, first, shift), limit);
  });
}

}  // namespace
}  // namespace cutrace::pictures
