// What a second run into the same folder keeps, refuses and makes again.
#include "dataset/frames.h"

namespace cutrace {
namespace {

namespace fs = std::filesystem;
using testing::Key;
using testing::Not;

struct Rerun : DatasetTest {
  /// A box with a material library and a texture.
  void write_textured(const std::string& place, std::uint8_t red = 255) const {
    folder.write(place + "/a.obj", "mtllib a.mtl\nusemtl a\nvt 0 0\n" + box_obj());
    folder.write(place + "/a.mtl", "newmtl a\nmap_Kd a.tga\n");
    folder.write(place + "/a.tga", tga_bytes(1, {{red, 0, 0, 255}}));
  }

  [[nodiscard]] int rendered(const Words& words) const { return stats_of(words).at("rendered"); }

  [[nodiscard]] std::set<std::string> folders() const {
    std::set<std::string> names = listing(file("out"));
    std::erase_if(names, [&](const std::string& name) { return !is_directory(file("out/" + name)); });
    return names;
  }
};

TEST_F(Rerun, OtherSettingsChangeNothingInAnyShard) {
  write_boxes(1);
  expect_success(command({"models", "--mesh"}));
  write_boxes(2);
  const auto before = tree("out");
  expect_failure(run(command({"models"})), 1, "--replace");
  expect_failure(run(command({"models", "--mesh"}, "out", {"--spp", "5", "--shard", "1/2"})), 1, "--replace");
  EXPECT_EQ(tree("out"), before);
}

TEST_F(Rerun, TheUsersFilesAreNeitherRemovedNorReplaced) {
  write_boxes(1);
  expect_success(command({"models", "--aov", "depth"}, "out", {"--views", "3"}));
  for (const char* name : {"out/00/003.png", "out/00/000.jpg", "out/00/mesh.ply"}) folder.write(name, "mine");
  expect_success(command({"models", "--replace"}));
  EXPECT_THAT(listing(file("out/00")),
              ElementsAre(".cutrace.json", "000.jpg", "000.png", "001.png", "003.png", "mesh.ply", "transforms.json"));
  expect_failure(run(command({"models", "--replace", "--mesh"})), 1, "00/mesh.ply is not cutrace's");
  EXPECT_EQ(content("out/00/mesh.ply"), "mine");
  EXPECT_TRUE(exists(file("out/00/transforms.json")));
}

TEST_F(Rerun, AModelIsKnownByItsNameAndContent) {
  const auto copy_to = [&](const std::string& scratch) {
    Words models;
    for (std::uint8_t i = 0; i < 3; ++i) {
      write_textured(fmt::format("{}/{}", scratch, i), i);
      models.push_back(fmt::format("{}/{}/a.obj", scratch, i));
    }
    return models;
  };
  EXPECT_EQ(rendered(command(copy_to("first"))), 3);
  EXPECT_EQ(rendered(command(copy_to("first") + Words{"--root", "."})), 0);
  Words models = copy_to("second");
  std::ranges::reverse(models);
  EXPECT_EQ(rendered(command(models)), 0);
  EXPECT_EQ(rendered(command({copy_to("third").back()})), 0);
  EXPECT_EQ(folders().size(), 3U);
  EXPECT_THAT(report(), ElementsAre(Key("second/0/a.obj"), Key("second/1/a.obj"), Key("third/2/a.obj")));

  const fs::file_time_type time = last_write_time(file("third/2/a.tga"));
  folder.write("third/2/a.tga", tga_bytes(1, {{9, 0, 0, 255}}));
  last_write_time(file("third/2/a.tga"), time);
  EXPECT_EQ(rendered(command({"third/2/a.obj"})), 1);
  EXPECT_EQ(folders().size(), 3U);
  write_textured("fourth", 77);
  EXPECT_EQ(rendered(command({"fourth"})), 1);
  EXPECT_EQ(folders().size(), 4U);
}

TEST_F(Rerun, NamesDoNotRunOut) {
  for (std::uint8_t i = 0; i < 4; ++i) {
    write_textured(std::to_string(i), i);
    EXPECT_EQ(rendered(command({std::to_string(i)})), 1);
  }
  EXPECT_EQ(stats_of(command({"3", "2", "1", "0"})).at("kept"), 4);
  EXPECT_EQ(folders().size(), 4U);
}

TEST_F(Rerun, AFileThatWasMissingIsNoticedWhereverItAppears) {
  for (const std::string place : {"in/m/a.tga", "in/m/A.TGA", "in/m/Textures/a.tga", "in/textures/a.tga"}) {
    remove_all(file("in"));
    write_textured("in/m");
    create_directories(file(place).parent_path());
    rename(file("in/m/a.tga"), file("aside"));
    EXPECT_EQ(rendered(command({"in"})), 1);
    EXPECT_EQ(stats_of(command({"in"})).at("load_seconds"), 0);
    folder.write("in/m/notes.txt", "unrelated");
    EXPECT_EQ(rendered(command({"in"})), 0);
    rename(file("aside"), file(place));
    EXPECT_EQ(rendered(command({"in"})), 1) << place;
  }
}

TEST_F(Rerun, AWiderRootSuppliesWhatWasOutside) {
  write_textured("in/m");
  folder.write("in/m/a.mtl", "newmtl a\nmap_Kd ../../a.tga\n");
  rename(file("in/m/a.tga"), file("a.tga"));
  EXPECT_EQ(rendered(command({"in"})), 1);
  EXPECT_EQ(rendered(command({"in", "--root", "."})), 1);
}

TEST_F(Rerun, DamagedFilesAreMadeAgain) {
  write_boxes(1);
  const Words words = command({"models", "--mesh", "--aov", "depth"});
  expect_success(words);
  const auto whole = tree("out");
  for (const std::string name : {"001.png", "000.depth.exr", "mesh.ply", "transforms.json"}) {
    const std::size_t size = content("out/00/" + name).size();
    for (const std::size_t left : {std::size_t{0}, size / 2, size}) {
      // A disk's clock may stand still for some milliseconds.
      const fs::file_time_type later = last_write_time(file("out/00/.cutrace.json")) + std::chrono::milliseconds(1);
      last_write_time(folder.write("out/00/" + name, std::string(left, '\0')), later);
      EXPECT_EQ(rendered(words), 1) << name << left;
      EXPECT_EQ(tree("out"), whole);
    }
  }
}

TEST_F(Rerun, AFolderThatLostItsRecordGetsNoTwin) {
  write_boxes(1);
  expect_success(command({"models"}, "out", {"--views", "3"}));
  folder.write("out/00/.cutrace.json", "");
  expect_failure(run(command({"models"})), 1, "00 has lost its .cutrace.json");
  remove(file("out/00/.cutrace.json"));
  expect_failure(run(command({"models"})), 1, "00 has lost its .cutrace.json");
  expect_success(command({"models", "--replace"}));
  EXPECT_THAT(folders(), ElementsAre("00"));
  EXPECT_THAT(listing(file("out/00")), ElementsAre(".cutrace.json", "000.png", "001.png", "transforms.json"));
}

TEST_F(Rerun, ARunWaitsForTheFolderThatAnotherIsWriting) {
  write_boxes(2);
  Process first(program() + command({"models/00.obj"}) + endless, folder.path());
  ASSERT_TRUE(eventually([&] { return exists(file("out/00/.cutrace.json")); }));
  const std::string record = content("out/00/.cutrace.json");
  Process second(program() + command({"models", "--threads", "2"}), folder.path());
  ASSERT_TRUE(eventually([&] { return exists(file("out/01/transforms.json")); }));
  EXPECT_EQ(content("out/00/.cutrace.json"), record);
  first.stop(SIGKILL);
  EXPECT_EQ(second.wait().status, 0);
  EXPECT_THAT(folders(), ElementsAre("00", "01"));
}

TEST_F(Rerun, TwoRunsAtOnceRenderEachModelOnce) {
  write_boxes(12);
  Process first(program() + command({"models", "--stats", "first.json"}), folder.path());
  const int second = rendered(command({"models"}));
  EXPECT_EQ(first.wait().status, 0);
  EXPECT_EQ(read_json("first.json").at("rendered").get<int>() + second, 12);
  EXPECT_EQ(folders().size(), 12U);
}

TEST_F(Rerun, NoAbsolutePathIsStored) {
  write_textured("in/m");
  folder.write("in/m/a.mtl", "newmtl a\nmap_Kd " + file("in/m/a.tga").string() + "\nmap_Ke A.TGA\nnorm gone.png\n");
  folder.write("b.obj", box_obj());
  create_symlink(file("b.obj"), file("in/m/b.obj"));
  for (const std::string& given : {std::string("in"), file("in").string()}) {
    remove_all(file("out"));
    EXPECT_EQ(run(command({given, "--mesh"})).status, 1);
    for (const auto& entry : fs::recursive_directory_iterator(file("out"))) {
      if (entry.is_directory() || (given != "in" && entry.path().filename() == "report.jsonl")) continue;
      EXPECT_THAT(read_file(entry.path()), Not(HasSubstr(folder.path().filename()))) << entry.path();
    }
  }
}

TEST_F(Rerun, OptionsThatAreNotGivenHaveTheDataSetsValues) {
  write_boxes(1);
  expect_success(command({"models", "--max-bounces", "3"}));
  EXPECT_EQ(read_json("out/.cutrace-options.json").at("options").at("max-bounces"), "3");
  write_boxes(2);
  EXPECT_EQ(rendered({"dataset", "models", "-o", "out", "--device", "cpu"}), 1);
  expect_success(command({"models", "--max-bounces", "3"}, "fresh"));
  EXPECT_EQ(tree("out"), tree("fresh"));
}

// The stored files must never be made again: they stand for the data sets that users have from release 0.1.0.
struct OldDataSet : Rerun {
  OldDataSet() {
    fs::copy(CUTRACE_SOURCE_DIR "/tests/dataset/stored/models", file("models"));
    fs::copy(CUTRACE_SOURCE_DIR "/tests/dataset/stored/views", file("out"), fs::copy_options::recursive);
  }

