#include <random>

#include "dataset/dataset_test.h"

namespace cutrace {
namespace {

struct Folders : DatasetTest {
  [[nodiscard]] std::string name_of(const std::string& model) const { return report().at(model).at("name"); }

  /// Each file in "out" is that in "alone", and a model with its transforms.json has them all.
  void expect_only_whole_files() const {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(file("out"))) {
      const std::filesystem::path name = entry.path().lexically_relative(file("out"));
      if (!name.has_parent_path() || name.filename().native().starts_with(".cutrace-")) continue;
      // A record gets the hashes of the views only when they are all there.
      if (name.filename() == ".cutrace.json" && !exists(entry.path().parent_path() / "transforms.json")) continue;
      EXPECT_TRUE(read_file(entry.path()) == content("alone" / name)) << name;
      if (name.filename() != "transforms.json") continue;
      EXPECT_EQ(listing(entry.path().parent_path()), listing(file("alone" / name.parent_path())));
    }
  }

  static auto suffixed(const std::string& name) { return testing::MatchesRegex(name + "-[0-9a-f]{16}"); }
};

TEST_F(Folders, NoTwoModelsShareOne) {
  for (const char* name : {"m/a.OBJ", "m/a.obj", "m/b.obj", "m/b/000.png.obj", "other/a/c.obj"}) {
    folder.write(name, box_obj());
  }
  folder.write("other/a.obj", box_obj({0, 0, 0}, {3, 2, 1}));
  expect_success(command({"m", "./m/a.obj"}));
  EXPECT_EQ(report().size(), 4U);
  EXPECT_EQ(name_of("m/a.OBJ"), "a");
  EXPECT_THAT(name_of("m/a.obj"), suffixed("a"));
  EXPECT_THAT(name_of("m/b.obj"), suffixed("b"));
  EXPECT_EQ(name_of("m/b/000.png.obj"), "b/000.png");
  EXPECT_FALSE(content("out/a/000.png") == content("out/" + name_of("m/a.obj") + "/000.png"));

  const auto first = listing(file("out/a"));
  expect_success(command({"other/a.obj"}));
  expect_success(command({"other"}));
  EXPECT_THAT(name_of("other/a.obj"), suffixed("a"));
  EXPECT_THAT(name_of("other/a/c.obj"), suffixed("c"));
  EXPECT_EQ(listing(file("out/a")), first);
  EXPECT_EQ(stats_of(command({"other", "m/a.obj", "m"})).at("kept"), 6);
  EXPECT_EQ(report().size(), 6U);
}

TEST_F(Folders, NoNameOrLinkLeadsOutsideAndNothingOfTheUsersIsLost) {
  const Words names{"...obj",
                    "..obj",
                    "report.jsonl.obj",
                    "link.obj",
                    "way/down.obj",
                    "mine.obj",
                    "#\xff %d{}\n.obj",
                    std::string(251, 'x') + ".obj",
                    std::string(251, 'x') + ".OBJ"};
  for (const std::string& name : names) folder.write("models/" + name, box_obj());
  folder.write("box/out/mine/000.png", "mine");
  create_directory(file("box/elsewhere"));
  create_directory_symlink(file("box/elsewhere"), file("box/out/link"));
  create_directory_symlink(file("box/elsewhere"), file("box/out/way"));
  EXPECT_EQ(stats_of(command({"models"}, "box/out")).at("rendered"), names.size());
  EXPECT_EQ(stats_of(command({"models"}, "box/out")).at("kept"), names.size());
  EXPECT_THAT(listing(file("box")), ElementsAre("elsewhere", "out"));
  EXPECT_TRUE(listing(file("box/elsewhere")).empty());
  EXPECT_EQ(content("box/out/mine/000.png"), "mine");
  EXPECT_TRUE(exists(file("box/out/_./transforms.json")));

  folder.write("theirs/report.jsonl", "{\"my\": \"notes\"}\n");
  expect_failure(run(command({"models"}, "theirs")), 1, "report.jsonl:1: this is no line of a data set's report");
  EXPECT_EQ(content("theirs/report.jsonl"), "{\"my\": \"notes\"}\n");
  expect_failure(run(command({"models", "--stats", "models/mine.obj"})), 1, "it is an input");
}

TEST_F(Folders, ListsAreReadAsPeopleSaveThemAndOutputIsNoInput) {
  for (const char* name : {"m/a b.obj", "m/c.obj", "m/d/e.obj"}) folder.write(name, box_obj());
  folder.write("m/d/._e.obj", "a resource fork");
  folder.write("m/list.txt", "\xef\xbb\xbf\"m/a b.obj\"\r\n\r\n# a note\r\nc.obj \rm\\d");
  expect_success(command({"--list", "m/list.txt"}));
  EXPECT_THAT(listing(file("out")),
              ElementsAre(".cutrace-options.json", ".cutrace.lock", "a b", "c", "e", "report.jsonl"));
  for (int round = 0; round < 2; ++round) EXPECT_EQ(stats_of(command({"m", "--mesh"}, "m/out")).at("models"), 3);
  expect_failure(run(command({"--list", "absent.txt"})), 1, "absent.txt: cannot read");
  expect_failure(run(command({"misspelt"})), 1, "misspelt: cannot read: No such file");
  expect_failure(run(command({"out"})), 1, "out: there is no .obj");
}

TEST_F(Folders, AListNamesThemAndNoNameLeadsOutside) {
  write_boxes(6);
  folder.write("more/a.obj", box_obj());
  folder.write("with\ttab.obj", box_obj());
  folder.write(
      "list.txt",
      "# path\tname\tlicence\r\nmodels/00.obj\tv1.2\r\n\"models/01.obj\"\t\"a b/c\"\r\nmodels/02.obj\t../up\r\n"
      "models/03.obj\t/top//\r\nmodels/04.obj\t\r\nmodels/05.obj\tv1.2\r\nmore\tgroup\r\nwith\ttab.obj\r\n");
  expect_success(command({"--list", "list.txt"}));
  std::vector<std::string> names;
  for (const auto& [model, line] : report()) names.push_back(line.at("name"));
  EXPECT_THAT(names,
              ElementsAre("v1.2", "a b/c", "_./up", "top", "04", testing::StartsWith("v1.2-"), "group/a", "with\ttab"));
  EXPECT_EQ(stats_of(command({"--list", "list.txt"})).at("kept"), 8);
  folder.write("list.txt", "models/00.obj\ta\tb\n");
  expect_failure(run(command({"--list", "list.txt"})), 1, "more than a path and a name");
}

TEST_F(Folders, OnlyWhatIsWholeAndOfTheSameSettingsAndFilesIsKept) {
  folder.write("m/a.mtl", "newmtl a\nKd 1 0 0\n");
  folder.write("m/a.obj", "mtllib a.mtl\n" + box_obj());
  Words words = command({"m"}, "out", {"--views", "3"});
  const auto rendered = [&] { return stats_of(words).at("rendered"); };
  EXPECT_EQ(rendered(), 1);
  EXPECT_EQ(stats_of(words + Words{"--threads", "1", "--accel", "none"}).at("kept"), 1);
  remove(file("out/a/001.png"));
  EXPECT_EQ(rendered(), 1);
  folder.write("m/a.mtl", "newmtl a\nKd 0 0.5 0\n");
  EXPECT_EQ(rendered(), 1);
  for (const Words& change : std::vector<Words>{{"--spp", "5"},
                                                {"--size", "8x8"},
                                                {"--seed", "1"},
                                                {"--fov", "30"},
                                                {"--distance", "3"},
                                                {"--layout", "ring"},
                                                {"--up", "z"},
                                                {"--environment", "1"},
                                                {"--environment", "2"},
                                                {"--exposure", "1"},
                                                {"--background", "white"},
                                                {"--views", "1"}}) {
    words = words + change;
    expect_failure(run(words), 1, "a was made with other settings");
    EXPECT_EQ(stats_of(words + Words{"--replace"}).at("rendered"), 1) << change[0];
  }
  EXPECT_THAT(listing(file("out/a")), ElementsAre(".cutrace.json", "000.png", "transforms.json"));
  expect_success(words + Words{"-o", "fresh"});
  EXPECT_EQ(tree("out"), tree("fresh"));

  remove(file("out/report.jsonl"));
  EXPECT_EQ(rendered(), 0);
  EXPECT_EQ(tree("out"), tree("fresh"));
  rename(file("m"), file("moved"));
  std::ranges::replace(words, "m", "moved");
  EXPECT_EQ(rendered(), 0);
  EXPECT_THAT(report(), ElementsAre(testing::Key("moved/a.obj")));
}

TEST_F(Folders, TwentyKillsLoseAndCorruptNothing) {
  constexpr std::size_t models = 20;
  write_boxes(models);
  folder.write("models/00-broken.obj", "f 1 2 3\n");
  const Words options{"--views", "3", "--aov", "depth", "--mesh", "--threads", "2", "--environment", "1"};
  const double seconds = stats_of(command({"models"}, "alone", options), 1).at("render_seconds");
  const Words words = command({"models"}, "out", options);
  const auto begun = [&] {
    const std::set<std::string> names = exists(file("out")) ? listing(file("out")) : std::set<std::string>();
    return static_cast<std::size_t>(
        std::ranges::count_if(names, [](const std::string& name) { return name[0] != '.'; }));
  };
  std::mt19937 random(1);
  int kept = 0;
  for (int killed = 0; killed < 20; remove_all(file("out"))) {
    while (killed < 20 && begun() <= models) {
      // Each run dies at a random moment of the next two models or so.
      const std::size_t before = begun();
      Process process(program() + words, folder.path());
      ASSERT_TRUE(eventually([&] { return begun() > before; }));
      const double share = static_cast<double>(random() % 100) / 50 / models;
      std::this_thread::sleep_for(std::chrono::duration<double>(seconds * share));
      killed += process.stop(SIGKILL).status == -SIGKILL ? 1 : 0;
      expect_only_whole_files();
    }
    kept += stats_of(words, 1).at("kept").get<int>();
    ASSERT_EQ(tree("out"), tree("alone"));
  }
  EXPECT_GT(kept, 0);
}

TEST_F(Folders, AnInterruptedModelIsNeitherDoneNorFailed) {
  write_boxes(2);
  Process process(program() + command({"models"}) + endless, folder.path());
  ASSERT_TRUE(eventually([&] { return exists(file("out/00/.cutrace.json")); }));
  expect_failure(process.stop(SIGINT), 130, "interrupted: 0 of 2 models");
  EXPECT_TRUE(report().empty());
  EXPECT_FALSE(exists(file("out/00/transforms.json")));
}

}  // namespace
}  // namespace cutrace
