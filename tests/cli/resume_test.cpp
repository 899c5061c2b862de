#include <sys/stat.h>

#include <nlohmann/json.hpp>
#include <random>

#include "host/import/image_file.h"
#include "render/pixels.h"
#include "support/listing.h"
#include "support/program.h"

namespace cutrace {
namespace {

struct Interruptions : ProgramTest {
  [[nodiscard]] nlohmann::json stats_of(const Words& words) const {
    expect_success(words + Words{"--stats", "stats.json"});
    return nlohmann::json::parse(content("stats.json"));
  }

  /// Leaves frames 0 to 3 of 12 finished: frame 4 is a pipe that nobody reads, and so is every later one.
  void interrupt_frames(const Words& words) const {
    create_directory(file("out"));
    const auto stuck = [&](int frame) { return file("out/" + std::to_string(frame) + ".exr"); };
    for (int frame = 4; frame < 12; ++frame) mkfifo(stuck(frame).c_str(), 0600);
    Process process(program() + words, folder.path());
    const auto lists_four_frames = [&](const std::string& name) {
      return name.ends_with(".frames") && std::ranges::count(content("out/" + name), '\n') == 1 + 4;
    };
    ASSERT_TRUE(eventually([&] { return std::ranges::any_of(listing(file("out")), lists_four_frames); }));
    process.stop(SIGKILL);
    for (int frame = 4; frame < 12; ++frame) remove(stuck(frame));
  }

  const Words numbered{"rolling.json", "-o", "out/#.exr"};
};

TEST_F(Interruptions, ASignalSavesTheSamplesAndThePicture) {
  for (const int signal : {SIGINT, SIGTERM}) {
    const Words words{"ball.json", "--checkpoint", "saved", "-o", "a.exr"};
    Process process(program() + words + endless, folder.path());
    ASSERT_TRUE(eventually([&] { return !process.errors().empty(); }));
    expect_failure(process.stop(signal), 130, "saved holds");
    EXPECT_EQ(load_stored_image(file("a.exr")).width, 37);
    EXPECT_GT(file_size(file("saved")), 0U);
    remove(file("a.exr"));
  }
}

TEST_F(Interruptions, ACheckpointThatWasBegunTwoSidedGoesOnSo) {
  folder.write("card.gltf", turned_triangle);
  const Words card{"card.gltf", "--size", "16x16", "--device", "cpu", "--spp"};
  expect_success(card + Words{"16", "--two-sided", "--checkpoint", "saved", "-o", "begun.exr"});
  expect_success(card + Words{"32", "--checkpoint", "saved", "-o", "resumed.exr"});
  expect_success(card + Words{"32", "--two-sided", "-o", "both.exr"});
  expect_success(card + Words{"32", "-o", "culled.exr"});
  const Image resumed = load_stored_image(file("resumed.exr"));
  EXPECT_LT(largest_gap(resumed, load_stored_image(file("both.exr"))), summation_gap);
  EXPECT_GT(largest_gap(resumed, load_stored_image(file("culled.exr"))), 0.05);
}

TEST_F(Interruptions, ACheckpointThatWasBegunInTheGreyStudioGoesOnThere) {
  folder.write("card.gltf", turned_triangle);
  const Words card{"card.gltf", "--size", "16x16", "--device", "cpu", "--spp"};
  for (const Words& earlier : {Words{"--studio", "grey"}, Words{"--studio", "grey", "--two-sided"}}) {
    std::filesystem::remove(file("saved"));
    expect_success(card + Words{"16", "--checkpoint", "saved", "-o", "begun.exr"} + earlier);
    expect_failure(run(card + Words{"32", "--checkpoint", "saved", "--studio", "white"}), 1, "saved");
    expect_success(card + Words{"32", "--checkpoint", "saved", "-o", "resumed.exr"});
    expect_success(card + Words{"32", "-o", "whole.exr"} + earlier);
    EXPECT_LT(largest_gap(load_stored_image(file("resumed.exr")), load_stored_image(file("whole.exr"))), summation_gap);
  }
}

TEST_F(Interruptions, TwentyKillsLoseAndCorruptNothing) {
  // As many samples as this machine does in a third of a second, so that the kills fall inside the work.
  const int spp = stats_of(Words{"ball.json", "--time-limit", "0.3"} + endless).at("samples").get<double>();
  const Words scene{"ball.json", "--spp", std::to_string(spp)};
  const Words resumable = scene + Words{"--checkpoint", "saved", "--checkpoint-interval", "0.001", "-o", "resumed.exr"};
  std::mt19937 random(1);
  int killed = 0;
  for (int round = 0; round < 20; ++round) {
    Process process(program() + resumable, folder.path());
    ASSERT_TRUE(eventually([&] { return !process.errors().empty(); }));
    // However slow the machine, half of the kills come after a save.
    ASSERT_TRUE(round < 10 || eventually([&] { return exists(file("saved")); }));
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 30'000));
    const Outcome outcome = process.stop(SIGKILL);
    ASSERT_THAT(outcome.status, testing::AnyOf(-SIGKILL, 0)) << outcome.errors;
    killed += outcome.status != 0 ? 1 : 0;
    if (exists(file("resumed.exr"))) load_stored_image(file("resumed.exr"));
  }
  EXPECT_GT(killed, 0);
  const nlohmann::json rest = stats_of(resumable);
  EXPECT_LT(rest.at("rays"), stats_of(scene + Words{"-o", "whole.exr"}).at("rays"));
  EXPECT_EQ(rest.at("samples"), spp);
  EXPECT_LT(largest_gap(load_stored_image(file("resumed.exr")), load_stored_image(file("whole.exr"))), summation_gap);
}

TEST_F(Interruptions, NumberedFramesGoOnWhereTheyStopped) {
  interrupt_frames(numbered);
  remove(file("out/1.exr"));
  folder.write("out/2.exr", "someone changed it");
  EXPECT_EQ(stats_of(numbered).at("frames"), 10);
  EXPECT_EQ(listing(file("out")).size(), 12U);
  EXPECT_EQ(stats_of({"rolling.json", "-o", "whole#.exr"}).at("frames"), 12);
  for (int frame = 0; frame < 12; ++frame) {
    EXPECT_EQ(content("out/" + std::to_string(frame) + ".exr"), content("whole" + std::to_string(frame) + ".exr"));
  }
}

TEST_F(Interruptions, FramesOfOtherSettingsAreNotKept) {
  interrupt_frames(numbered);
  EXPECT_EQ(stats_of(numbered + Words{"--spp", "9"}).at("frames"), 12);
}

TEST_F(Interruptions, ANamedLedgerOutlastsItsRunAndFollowsTheScene) {
  const Words words{"rolling.json", "-o", "#.png", "--checkpoint", "frames"};
  EXPECT_EQ(stats_of(words).at("frames"), 12);
  EXPECT_EQ(stats_of(words).at("frames"), 0);
  EXPECT_EQ(stats_of(words + Words{"--exposure", "1"}).at("frames"), 12);
  EXPECT_EQ(stats_of(words + Words{"--exposure", "1", "--environment", "2"}).at("frames"), 12);
  folder.write("frames", "my notes");
  expect_failure(run(words), 1, "frames: this is not the checkpoint");
  EXPECT_EQ(content("frames"), "my notes");
}

}  // namespace
}  // namespace cutrace
