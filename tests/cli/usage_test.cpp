#include <regex>

#include "host/cli/arguments.h"
#include "host/cli/commands.h"
#include "host/cli/shared_options.h"
#include "host/import/image_file.h"
#include "host/job/output_name.h"
#include "support/listing.h"
#include "support/program.h"

namespace cutrace {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

using Usage = ProgramTest;

TEST_F(Usage, AWrongWordIsNamed) {
  const std::vector<std::pair<Words, std::string>> cases{
      {{"--spp", "40abc"}, "--spp takes a whole number from 1 to 1000000000, not '40abc'"},
      {{"--spp", "4294967297"}, "4294967297"},
      {{"--spp", "0"}, "--spp"},
      {{"--spp"}, "--spp needs a value"},
      {{"-o", "--transparent"}, "--output needs a value"},
      {{"--seed", "-1"}, "--seed"},
      {{"--clamp", "0"}, "--clamp takes a number"},
      {{"--exposure", "nan"}, "--exposure"},
      {{"--size", "640"}, "--size takes WxH"},
      {{"--size", "60000x60000"}, "at most"},
      {{"--region", "30,0,8,8"}, "does not lie inside the image of 37x26"},
      {{"--tonemap", "reinhard"}, "one of neutral, aces, none, filmic, agx"},
      {{"--aov", "depth,normals"}, "'normals'"},
      {{"--background", "#12345g"}, "--background"},
      {{"--background", "128,128,128"}, "from 0 to 1"},
      {{"-output", "a.png"}, "did you mean --output?"},
      {{"--stats", "-"}, "/dev/stdout"},
      {{"a.png"}, "an output is named with -o"},
      {{"--environment", "-1"}, "--environment"},
      {{"--device", "gpu"}, "no device 'gpu'"},
      {{"--sizee", "1x1"}, "did you mean --size?"},
      {{"--transparent=no"}, "takes no value"},
      {{"--ortho"}, "--ortho is for model files"},
      {{"rolling.json"}, "must be the only input"},
      {{"-o", "a.tif"}, "a.tif: an output's name must end in"},
      {{"-o", "a.jpg", "--transparent"}, "no alpha"},
      {{"-o", "a.mp4"}, "no animation"},
      {{"--frames", "3:2"}, "A not after B"},
      {{"--frames", "0", "--time", "0"}, "not both"}};
  for (const auto& [words, message] : cases) expect_failure(run(Words{"ball.json"} + words), 2, message);
  expect_failure(run({"render", "ball.json"}), 2, "'render' is neither a command nor a file");
  expect_failure(run({"."}), 1, "it is a folder");
  expect_failure(run({}), 2, "name a scene file or a model");
  expect_failure(run({"rolling.json", "--frames", "0:12"}), 2, "the animation has frames 0 to 11");
  expect_failure(run({"rolling.json", "--frames", "0:3", "-o", "a.png"}), 2, "run of #");
  expect_failure(run({"devices", "--spp", "4"}), 2, "--spp is not an option of 'cutrace devices'");
  EXPECT_THAT(listing(folder.path()), ElementsAre("ball.json", "rolling.json"));
}

TEST_F(Usage, ASceneWithNoLightGetsAWarning) {
  folder.write("dark.json", R"({"film": {"width": 4, "height": 4, "spp": 1}, "objects": [{"type": "sphere"}]})");
  EXPECT_THAT(expect_success({"dark.json", "-q"}).errors, HasSubstr("dark.json: nothing gives light"));
  EXPECT_EQ(expect_success({"dark.json", "-q", "--environment", "1"}).errors, "");
}

/// The whole names of the long options in a text. A mention of --time-limit is none of --time.
std::set<std::string> options_in(const std::string& text) {
  const std::regex option("--([a-z][a-z0-9-]*)");
  return {std::sregex_token_iterator(text.begin(), text.end(), option, 1), {}};
}

TEST_F(Usage, EveryOptionIsInEveryManual) {
  std::string man = expect_success({"--generate", "man"}).out;
  std::erase(man, '\\');
  std::string docs;
  for (const char* page : {"command-line.md", "datasets.md", "clusters.md"}) {
    docs += read_file(std::filesystem::path(CUTRACE_SOURCE_DIR) / "docs" / page);
  }
  std::map<std::string, std::set<std::string>> manuals{
      {"the man page", options_in(man)},
      {"the completion", options_in(expect_success({"--generate", "bash"}).out)},
      {"docs/", options_in(docs)}};
  for (const Command& command : all_commands()) {
    manuals["the help"] = options_in(expect_success({std::string(command.name), "--help"}).out);
    for (const OptionGroup& group : option_groups(command)) {
      for (const Option& option : group.options) {
        for (const auto& [manual, names] : manuals) {
          EXPECT_TRUE(names.contains(std::string(option.name))) << manual << " lacks --" << option.name;
        }
      }
    }
  }
}

TEST_F(Usage, ClampChangesOnlyAPictureWithBrighterLight) {
  const auto picture = [&](const Words& clamp) {
    expect_success(Words{"ball.json", "--device", "cpu", "-o", "ball.exr"} + clamp);
    return load_stored_image(file("ball.exr")).pixels;
  };
  const std::vector<glm::vec4> plain = picture({});
  EXPECT_TRUE(picture({"--clamp", "1000"}) == plain);
  const std::vector<glm::vec4> clamped = picture({"--clamp", "0.01"});
  EXPECT_TRUE(clamped.front() == plain.front()) << "the camera sees the sky there";
  // Each of the three bounces adds light at most twice: by a light sample, and by what the next ray finds.
  EXPECT_GT(plain.back().r, 0.1);
  EXPECT_THAT(clamped.back().r, testing::AllOf(testing::Gt(0), testing::Le(6 * 0.01)));
}

TEST_F(Usage, BashCompletesOptionsAndValues) {
  folder.write("completion", expect_success({"--generate", "bash"}).out);
  const auto completed = [&](const Words& words) {
    const std::string script = R"(. ./completion; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1));
        _cutrace cutrace "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo -n "${COMPREPLY[*]}")";
    return run_any(Words{"bash", "-c", script, "bash", "cutrace"} + words).out;
  };
  EXPECT_EQ(completed({"ball.json", "--tra"}), "--transparent");
  EXPECT_EQ(completed({"--tonemap", "n"}), "neutral none");
  EXPECT_EQ(completed({"diff", "--e"}), "--exposure");
  EXPECT_EQ(completed({"inf"}), "info");
  EXPECT_EQ(completed({"rol"}), "rolling.json");
}

TEST(Arguments, OptionsStandAnywhereAndNamesStayWhole) {
  const Commands commands = all_commands();
  const std::array words{"cutrace", "--up", "-z", "info", "a,b.obj", "-q", "--", "--c.obj"};
  const Arguments arguments(words, commands);
  EXPECT_EQ(arguments.command().name, "info");
  EXPECT_THAT(arguments.operands(), ElementsAre("a,b.obj", "--c.obj"));
  EXPECT_EQ(read_inputs(arguments).staging.up, UpAxis::minus_z);
  EXPECT_TRUE(arguments.has("quiet"));
}

TEST(Arguments, EveryExampleParses) {
  const Commands commands = all_commands();
  for (const Command& command : commands) {
    for (const std::string_view example : command.examples) {
      const std::vector<std::string_view> parts = split_at(example, " ");
      const Words owned(parts.begin(), parts.end());
      std::vector<const char*> words(owned.size());
      std::ranges::transform(owned, words.begin(), [](const std::string& word) { return word.c_str(); });
      EXPECT_EQ(Arguments(words, commands).command().name, command.name) << example;
    }
  }
}

TEST(OutputName, PutsTheNumberInTheLastRunOfTheFilesName) {
  EXPECT_EQ(OutputName::parse("f-###.png").at(7), "f-007.png");
  EXPECT_EQ(OutputName::parse("#.png").at(120), "120.png");
  EXPECT_EQ(OutputName::parse("take#2-{}%d-##.png").at(3), "take#2-{}%d-03.png");
  EXPECT_FALSE(OutputName::parse("C#/a.png").numbered());
}

}  // namespace
}  // namespace cutrace
