#include <nlohmann/json.hpp>

#include "host/import/image_file.h"
#include "render/pixels.h"
#include "support/listing.h"
#include "support/program.h"

namespace cutrace {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

using Stills = ProgramTest;

TEST_F(Stills, TheDefaultOutputIsAPngInTheCurrentFolder) {
  folder.write("far away/take #2, ä.json", ball_scene);
  const Outcome outcome = expect_success({"far away/take #2, ä.json", "--device", "cpu"});
  EXPECT_EQ(load_bitmap(file("take #2, ä.png")).width, 37);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.errors, HasSubstr(" on cpu ("));
  EXPECT_THAT(outcome.errors, Not(HasSubstr("\r"))) << "no progress bar but on a terminal";
}

TEST_F(Stills, AModelWithNoMaterialIsDarkerThanTheBackdropFromAnySide) {
  folder.write("upright.obj", "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n");
  folder.write("lying.obj", "v -1 0 -1\nv -1 0 1\nv 1 0 1\nv 1 0 -1\nf 1 2 3 4\n");
  for (const char* model : {"upright.obj", "lying.obj"}) {
    for (const char* view : {"30,20", "-50,40", "170,25", "40,-20"}) {
      expect_success({model, "--view", view, "--size", "24x16", "--spp", "256", "-o", "a.png"});
      const Bitmap picture = load_bitmap(file("a.png"));
      const int backdrop = pixel_at(picture, 0, 8).g;
      EXPECT_GT(backdrop, 210) << model << ' ' << view;
      EXPECT_LT(pixel_at(picture, 12, 8).g, backdrop - 25) << model << ' ' << view;
    }
  }
}

TEST_F(Stills, OptionsReachThePictureAndTheStats) {
  const Outcome outcome = expect_success({"-q", "--size", "20x10", "--spp=3", "ball.json", "--environment", "0.125",
                                          "--exposure", "+2", "--tonemap", "none", "--max-bounces", "0", "--device",
                                          "cpu", "--aov", "id", "--stats", "s.json"});
  EXPECT_EQ(outcome.errors, "");
  const Bitmap bitmap = load_bitmap(file("ball.png"));
  EXPECT_EQ(pixel_at(bitmap, 19, 0), glm::u8vec4(188, 188, 188, 255));
  EXPECT_EQ(pixel_at(bitmap, 10, 5), glm::u8vec4(0, 0, 0, 255));
  EXPECT_TRUE(exists(file("ball.id.exr")));
  const auto stats = nlohmann::json::parse(content("s.json"));
  EXPECT_EQ(stats.at("device"), "cpu");
  EXPECT_EQ(stats.at("samples"), 3);
  EXPECT_GT(stats.at("rays"), 20 * 10 * 3);
  for (const char* key : {"load_seconds", "build_seconds", "render_seconds", "write_seconds"})
    EXPECT_GT(stats.at(key), 0);
}

TEST_F(Stills, AModelOnWhiteKeepsItsShadowAlsoInItsSceneFile) {
  folder.write("sign.obj", "v -1 0 0\nv 1 0 0\nv 1 2 0\nv -1 2 0\nf 1 2 3 4\n");
  expect_success({"scene", "sign.obj", "--size", "48x24", "--shadow", "-o", "sign.json"});
  const auto on_white = [&](const Words& words) {
    expect_success(words + Words{"--background", "white", "--size", "48x24", "--spp", "64", "-o", "a.png"});
    return load_bitmap(file("a.png")).pixels;
  };
  const auto floating = on_white({"sign.obj"});
  for (const auto& standing : {on_white({"sign.obj", "--shadow"}), on_white({"sign.json"})}) {
    int shaded = 0;
    for (std::size_t i = 0; i < standing.size(); ++i) shaded += floating[i].g == 255 && standing[i].g < 235 ? 1 : 0;
    EXPECT_GT(shaded, 10);
    EXPECT_EQ(standing.front(), glm::u8vec4(255));
  }
  expect_failure(run({"sign.obj", "--shadow"}), 2, "--shadow needs --transparent or --background");
  expect_failure(run({"sign.obj", "--transparent", "--shadow", "--no-floor"}), 2, "not both");
}

TEST_F(Stills, ABackgroundHasExactlyItsColour) {
  expect_success({"ball.json", "--background", "#ff8001", "--exposure", "-1"});
  EXPECT_EQ(load_bitmap(file("ball.png")).pixels.front(), glm::u8vec4(255, 128, 1, 255));
}

