#include "cutrace/context.h"

#include <gmock/gmock.h>

#include <atomic>
#include <glm/gtc/matrix_transform.hpp>

#include "cutrace/save.h"
#include "host/import/scene_file/scene_file.h"
#include "host/render/devices.h"
#include "render/pixels.h"
#include "render/test_scenes.h"
#include "support/forwarding_device.h"
#include "support/message_of.h"
#include "support/scratch_folder.h"

namespace cutrace {
namespace {

using glm::dvec3;
using testing::HasSubstr;

View looking(const dvec3& from, const dvec3& at, std::uint64_t stream = 0) {
  return {.to_world = glm::inverse(glm::lookAt(from, at, dvec3(0, 1, 0))), .stream = stream};
}

Picture picture_of(RenderContext& context, int view = 0) {
  EXPECT_TRUE(context.render());
  Picture picture;
  context.resolve(picture, view);
  return picture;
}

bool same_pixels(const Picture& a, const Picture& b) {
  return a.color.pixels == b.color.pixels &&
         std::ranges::equal(std::as_bytes(std::span(a.aovs.pixels)), std::as_bytes(std::span(b.aovs.pixels)));
}

template <class T>
Keyed<T> changing(const T& from, const T& to) {
  return {{{0, from}, {1, to}}, Ease::linear};
}

/// The ball's scene inside a box whose only opening is a skylight.
Scene room_scene() {
  Scene scene = parse_scene(ball_scene);
  const dvec3 corner(-4, -1, -4);
  const dvec3 x(8, 0, 0);
  const dvec3 y(0, 7, 0);
  const dvec3 z(0, 0, 10);
  for (const Quad& wall :
       {Quad{corner, x, z}, Quad{corner, x, y}, Quad{corner + z, x, y}, Quad{corner, y, z}, Quad{corner + x, y, z},
        Quad{corner + y, x, 0.4 * z}, Quad{corner + y + 0.6 * z, x, 0.4 * z}})
    scene.objects.push_back({wall});
  scene.film.spp = 4;
  return scene;
}

/// Counts what a device is asked to do.
class CountingDevice : public ForwardingDevice {
 public:
  using ForwardingDevice::ForwardingDevice;

  void upload(void* to, const void* from, std::size_t bytes) override {
    uploaded += bytes;
    ForwardingDevice::upload(to, from, bytes);
  }
  void download(void* to, const void* from, std::size_t bytes) override {
    downloaded += bytes;
    ForwardingDevice::download(to, from, bytes);
  }
  void probe(const SceneView& scene, std::span<const device::Ray> rays, std::span<device::ProbeHit> hits) override {
    probed += rays.size();
    ForwardingDevice::probe(scene, rays, hits);
  }

  std::uint64_t trace(const TraceJob& job, std::span<const std::uint32_t> tiles) override {
    if (job.scene.view_lightings.size < least_lightings) least_lightings = job.scene.view_lightings.size;
    return ForwardingDevice::trace(job, tiles);
  }

  std::atomic<std::uint32_t> least_lightings = ~0U;
  std::atomic<std::size_t> uploaded = 0;
  std::atomic<std::size_t> downloaded = 0;
  std::atomic<std::size_t> probed = 0;
};

struct Contexts : testing::TestWithParam<std::string> {
  void SetUp() override {
    if (GetParam() == "cuda" && survey_gpus().gpus.empty()) GTEST_SKIP() << "No usable GPU.";
    devices = open_devices(GetParam());
    renderer.emplace(devices);
    scene.film.spp = 4;
  }

