#include <nlohmann/json.hpp>

#include "host/import/image_file.h"
#include "render/pixels.h"
#include "support/listing.h"
#include "support/program.h"

namespace cutrace {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct Animations : ProgramTest {
  [[nodiscard]] nlohmann::json probe(const std::string& video) const {
    const Outcome outcome = run_any({"ffprobe", "-v", "error", "-count_frames", "-show_streams", "-of", "json", video});
    return nlohmann::json::parse(outcome.out).at("streams").at(0);
  }

  /// The mean difference, in levels of 255, between a video's frame 7 and a PNG.
  [[nodiscard]] double distance(const std::string& video, const std::string& png) const {
    EXPECT_EQ(run_any({"ffmpeg", "-v", "error", "-y", "-i", video, "-vf", "select=eq(n\\,7)", "-frames:v", "1",
                       "-sws_flags", "accurate_rnd+full_chroma_int", "decoded.png"})
                  .status,
              0);
    const Bitmap decoded = load_bitmap(file("decoded.png"));
    const Bitmap wanted = load_bitmap(file(png));
    glm::dvec3 sum(0);
    for (int y = 0; y < wanted.height; ++y) {
      for (int x = 0; x < wanted.width; ++x)
        sum += glm::abs(glm::dvec3(pixel_at(decoded, x, y)) - glm::dvec3(pixel_at(wanted, x, y)));
    }
    return (sum.r + sum.g + sum.b) / 3 / static_cast<double>(wanted.pixels.size());
  }

  /// Runs cutrace with a shell script in the place of ffmpeg.
  [[nodiscard]] Outcome run_with_ffmpeg(const std::string& script, const Words& words) const {
    permissions(folder.write("bin/ffmpeg", "#!/bin/sh\nPATH=/usr/bin:/bin\n" + script),
                std::filesystem::perms::owner_all);
    return run_any(Words{"env", "PATH=" + file("bin").string()} + program() + words);
  }
};

TEST_F(Animations, OneNameGivesOneFrameAndSaysHowToGetTheRest) {
  EXPECT_THAT(expect_success({"rolling.json"}).errors, HasSubstr("the first of 12 frames"));
  expect_success({"rolling.json", "--frames", "0", "-o", "0.png"});
  EXPECT_EQ(content("0.png"), content("rolling.png"));
}

TEST_F(Animations, NumberedFramesAreTheSameAsSingleOnes) {
  create_directory(file("out"));
  expect_success({"rolling.json", "--frames", "5:6", "--aov", "depth", "-o", "out/f##.png"});
  EXPECT_THAT(listing(file("out")), ElementsAre("f05.depth.exr", "f05.png", "f06.depth.exr", "f06.png"));
  expect_success({"rolling.json", "--time", "0.25", "--aov", "depth", "-o", "alone#.png"});
  EXPECT_EQ(content("alone6.png"), content("out/f06.png"));
  EXPECT_EQ(content("alone6.depth.exr"), content("out/f06.depth.exr"));
  EXPECT_NE(content("out/f05.depth.exr"), content("out/f06.depth.exr"));
}

TEST_F(Animations, EachKindOfVideoHoldsItsFrames) {
  const Words scene{"rolling.json", "--size", "161x91", "--max-bounces", "1", "--spp", "16"};
  expect_success(scene + Words{"--frames", "6:7", "-o", "#.png"});
  for (const std::string ending : {"mp4", "webm", "gif"}) {
    SCOPED_TRACE(ending);
    // A name that a shell, or ffmpeg itself, would misread.
    const std::string name = "-y:%d $(a)'." + ending;
    expect_success(scene + Words{"-o", name});
    rename(file(name), file("video." + ending));
    const nlohmann::json stream = probe("video." + ending);
    EXPECT_EQ(stream.at("nb_read_frames"), "12");
    EXPECT_EQ(stream.at("width"), ending == "gif" ? 161 : 162);
    EXPECT_EQ(stream.at("height"), ending == "gif" ? 91 : 92);
    if (ending == "gif") {
      EXPECT_EQ(stream.at("duration"), "0.500000") << "its frames last whole hundredths of a second";
    } else {
      EXPECT_EQ(stream.at("r_frame_rate"), "24/1");
      EXPECT_EQ(stream.at("pix_fmt"), "yuv420p");
      for (const char* tag : {"color_space", "color_primaries", "color_transfer"}) EXPECT_EQ(stream.at(tag), "bt709");
    }
    // The matrix of BT.601 would be 4 levels off, and the frame before further still.
    EXPECT_LT(distance("video." + ending, "7.png"), 2);
    EXPECT_GT(distance("video." + ending, "6.png"), 2.5);
  }
}

TEST_F(Animations, AMissingOrUnfitFfmpegIsFoundBeforeTheRender) {
  const Words words = Words{"rolling.json", "-o", "a.mp4"} + endless;
  expect_failure(run_any(Words{"env", "PATH=" + file("none").string()} + program() + words), 1, "apt install ffmpeg");
  expect_failure(run_with_ffmpeg("echo Unknown encoder >&2; exit 8", words), 1, "(exit status 8): Unknown encoder");
  EXPECT_FALSE(exists(file("a.mp4")));
}

TEST_F(Animations, AnFfmpegThatFailsLaterLeavesTheOlderVideo) {
  folder.write("a.mp4", "older");
  const std::string sound_once = "if [ ! -e bin/tried ]; then touch bin/tried; exec cat >/dev/null; fi; rm bin/tried;";
  const Words words{"rolling.json", "--size", "320x180", "--spp", "1", "-o", "a.mp4"};
  expect_failure(run_with_ffmpeg(sound_once + "kill -9 $$", words), 1, "signal 9");
  expect_failure(run_with_ffmpeg(sound_once + "cat >/dev/null; echo No space left >&2", words), 1, "No space left");
  EXPECT_EQ(content("a.mp4"), "older");
  EXPECT_THAT(listing(folder.path()), ElementsAre("a.mp4", "ball.json", "bin", "rolling.json"));
}

TEST_F(Animations, ALoadersNoticeIsNoFailure) {
  const std::string script = R"(echo ERROR: ld.so: object cannot be preloaded: ignored >&2; exec ffmpeg "$@")";
  EXPECT_EQ(run_with_ffmpeg(script, {"rolling.json", "--spp", "1", "-o", "a.mp4"}).status, 0);
  EXPECT_EQ(probe("a.mp4").at("nb_read_frames"), "12");
}

TEST_F(Animations, AnEmptyOrCutVideoReplacesNoOlderOne) {
  const std::string only_the_trial = R"(rm bin/tried && exec cat >/dev/null; touch bin/tried; exec ffmpeg "$@")";
  const std::string cut = R"(ffmpeg "$@"; for last; do :; done; truncate -s -9 "${last#file:}")";
  for (const std::string name : {"a.mp4", "a.webm", "a.gif"}) {
    folder.write(name, "older");
    for (const std::string& script : {only_the_trial, cut}) {
      expect_failure(run_with_ffmpeg(script, {"rolling.json", "--spp", "1", "--frames", "0:1", "-o", name}), 1,
                     "empty or cut short");
      EXPECT_EQ(content(name), "older");
    }
  }
}

}  // namespace
}  // namespace cutrace