TEST_F(Stills, TheSameSeedGivesTheSameBytesOnAnyThreads) {
  expect_success({"ball.json", "--size", "200x120", "--spp", "5", "--threads", "1", "-o", "1.exr"});
  expect_success({"ball.json", "--size", "200x120", "--spp", "5", "--threads", "2", "-o", "2.exr"});
  EXPECT_TRUE(content("1.exr") == content("2.exr"));
}

TEST_F(Stills, ABadOutputIsFoundBeforeTheRender) {
  create_directory(file("a.depth.exr"));
  expect_failure(run(Words{"ball.json", "-o", "absent/a.png"} + endless), 1, "there is no folder absent");
  expect_failure(run(Words{"ball.json", "--stats", "absent/s.json"} + endless), 1, "absent/s.json");
  expect_failure(run(Words{"ball.json", "-o", "a.png", "--aov", "depth"} + endless), 1, "a.depth.exr");
  expect_failure(run(Words{"ball.json", "-o", "a.png", "--checkpoint", "./a.png"} + endless), 1, "two outputs");
}

TEST_F(Stills, NoInputIsOverwritten) {
  expect_success({"ball.json", "-o", "chair.png"});
  expect_success({"ball.json", "-o", "sky.exr"});
  const std::string texture = content("chair.png");
  folder.write("chair.mtl", "newmtl wood\nmap_Kd chair.png\n");
  folder.write("chair.obj", "mtllib chair.mtl\nusemtl wood\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
  create_symlink(file("ball.json"), file("link.png"));
  expect_failure(run({"chair.obj", "--size", "8x8"}), 1, "chair.png: it is an input");
  expect_failure(run({"ball.json", "--stats", "ball.json"}), 1, "it is an input");
  expect_failure(run({"ball.json", "-o", "link.png"}), 1, "it is an input");
  expect_failure(run({"ball.json", "--environment", "sky.exr", "-o", "sky.exr"}), 1, "it is an input");
  expect_failure(run({"diff", "sky.exr", "chair.png", "-o", "chair.png"}), 1, "it is an input");
  EXPECT_EQ(content("chair.png"), texture);
}

TEST_F(Stills, AFailedRunLeavesTheOlderOutput) {
  folder.write("a.exr", "older");
  folder.write("broken.json", "{");
  expect_failure(run({"broken.json", "-o", "a.exr"}), 1, "broken.json:1:");
  expect_failure(run_any(Words{"prlimit", "--fsize=1000"} + program() + Words{"ball.json", "-o", "a.exr"}), 1,
                 "a.exr: cannot write: File too large");
  for (const int signal : {SIGINT, SIGTERM}) {
    Process process(program() + endless + Words{"ball.json", "-o", "a.exr"}, folder.path());
    ASSERT_TRUE(eventually([&] { return !process.errors().empty(); }));
    EXPECT_EQ(process.stop(signal).status, 130);
  }
  EXPECT_EQ(content("a.exr"), "older");
  EXPECT_THAT(listing(folder.path()), ElementsAre("a.exr", "ball.json", "broken.json", "rolling.json"));
}

TEST_F(Stills, WritesToStandardOutput) {
  expect_success({"ball.json"});
  EXPECT_EQ(expect_success({"ball.json", "-o", "/dev/stdout"}).out, content("ball.png"));
  const Words script{"sh", "-c", R"(echo before; "$0" ball.json -o /dev/null --stats /dev/stdout; echo after)"};
  EXPECT_THAT(run_any(script + program()).out,
              testing::AllOf(testing::StartsWith("before\n{"), testing::EndsWith("}\nafter\n")));
}

TEST_F(Stills, ATerminalGetsABarWithTheTimeLeft) {
  const Descriptor screen(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK));
  if (!screen || unlockpt(screen.get()) != 0) GTEST_SKIP() << "this system has no pseudo-terminals";
  const Descriptor terminal(open(ptsname(screen.get()), O_WRONLY | O_NOCTTY | O_CLOEXEC));
  const Process process(program() + endless + Words{"ball.json"}, folder.path(), terminal.get());
  std::string shown;
  EXPECT_TRUE(eventually([&] {
    for (char letter = 0; read(screen.get(), &letter, 1) == 1;) shown += letter;
    return shown.find(" left") != std::string::npos;
  })) << shown;
}

TEST_F(Stills, SaysHowToGetTheDenoiser) {
  const Outcome outcome =
      run_any(Words{"env", "CUTRACE_OIDN=./absent.so"} + program() + endless + Words{"ball.json", "--denoise"});
  expect_failure(outcome, 1, "conda install");
}