  Devices devices;
  std::optional<Renderer> renderer;
  Scene scene = parse_scene(ball_scene);
  RenderOptions with_aovs{.transparent = true, .aovs = {true, true, true, true}};
  std::vector<View> views{looking({0, 1, 5}, {0, 1, 0}, 1), looking({3, 2, 3}, {0, 1, 0}, 2),
                          looking({-3, 4, 1}, {0, 0, 0}, 3)};
};

INSTANTIATE_TEST_SUITE_P(, Contexts, testing::Values("cpu", "emulated", "cuda"),
                         [](const auto& info) { return info.param == "cuda" ? "Gpu" : info.param; });

/// A sky image with one bright texel.
ImageSky spotted_sky(int width) {
  ImageSky sky{{width, width / 2, std::vector(width * width / 2, glm::vec4(0.2F))}};
  sky.image.pixels[width * (width / 8) + 3] = glm::vec4(300);
  return sky;
}

TEST_P(Contexts, AViewsPixelsDoNotDependOnTheLightingOfOthers) {
  const std::vector<ViewLighting> lightings{
      {PreparedSky(spotted_sky(16)), 30},
      {PreparedSky(), 0, {SphereLamp{{0, 5, 2}, dvec3(9), 0.5}}},
      {PreparedSky(spotted_sky(32)), 0, {QuadLamp{{0, 4, 0}, {2, 0, 0}, {0, 0, 2}}}}};
  RenderContext context(scene, *renderer);
  context.set_cameras(views);
  const Picture own = picture_of(context, 1);
  context.set_lighting(lightings);
  const std::vector together{picture_of(context, 0), picture_of(context, 1), picture_of(context, 2)};
  EXPECT_FALSE(same_pixels(together[1], own));
  for (int view = 0; view < 3; ++view) {
    context.select_views(view, 1);
    EXPECT_THAT(message_of([&] { context.set_lighting(lightings), context.render(); }), HasSubstr("3 lightings"));
    context.set_lighting(std::span(lightings).subspan(view, 1));
    EXPECT_TRUE(same_pixels(picture_of(context), together[view])) << view;
  }
  context.select_views(0, 3);
  context.set_lighting(std::span<const ViewLighting>());
  EXPECT_TRUE(same_pixels(picture_of(context, 1), own));
}

TEST_P(Contexts, OneLightingForAllIsTheScenesOwnWithItsPortals) {
  Scene room = room_scene();
  room.objects.erase(room.objects.begin() + 2);
  room.environment = spotted_sky(16);
  const Picture own = renderer->render(room);
  const ViewLighting lighting{PreparedSky(std::exchange(room.environment, {}))};
  RenderContext context(room, *renderer);
  context.set_lighting(lighting);
  EXPECT_TRUE(same_pixels(picture_of(context), own));
}

TEST_P(Contexts, ViewsWithOtherLightsShareALaunchAndASkyIsUploadedOnce) {
  const auto counting = std::make_shared<CountingDevice>(devices.all.front());
  RenderContext context(scene, Renderer(Devices{{counting}}));
  context.set_cameras(views);
  const PreparedSky sky(spotted_sky(256));
  for (const bool again : {false, true}) {
    counting->uploaded = 0;
    context.set_lighting(std::vector<ViewLighting>{{sky, 10}, {sky, again ? 20.0 : 30.0}, {}});
    context.render();
    EXPECT_LT(counting->uploaded, again ? sky.bytes() / 10 : 2 * sky.bytes());
  }
  EXPECT_EQ(counting->least_lightings, 3U);
}

TEST_P(Contexts, LightingIsCheckedAndCountsInACheckpoint) {
  RenderContext context(scene, *renderer);
  const auto refusal = [&](const ViewLighting& lighting) {
    return message_of([&] { context.set_lighting(lighting); });
  };
  EXPECT_THAT(refusal({.lamps = std::vector<Lamp>(5)}), HasSubstr("the limit is 4"));
  EXPECT_THAT(refusal({.lamps = {SphereLamp{.position = dvec3(NAN)}}}), HasSubstr("must be finite"));
  EXPECT_THAT(refusal({.lamps = {QuadLamp{.radiance = dvec3(-1)}}}), HasSubstr("not negative"));
  EXPECT_THROW(PreparedSky(ImageSky{{2, 2, {}}}), Error);
  const ScratchFolder folder;
  context.set_lighting(ViewLighting{PreparedSky(spotted_sky(16))});
  context.render();
  context.save(folder.path() / "a");
  context.set_lighting(ViewLighting{PreparedSky(spotted_sky(16))});
  context.load(folder.path() / "a");
  EXPECT_EQ(context.stats().samples, 4);
  context.set_lighting(ViewLighting{PreparedSky(spotted_sky(16)), 1});
  EXPECT_THROW(context.load(folder.path() / "a"), Error);
}

TEST_P(Contexts, AMatrixCameraSeesWhatTheScenesOwnDoes) {
  RenderContext context(scene, *renderer, with_aovs);
  const Picture own = picture_of(context);
  EXPECT_TRUE(same_pixels(own, renderer->render(scene, with_aovs)));
  View scaled = looking({0, 1, 5}, {0, 1, 0});
  scaled.to_world = glm::scale(scaled.to_world, dvec3(2));
  context.set_cameras({&scaled, 1});
  EXPECT_TRUE(same_pixels(picture_of(context), own));
  context.set_cameras(std::span(views).last(1));
  EXPECT_FALSE(same_pixels(picture_of(context), own));
  context.set_cameras({});
  EXPECT_TRUE(same_pixels(picture_of(context), own));
}

TEST_P(Contexts, AViewIsTheSameInAnySelection) {
  scene = room_scene();
  RenderContext context(scene, *renderer, with_aovs);
  context.set_cameras(views);
  const std::array all{picture_of(context, 0), picture_of(context, 1), picture_of(context, 2)};
  EXPECT_FALSE(same_pixels(all[1], all[2]));
  context.select_views(1, 2);
  EXPECT_TRUE(same_pixels(picture_of(context, 0), all[1]));
  EXPECT_TRUE(same_pixels(picture_of(context, 1), all[2]));
}

TEST_P(Contexts, PortalsNeverDependOnEarlierCameras) {
  scene = room_scene();
  const View outside = looking({20, 20, 20}, {0, 0, 0});
  RenderContext travelling(scene, *renderer);
  for (const View& view : {views[0], outside, views[1]}) {
    RenderContext fresh(scene, *renderer);
    fresh.set_cameras({&view, 1});
    travelling.set_cameras({&view, 1});
    EXPECT_TRUE(same_pixels(picture_of(travelling), picture_of(fresh)));
  }
}

TEST_P(Contexts, ATimeIsTheSameWhateverCameBefore) {
  const std::array<std::function<void(Scene&)>, 7> animations{
      [](Scene& s) { s.camera.position = changing(dvec3(0, 1, 5), dvec3(2, 2, 4)); },
      [](Scene& s) { s.objects[1].transform.translate = changing(dvec3(0), dvec3(1, 0, 0)); },
      [](Scene& s) { s.objects[2].transform.translate = changing(dvec3(0), dvec3(-3, 0, 0)); },
      [](Scene& s) { s.materials[s.objects[1].material].color = changing(dvec3(0), dvec3(1)); },
      [](Scene& s) { s.materials[s.objects[1].material].emission = changing(dvec3(0), dvec3(3)); },
      [](Scene& s) { s.environment = ConstantSky{changing(dvec3(0), dvec3(2))}; },
      [](Scene& s) { s.objects.push_back({PointLight{changing(dvec3(0, 3, 2), dvec3(1, 2, 2)), dvec3(9)}}); }};
  for (std::size_t i = 0; i <= animations.size(); ++i) {
    scene = room_scene();
    scene.film = {16, 8, 2, 2};
    // The last round has all of the animations at once.
    for (std::size_t j = 0; j < animations.size(); ++j) {
      if (i == j || i == animations.size()) animations[j](scene);
    }
    scene.animation.shutter = i == animations.size() ? 1 : 0;
    RenderContext context(scene, *renderer, {}, 0.5);
    const Picture middle = picture_of(context);
    for (const double time : {1.0, 0.0}) {
      context.set_time(time);
      const Picture later = picture_of(context);
      EXPECT_FALSE(same_pixels(later, middle)) << "animation " << i;
      EXPECT_TRUE(same_pixels(later, renderer->render(scene, {}, {time}))) << "animation " << i << " at " << time;
    }
  }
}

TEST_P(Contexts, SamplesAddUp) {
  RenderContext context(scene, *renderer);
  for (const int spp : {16, 16, 40}) EXPECT_TRUE(context.render({.spp = spp}));
  EXPECT_EQ(context.stats().samples, 40);
  Picture picture;
  context.resolve(picture);
  scene.film.spp = 40;
  EXPECT_TRUE(same_pixels(picture, renderer->render(scene)));
  EXPECT_EQ(context.stats().rays, renderer->stats().rays);
}

TEST_P(Contexts, TwoTakeTurnsOnOneDevice) {
  const Scene room = room_scene();
  RenderContext first(scene, *renderer);
  RenderContext second(room, *renderer);
  const Picture expected = renderer->render(scene);
  renderer.reset();
  devices = {};
  second.render();
  EXPECT_TRUE(same_pixels(picture_of(first), expected));
}

TEST_P(Contexts, ResolvesAllViewsToHostOrDeviceMemory) {
  scene.film.exposure = 0.5;
  RenderContext context(scene, *renderer, with_aovs);
  context.set_cameras(views);
  context.render();
  const std::size_t each = std::size_t{1} * scene.film.width * scene.film.height;
  std::vector<glm::vec4> color(3 * each);
  std::vector<Aovs> aovs(3 * each);
  std::vector<glm::u8vec4> image(3 * each);
  context.resolve({color.data(), aovs.data(), image.data()});
  for (int view = 0; view < 3; ++view) {
    const Picture picture = picture_of(context, view);
    const Bitmap bitmap = to_bitmap(picture);
    for (std::size_t i = 0; i < each; ++i) {
      ASSERT_EQ(color[view * each + i], picture.color.pixels[i]);
      ASSERT_EQ(aovs[view * each + i].depth, picture.aovs.pixels[i].depth);
      ASSERT_LE(glm::distance(glm::vec4(image[view * each + i]), glm::vec4(bitmap.pixels[i])), 1.5F);
    }
  }

  Device& device = *devices.all.front();
  DeviceBuffer memory;
  auto* there = memory.reserve<glm::vec4>(device, color.size());
  context.resolve({.color = there, .on_device = true});
  std::vector<glm::vec4> fetched(color.size());
  device.download(fetched.data(), there, std::span(fetched).size_bytes());
  EXPECT_EQ(fetched, color);
}

TEST_P(Contexts, SeveralDevicesGiveTheBytesOfOne) {
  scene.film.spp = 70;
  with_aovs.noise = 0.05;
  const Renderer three(GetParam() + "," + GetParam() + "," + GetParam());
  const auto progressive = [&](const Renderer& chosen) {
    RenderContext context(scene, chosen, with_aovs);
    context.render({.spp = 70, .progressive = true});
    return picture_of(context);
  };
  EXPECT_TRUE(same_pixels(progressive(three), progressive(*renderer)));
}

TEST_P(Contexts, SavedSamplesBelongToTheirCameras) {
  const ScratchFolder folder;
  const std::filesystem::path file = folder.path() / "saved";
  RenderContext context(scene, *renderer);
  context.set_cameras(views);
  const Picture rendered = picture_of(context, 2);
  context.save(file);

  RenderContext later(scene, *renderer);
  EXPECT_THAT(message_of([&] { later.load(file); }), HasSubstr("another scene"));
  later.set_cameras(views);
  later.load(file);
  Picture loaded;
  later.resolve(loaded, 2);
  EXPECT_TRUE(same_pixels(loaded, rendered));
  views[1].fov = 41;
  later.set_cameras(views);
  EXPECT_THAT(message_of([&] { later.load(file); }), HasSubstr("another scene"));
}

TEST(Context, RefusesViewsThatCannotBe) {
  const Scene scene = parse_scene(ball_scene);
  RenderContext context(scene, Renderer("cpu"));
  const Picture before = picture_of(context);
  const auto refusal = [&](const View& view) { return message_of([&] { context.set_cameras({&view, 1}); }); };
  EXPECT_THAT(refusal({.to_world = glm::dmat4(NAN)}), HasSubstr("not finite"));
  EXPECT_THAT(refusal({.to_world = glm::transpose(looking({1, 2, 3}, {0, 0, 0}).to_world)}), HasSubstr("transposed"));
  EXPECT_THAT(refusal({.to_world = glm::scale(glm::dmat4(1), dvec3(-1, 1, 1))}), HasSubstr("mirrors"));
  EXPECT_THAT(refusal({.fov = 180}), HasSubstr("fov"));
  EXPECT_THAT(refusal({.focus_distance = 0}), HasSubstr("focus"));
  EXPECT_THAT(message_of([&] { context.select_views(1, 1); }), HasSubstr("there are 1"));
  EXPECT_THAT(message_of([&] { context.set_time(NAN); }), HasSubstr("finite"));
  EXPECT_THAT(message_of([&] { picture_of(context, 1); }), HasSubstr("no view 1"));
  EXPECT_TRUE(same_pixels(picture_of(context), before));
}

/// A room with 2,000 lamps, on a device with memory of its own. The lamps take over 100 kB there.
struct Traffic : testing::Test {
  Traffic() {
    for (int i = 0; i < 2000; ++i) scene.objects.push_back({PointLight{dvec3(i % 50, 40, i / 50) * 0.05, dvec3(0.01)}});
    scene.animation.duration = 1;
  }