  const Words words = command({"models", "--aov", "depth", "--mesh"});
};

TEST_F(OldDataSet, IsKeptAndCompletedWithTheDefaultsThatItWasBegunWith) {
  const auto before = tree("out");
  const std::set<std::string> names = folders();
  const json settings = read_json("out/wedge/.cutrace.json").at("settings");
  expect_failure(run(words + Words{"--max-bounces", "9"}), 1, "--replace");
  EXPECT_EQ(tree("out"), before);

  const json stats = stats_of(words);
  EXPECT_EQ(stats.at("kept"), 2);
  EXPECT_EQ(stats.at("rendered"), 1);
  EXPECT_EQ(folders(), names);
  EXPECT_EQ(report().size(), 3U);
  const auto after = tree("out");
  for (const auto& [name, hash] : before) {
    EXPECT_TRUE(!name.starts_with("wedge") || !name.ends_with(".png") || after.at(name) == hash) << name;
  }

  write_boxes(1);
  EXPECT_EQ(rendered(words), 1);
  EXPECT_EQ(rendered(words + Words{"--replace"}), 0);
  for (const std::string& name : folders()) {
    EXPECT_EQ(read_json("out/" + name + "/.cutrace.json").at("settings"), settings) << name;
    EXPECT_THAT(content("out/" + name + "/.cutrace.json"), Not(HasSubstr("/data")));
  }
}

TEST_F(OldDataSet, IsMigratedOnlyWhenAModelIsAddedAndThenWholly) {
  const std::vector<float> depths = exr_channel(file("out/wedge/001.depth.exr"), "Z").pixels;
  const json cameras = read_json("out/wedge/transforms.json");
  const Words options{"--aov", "depth", "--mesh"};
  EXPECT_EQ(rendered(command({"models/wedge.obj"}, "out", options)), 0);
  EXPECT_EQ(read_json("out/wedge/transforms.json"), cameras);

  // The run names neither of the finished models. One has been met since release 0.1.0, and the other has not.
  EXPECT_EQ(rendered(command({"models/unfinished.obj"}, "out", options)), 1);
  EXPECT_EQ(exr_channel(file("out/wedge/001.depth.exr"), "Y").pixels, depths);
  const auto keys_of = [&](const std::string& model) {
    json top = read_json("out/" + model + "/transforms.json");
    top.erase("scale");
    top.erase("offset");
    return top;
  };
  for (const std::string& model : folders()) {
    EXPECT_EQ(keys_of(model), keys_of("unfinished")) << model;
    EXPECT_THAT(content("out/" + model + "/mesh.ply"), HasSubstr("cutrace_format 2\n"));
    EXPECT_EQ(exr_channel(file("out/" + model + "/000.depth.exr"), "Y").width, 16);
  }
  EXPECT_THAT(content("out/wedge/mesh.ply"), HasSubstr("element vertex 4\n"));
  EXPECT_EQ(read_json("out/wedge/transforms.json").at("offset"), cameras.at("offset"));
  EXPECT_EQ(read_json("out/.cutrace-options.json").at("cutrace_format"), 2);
  EXPECT_EQ(stats_of(words).at("kept"), 3);
}

TEST_F(OldDataSet, AMigrationThatIsCutShortGoesOn) {
  fs::copy(file("out"), file("cut"), fs::copy_options::recursive);
  expect_success(words);
  fs::copy(file("out/wedge/000.depth.exr"), file("cut/wedge/000.depth.exr"), fs::copy_options::overwrite_existing);
  EXPECT_EQ(rendered(command({"models", "--aov", "depth", "--mesh"}, "cut")), 1);
  for (const std::string name : {"000.depth.exr", "001.depth.exr", "mesh.ply", "transforms.json"})
    EXPECT_TRUE(content("cut/wedge/" + name) == content("out/wedge/" + name)) << name;
}

TEST_F(OldDataSet, TurnsNoFbxByItsFrontAxis) {
  std::string card = read_file(CUTRACE_SOURCE_DIR "/tests/fuzz/seeds/card.fbx");
  folder.write("models/plain.fbx", card);
  card.insert(card.find("P: \"UpAxis"), R"(P: "FrontAxis", "int", "", "",0
      P: "CoordAxis", "int", "", "",1
      )");
  folder.write("models/sideways.fbx", card);
  expect_success(words);
  EXPECT_EQ(content("out/sideways/mesh.ply"), content("out/plain/mesh.ply"));
  expect_success(command({"models/plain.fbx", "models/sideways.fbx", "--mesh"}, "new"));
  EXPECT_EQ(content("new/plain/mesh.ply"), content("out/plain/mesh.ply"));
  EXPECT_NE(content("new/sideways/mesh.ply"), content("out/plain/mesh.ply"));
}

TEST_F(OldDataSet, GoesOnTwoSided) {
  folder.write("models/card.gltf", turned_triangle);
  const Words card{"models/card.gltf", "--aov", "depth", "--mesh", "--max-bounces", "8"};
  expect_success(words);
  expect_success(command(card, "both", {"--two-sided"}));
  expect_success(command(card, "culled"));
  const auto views = [&](const std::string& output) {
    return content(output + "/card/000.png") + content(output + "/card/001.png");
  };
  EXPECT_EQ(views("out"), views("both"));
  EXPECT_NE(views("out"), views("culled"));
  expect_failure(run(command(card, "culled", {"--two-sided"})), 1, "--replace");
}

TEST_F(OldDataSet, PosesNoModelByItsAnimation) {
  folder.write("models/plain.fbx", read_file(CUTRACE_SOURCE_DIR "/tests/fuzz/seeds/card.fbx"));
  folder.write("models/moving.fbx", read_file(CUTRACE_SOURCE_DIR "/tests/fuzz/seeds/moving.fbx"));
  expect_success(words);
  EXPECT_EQ(content("out/moving/mesh.ply"), content("out/plain/mesh.ply"));
  expect_success(command({"models/plain.fbx", "models/moving.fbx", "--mesh"}, "new"));
  EXPECT_NE(content("new/moving/mesh.ply"), content("out/plain/mesh.ply"));
}

TEST_F(OldDataSet, TheRootThatItWasMadeWithIsNoSetting) {
  json record = read_json("out/wedge/.cutrace.json");
  record["settings"] = 17811049772665562546U;  // This is what 0.1.0 stores with --root /.
  folder.write("out/wedge/.cutrace.json", record.dump());
  EXPECT_EQ(stats_of(words + Words{"--root", "."}).at("kept"), 2);
}

TEST_F(OldDataSet, ItsCutFilesAreMadeAgain) {
  for (const std::string name : {"001.png", "000.depth.exr", "mesh.ply", "transforms.json"}) {
    remove_all(file("out"));
    fs::copy(CUTRACE_SOURCE_DIR "/tests/dataset/stored/views", file("out"), fs::copy_options::recursive);
    resize_file(file("out/wedge/" + name), file_size(file("out/wedge/" + name)) - 3);
    EXPECT_EQ(rendered(words), 2) << name;
    EXPECT_EQ(folders().size(), 3U);
  }
}

TEST_F(OldDataSet, AnotherModelOfTheSameNameIsNotTakenForItsOwn) {
  folder.write("models/wedge.obj", box_obj());
  const std::string view = content("out/wedge/000.png");
  EXPECT_EQ(rendered(words), 2);
  EXPECT_EQ(folders().size(), 4U);
  EXPECT_TRUE(content("out/wedge/000.png") == view);
}

TEST_F(OldDataSet, ReplacingItSparesTheUsersFiles) {
  folder.write("out/wedge/2024.png", "mine");
  expect_success(command({"models", "--replace"}, "out", {"--views", "1"}));
  EXPECT_THAT(listing(file("out/wedge")), ElementsAre(".cutrace.json", "000.png", "2024.png", "transforms.json"));
}

}  // namespace
}  // namespace cutrace