TEST_F(Stills, CudaNeverFallsBack) {
  const Outcome outcome =
      run_any(Words{"env", "CUDA_VISIBLE_DEVICES="} + program() + Words{"ball.json", "--device", "cuda"});
  expect_failure(outcome, 1, "device cuda: ");
  EXPECT_FALSE(exists(file("ball.png")));
}

TEST_F(Stills, InfoNamesTheTypeOfEachMaterial) {
  for (const std::string type : {"diffuse", "mirror", "glass", "metal", "brushed", "principled", "clear"}) {
    folder.write("box.json", R"({"objects": [{"type": "box", "material": "own"}], "materials": {"own": {"type": ")" +
                                 type + "\"}}}");
    EXPECT_THAT(expect_success({"info", "box.json"}).out, HasSubstr("own: " + type + "\n"));
  }
}

TEST_F(Stills, InfoDiffAndDevicesPrintTheirFacts) {
  folder.write("card.obj", "mtllib absent.mtl\nv 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\nf 1 2 3 4\n");
  const std::string info = expect_success({"info", "card.obj", "--accel", "octant"}).out;
  for (const char* fact : {"triangles   2 ", "[0, 0, 0] to [2, 1, 0]", "2 triangles, no box", "absent.mtl"}) {
    EXPECT_THAT(info, HasSubstr(fact));
  }
  expect_success({"ball.json", "--region", "0,0,4,4", "--environment", "0.5", "-o", "a.exr"});
  expect_success({"ball.json", "--region", "0,0,4,4", "--environment", "0.75", "-o", "b.exr"});
  EXPECT_THAT(expect_success({"diff", "a.exr", "b.exr", "-o", "d.exr"}).out, HasSubstr("RMSE          0.25\n"));
  EXPECT_EQ(load_stored_image(file("d.exr")).pixels.back(), glm::vec4(0.25, 0.25, 0.25, 1));
  expect_success({"ball.json"});
  expect_failure(run({"diff", "a.exr", "ball.png"}), 1, "a.exr is 4x4, but ball.png is 37x26");
  EXPECT_THAT(expect_success({"devices"}).out, testing::StartsWith("cpu "));
}

TEST_F(Stills, TheDefaultOutputReplacesOnlyWhatCutraceWrote) {
  const Words words{"ball.json", "-q", "--aov", "depth"};
  expect_success(words);
  EXPECT_EQ(expect_success(words + Words{"--size", "8x8"}).errors, "");
  EXPECT_EQ(load_bitmap(file("ball.png")).width, 8);

  std::string edited = content("ball.png");
  edited[45] ^= 1;
  folder.write("ball.png", edited);
  folder.write("ball.render.depth.exr", "mine");
  for (int pass = 0; pass < 2; ++pass) EXPECT_THAT(expect_success(words).errors, HasSubstr("writing ball.render2.png"));
  EXPECT_EQ(load_bitmap(file("ball.render2.png")).width, 37);
  EXPECT_TRUE(content("ball.png") == edited);
  EXPECT_EQ(content("ball.render.depth.exr"), "mine");

  folder.write("rolling-0002.png", "mine");
  expect_success({"rolling.json", "--frames", "1:2"});
  EXPECT_EQ(content("rolling-0002.png"), "mine");
  EXPECT_TRUE(exists(file("rolling.render-0001.png")));
}

TEST_F(Stills, ALoneHashSignIsALetter) {
  expect_success({"ball.json", "-o", "take #2.png"});
  EXPECT_TRUE(exists(file("take #2.png")));
  EXPECT_THAT(expect_success({"ball.json", "-q", "-o", "f##.png"}).errors, HasSubstr("writing f00.png"));
  EXPECT_TRUE(exists(file("f00.png")));
}

TEST_F(Stills, TheRootOptionWidensWhatAModelMayRead) {
  folder.write("far.mtl", "newmtl paint\nKd 1 0 0\n");
  folder.write("a/b/c.obj", "mtllib ../../far.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  EXPECT_THAT(expect_success({"a/b/c.obj", "--size", "8x8"}).errors, HasSubstr("far.mtl' lies outside"));
  EXPECT_EQ(expect_success({"a/b/c.obj", "--size", "8x8", "-q", "--root", "."}).errors, "");
  EXPECT_THAT(expect_success({"info", "a/b/c.obj", "--root", "."}).out, HasSubstr("paint: principled"));
}

}  // namespace
}  // namespace cutrace
