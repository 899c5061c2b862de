#include <gmock/gmock.h>

#include <future>
#include <map>
#include <mutex>

#include "cutrace/render.h"
#include "host/import/scene_file/scene_file.h"
#include "host/system/fail.h"
#include "render/test_scenes.h"

namespace cutrace {
namespace {

struct Animating : testing::Test {
  Animating() {
    frames.next = [this] { return taken < 12 ? std::optional(taken++) : std::nullopt; };
    frames.ready = [this](int frame, const Picture& picture) {
      const std::scoped_lock lock(mutex);
      order.push_back(frame);
      pictures[frame] = picture;
    };
  }

  Scene scene = parse_scene(rolling_scene);
  Frames frames;
  int taken = 0;
  std::mutex mutex;
  std::vector<int> order;
  std::map<int, Picture> pictures;
};

TEST_F(Animating, AFrameIsTheSameAloneOrSharedOut) {
  const RenderOptions options{.aovs{.depth = true}};
  frames.in_order = true;
  Renderer three("cpu,cpu,cpu");
  three.render_frames(scene, options, frames);
  EXPECT_THAT(order, testing::ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11));
  EXPECT_EQ(three.stats().frames, 12);
  EXPECT_EQ(three.stats().samples, 8);
  for (const auto& [frame, picture] : pictures) {
    const Picture alone = Renderer("cpu").render(scene, options, {frame / 24.0});
    EXPECT_EQ(alone.color.pixels, picture.color.pixels) << frame;
    EXPECT_TRUE(std::ranges::equal(alone.aovs.pixels, picture.aovs.pixels, {}, &Aovs::depth, &Aovs::depth)) << frame;
  }
}

TEST_F(Animating, NoiseDiffersFromFrameToFrame) {
  scene = parse_scene(ball_scene);
  scene.animation.duration = 1;
  Renderer("cpu").render_frames(scene, {}, frames);
  EXPECT_NE(pictures.at(0).color.pixels, pictures.at(1).color.pixels);
}

TEST_F(Animating, TheNextFrameRendersWhileOneIsDelivered) {
  std::promise<void> second_done;
  frames.ready = [&](int frame, const Picture&) {
    if (frame == 1) second_done.set_value();
    if (frame != 0) return;
    EXPECT_EQ(second_done.get_future().wait_for(std::chrono::seconds(60)), std::future_status::ready);
  };
  Renderer("cpu").render_frames(scene, {}, frames);
}

TEST_F(Animating, LeavesOutFramesThatAreNotWanted) {
  frames.in_order = true;
  frames.wanted = [](int frame, std::uint64_t) { return frame % 5 == 1; };
  Renderer("cpu,cpu").render_frames(scene, {}, frames);
  EXPECT_THAT(order, testing::ElementsAre(1, 6, 11));
}

TEST_F(Animating, ACancelledRunLeavesNoGapInOrderedFrames) {
  frames.in_order = true;
  int calls = 0;
  Renderer renderer("cpu,cpu");
  renderer.render_frames(scene, {.progress = [&](double) { return ++calls < 7; }}, frames);
  EXPECT_TRUE(renderer.stats().cancelled);
  EXPECT_LT(order.size(), 12U);
  for (std::size_t i = 0; i < order.size(); ++i) EXPECT_EQ(order[i], static_cast<int>(i));
}

TEST_F(Animating, AFailedDeliveryEndsTheRun) {
  frames.in_order = true;
  frames.ready = [](int, const Picture&) { fail("the disk is full"); };
  EXPECT_THROW(Renderer("cpu,cpu").render_frames(scene, {}, frames), Error);
}

}  // namespace
}  // namespace cutrace
