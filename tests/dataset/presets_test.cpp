// The presets, the files that only they ask for by default, and the contact sheet.
#include <cstring>
#include <regex>

#include "dataset/frames.h"

namespace cutrace {
namespace {

struct Presets : DatasetTest {
  Presets() { folder.write("box.obj", box_obj()); }

  static Words small(const std::string& output, const Words& more) {
    return Words{"dataset", "box.obj", "-o", output, "--device", "cpu", "--spp", "1"} + more + Words{"--size", "8x8"};
  }
};

TEST_F(Presets, EachIsTheOptionsThatTheManualPrints) {
  const std::string manual = read_file(CUTRACE_SOURCE_DIR "/docs/datasets.md");
  for (const std::string name : {"nerf", "trellis", "zero123", "hunyuan3d"}) {
    std::smatch row;
    ASSERT_TRUE(std::regex_search(manual, row, std::regex("\\| `" + name + "` \\| `(--[^`]*)`"))) << name;
    std::istringstream printed(row[1].str() + " --two-sided --up stl=z,ply=z");
    expect_success(small("printed", {std::istream_iterator<std::string>(printed), {}}));
    expect_success(small("named", {"--preset", name}));
    EXPECT_EQ(tree("named"), tree("printed")) << name;
    for (const char* output : {"named", "printed"}) remove_all(file(output));
  }
}

TEST_F(Presets, TheUsersOptionsReplaceThoseThatTheyClashWith) {
  expect_success(small("axes", {"--layout", "axes", "--preset", "nerf", "--ortho-height", "2"}));
  EXPECT_EQ(read_json("axes/box/transforms.json").at("frames").size(), 6U);
  expect_success(
      small("given", {"--preset", "trellis", "--cameras", "axes/box/transforms.json", "--environment", "0.5"}));
  const json frame = read_json("given/box/transforms.json").at("frames").at(5);
  EXPECT_EQ(frame.at("ortho_height"), 2);
  EXPECT_TRUE(frame.at("lighting").at("lights").empty());
  EXPECT_TRUE(exists(file("given/box/mesh.ply")));
}

TEST_F(Presets, SplitsShareNoCameraAndHaveTheirParts) {
  for (const auto& [ratio, counts] : {std::pair("1:1:2", std::vector{4U, 4U, 8U}), {"0:3:1", {0U, 12U, 4U}}}) {
    expect_success(small("out", {"--splits", ratio, "--views", "8", "--lightings", "2", "--replace"}));
    std::map<json, std::string> owners;
    for (std::size_t i = 0; const std::string split : {"train", "val", "test"}) {
      const json frames = read_json("out/box/transforms_" + split + ".json").at("frames");
      EXPECT_EQ(frames.size(), counts[i++]);
      for (const json& frame : frames) {
        EXPECT_TRUE(exists(file("out/box/" + frame.at("file_path").get<std::string>() + ".png")));
        EXPECT_EQ(owners.try_emplace(frame.at("transform_matrix"), split).first->second, split);
      }
    }
  }
}

TEST_F(Presets, ACameraFileIsWorldToCamera) {
  expect_success(small("out", {"--preset", "zero123", "--views", "2"}));
  glm::mat4 rows(1);
  const std::string bytes = content("out/box/001.npy");
  ASSERT_EQ(bytes.size(), 128U + 48);
  std::memcpy(&rows, &bytes[128], 48);
  const glm::dmat4 product =
      glm::dmat4(glm::transpose(rows)) * matrix_of(read_json("out/box/transforms.json").at("frames").at(1));
  for (int i = 0; i < 4; ++i) EXPECT_LT(glm::distance(product[i], glm::dmat4(1)[i]), 1e-6);
}

TEST_F(Presets, TheirFilesAreCheckedAndRemovedLikeAnyOther) {
  const Words words =
      small("out", {"--views", "2", "--splits", "1:1:0", "--camera-files", "--aov", "id", "--aov-format", "png"});
  expect_success(words);
  const auto whole = tree("out");
  for (const std::string name : {"001.npy", "transforms_val.json", "000.id.png"}) {
    remove(file("out/box/" + name));
    expect_success(words);
    EXPECT_EQ(tree("out"), whole) << name;
  }
  remove(file("out/box/.cutrace.json"));
  expect_success(small("out", {"--views", "1", "--replace"}));
  EXPECT_THAT(listing(file("out/box")), ElementsAre(".cutrace.json", "000.png", "transforms.json"));
}

TEST_F(Presets, AContactSheetShowsViewsAndMarksDamage) {
  folder.write("green.mtl", "newmtl a\nKd 0 1 0\nKs 0\n");
  folder.write("deep/in/a.obj", "mtllib ../../green.mtl\nusemtl a\n" + box_obj({0, 0, 0}, {1, 1, 1}));
  expect_success(command({"box.obj", "deep", "--environment", "1", "--root", ".", "--tonemap", "none"}));
  const auto first_view = [&](const Words& more) {
    expect_success(Words{"sheet", "out", "-o", "sheet.png", "--models", "1", "--side", "32"} + more);
    return pixel_at(load_bitmap(file("sheet.png")), 6 + 16, 6 + 16);
  };
  EXPECT_EQ(first_view({"--page", "2"}), glm::u8vec4(0, 255, 0, 255));
  folder.write("out/box/000.png", "cut");
  EXPECT_EQ(first_view({}), glm::u8vec4(231, 0, 0, 255));
  EXPECT_THAT(run({"sheet", "out", "-o", "sheet.jpg"}).errors,
              testing::AllOf(HasSubstr("000.png"), HasSubstr("2 of 2 models")));
  expect_failure(run({"sheet", "out", "-o", "sheet.png", "--page", "2"}), 2, "the last is 1");
  expect_failure(run({"sheet", "out", "-o", "out/box/001.png"}), 1, "among the views");
  expect_failure(run({"sheet", "deep", "-o", "sheet.png"}), 1, "no data set");
}

}  // namespace
}  // namespace cutrace