  /// The bytes that go to the device for a frame after the first.
  std::size_t uploaded_for_another_frame() {
    RenderContext context(scene, Renderer(Devices{{device}}));
    context.render();
    EXPECT_GT(device->uploaded.exchange(0), 100'000U);
    EXPECT_GT(device->probed.exchange(0), 10'000U);
    context.set_time(0.5);
    context.render();
    return device->uploaded;
  }

  Scene scene = room_scene();
  std::shared_ptr<CountingDevice> device = std::make_shared<CountingDevice>(open_emulated_gpu());
};

TEST_F(Traffic, AFrameInWhichNothingChangesCostsOneCamera) {
  EXPECT_EQ(uploaded_for_another_frame(), sizeof(device::Camera));
  EXPECT_EQ(device->probed, 0U);
  EXPECT_EQ(device->downloaded, 0U) << "the samples stay on the device";
}

TEST_F(Traffic, AMovingCameraOrBallLeavesTheLightsAlone) {
  scene.camera.position = changing(dvec3(0, 1, 5), dvec3(2, 2, 4));
  scene.objects[1].transform.translate = changing(dvec3(0), dvec3(1, 0, 0));
  EXPECT_LT(uploaded_for_another_frame(), 4000U);
  EXPECT_GT(device->probed, 10'000U);
}

TEST_F(Traffic, AMovingLampRebuildsThem) {
  scene.objects.back().transform.translate = changing(dvec3(0), dvec3(1, 0, 0));
  EXPECT_GT(uploaded_for_another_frame(), 100'000U);
}

}  // namespace
}  // namespace cutrace
