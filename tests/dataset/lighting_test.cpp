// The lighting and the time of each frame, and their record.
#include <numeric>

#include "cutrace/save.h"
#include "dataset/frames.h"

namespace cutrace {
namespace {

struct Lit : DatasetTest {
  Lit() {
    folder.write("box.obj", box_obj());
    folder.write("skies/notes.txt", "This is no sky.");
    for (const auto& [name, tint] :
         {std::pair("a.exr", glm::vec4(1, 0.2, 0.2, 1)), {"b.HDR", glm::vec4(0.2, 0.2, 1, 1)}}) {
      Picture sky{{16, 8, {}}};
      for (int i = 0; i < 128; ++i) sky.color.pixels.push_back(tint * (i % 16 < 4 ? 3.0F : 0.1F));
      save(sky, file("skies") / name);
    }
  }

  [[nodiscard]] json frames(const std::string& model) const {
    return read_json(model + "/transforms.json").at("frames");
  }

  /// Renders a frame again from its record, in the way of the manual, and compares the sums of the two pictures.
  void expect_repeatable(const std::string& model, int index) const {
    const json top = read_json(model + "/transforms.json");
    const json& frame = top.at("frames").at(index);
    const json& lighting = frame.at("lighting");
    json sky = lighting.at("environment");
    if (sky.is_array()) sky = {{"type", "constant"}, {"color", sky}};
    if (sky.is_string())
      sky = {{"type", "image"}, {"file", "skies/" + sky.get<std::string>()}, {"rotate", lighting.at("rotate")}};
    json objects = lighting.at("lights");
    objects.push_back({{"type", "mesh"},
                       {"file", "box.obj"},
                       {"scale", top.at("scale")},
                       {"rotate", {90, 0, 0}},
                       {"translate", top.at("offset")}});
    const auto turned = [&](int column) {
      const glm::dvec3 v = matrix_of(frame)[column];
      return json{v.x, v.z, -v.y};
    };
    folder.write("again.json", json{{"camera", {{"position", turned(3)}, {"up", turned(1)}}},
                                    {"environment", sky},
                                    {"objects", {{{"type", "group"}, {"rotate", {-90, 0, 0}}, {"objects", objects}}}}}
                                   .dump());
    expect_success(Words{"again.json", "-o", "again.exr", "--transparent", "--device", "cpu", "--size", "16x16"} +
                   exact);
    const auto sum_of = [&](const std::string& name) {
      glm::vec4 sum(0);
      for (const glm::vec4& pixel : load_image(file(name)).pixels) sum += pixel;
      return sum;
    };
    const glm::vec4 expected = sum_of("again.exr");
    EXPECT_LT(glm::distance(sum_of(model + "/" + frame.at("file_path").get<std::string>()) / expected, glm::vec4(1)),
              0.04)
        << lighting;
  }

  const Words exact{"--spp", "256", "--max-bounces", "2"};
};

TEST_F(Lit, EveryKindIsRecordedSoThatItsFramesCanBeMadeAgain) {
  for (int run = 0;
       const Words& kind : std::vector<Words>{{"--lightings", "2", "--environment-rotate", "40"},
                                              {"--environment", "skies", "--device", "emulated"},
                                              {"--environment", "skies/a.exr", "--environment-rotate", "-90"},
                                              {"--lighting", "random", "--environment", "skies"},
                                              {"--lighting", "random"},
                                              {"--lighting", "trellis"},
                                              {"--lighting", "zero123", "--lightings", "2"}}) {
    const std::string output = std::to_string(run++);
    expect_success(command({"box.obj", "--format", "exr"}, output, exact + kind));
    expect_repeatable(output + "/box", 1);
  }
}

TEST_F(Lit, EachCameraHasItsDrawsInAnyShard) {
  write_boxes(2);
  const Words words{"models", "--lighting", "random",  "--environment", "skies", "--lightings",
                    "4",      "--size",     "136x136", "--spp",         "1"};
  expect_success(command(words));
  const json all = frames("out/01");
  ASSERT_EQ(all.size(), 8U);
  std::set<json> lightings;
  std::set<json> skies;
  for (std::size_t i = 0; i < all.size(); ++i) {
    EXPECT_EQ(all[i].at("transform_matrix"), all[i / 4 * 4].at("transform_matrix"));
    lightings.insert(all[i].at("lighting"));
    skies.insert(all[i].at("lighting").at("environment"));
  }
  EXPECT_EQ(lightings.size(), 8U);
  EXPECT_THAT(skies, ElementsAre("a.exr", "b.HDR"));
  EXPECT_EQ(lightings.count(frames("out/00").at(0).at("lighting")), 0U);
  for (const char* shard : {"1/2", "0/2"})
    expect_success(command(words, "parts", {"--shard", shard, "--threads", "1"}));
  EXPECT_EQ(tree("parts"), tree("out"));
}

TEST_F(Lit, AFolderOfSkiesCountsByItsContentAndIsCheckedFirst) {
  expect_success(command({"box.obj", "--environment", "skies"}));
  rename(file("skies"), file("moved"));
  EXPECT_EQ(stats_of(command({"box.obj", "--environment", "moved"})).at("kept"), 1);
  folder.write("moved/c.hdr", "#?RADIANCE\n");
  expect_failure(run(command({"box.obj", "--environment", "moved"})), 1, "--replace");
  expect_failure(run(command({"box.obj", "--environment", "moved"}, "new")), 1, "c.hdr");
  expect_failure(run(command({"box.obj", "--environment", "out"}, "new")), 1, "no .hdr or .exr");
  EXPECT_FALSE(exists(file("new")));
}

/// A triangle in the XY plane, whose corner at (1, 0) moves to (3, 0) in two seconds by a morph. It has a lamp.
constexpr std::string_view stretching_triangle = R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 1]}],
  "nodes": [{"mesh": 0}, {"translation": [0, 0, 2], "extensions": {"KHR_lights_punctual": {"light": 0}}}],
  "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 50}]}},
  "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "targets": [{"POSITION": 1}]}]}],
  "animations": [{"name": "stretch", "samplers": [{"input": 2, "output": 3}],
                  "channels": [{"sampler": 0, "target": {"node": 0, "path": "weights"}}]}],
  "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3},
                {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "type": "VEC3", "count": 3},
                {"bufferView": 0, "byteOffset": 72, "componentType": 5126, "type": "SCALAR", "count": 2},
                {"bufferView": 0, "byteOffset": 80, "componentType": 5126, "type": "SCALAR", "count": 2}],
  "bufferViews": [{"buffer": 0, "byteLength": 88}], "buffers": [{"uri": "a.bin", "byteLength": 88}]})";

struct Moving : Lit {
  Moving() {
    const std::array<float, 22> values{0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 2, 0, 1};
    folder.write("a.bin", std::string(reinterpret_cast<const char*>(values.data()), sizeof values));
    folder.write("a.gltf", stretching_triangle);
  }

  /// The area in the file's units that a frame shows of the triangle.
  [[nodiscard]] double area(const std::string& output, int frame) const {
    const std::vector<float> alphas = exr_channel(file(fmt::format("{}/a/00{}.exr", output, frame)), "A").pixels;
    const double side = 1.25 / read_json(output + "/a/transforms.json").at("scale").get<double>();
    return std::accumulate(alphas.begin(), alphas.end(), 0.0) / alphas.size() * side * side;
  }

  const Words from_front{"a.gltf", "--layout", "ring",  "--elevation", "0", "--ortho-height", "1.25", "--format",
                         "exr",    "--size",   "40x40", "--spp",       "16"};
};

TEST_F(Moving, TheClipIsSpreadOverTheViewsAndAllItsPosesFit) {
  for (const std::string device : {"cpu", "emulated"}) {
    expect_success(command(from_front, device, {"--animate", "--two-sided", "--lightings", "2", "--device", device}));
    EXPECT_DOUBLE_EQ(read_json(device + "/a/transforms.json").at("scale"), 0.5);
    for (int frame = 0; frame < 4; ++frame) {
      EXPECT_EQ(frames(device + "/a").at(frame).at("time"), frame / 2);
      EXPECT_NEAR(area(device, frame), frame < 2 ? 0.5 : 1, 0.01);
    }
  }
  EXPECT_EQ(report("cpu").at("a.gltf").at("duration"), 2);
}

TEST_F(Moving, ATimeIsTheOptionsOrElseTheCameras) {
  expect_success(command(from_front, "late", {"--time", "1.5", "--clip", "stretch", "--mesh"}));
  EXPECT_NEAR(area("late", 0), 1.25, 0.01);
  json cameras = read_json("late/a/transforms.json");
  cameras["frames"][1] = cameras["frames"][0];
  cameras["frames"][1]["time"] = 9;
  folder.write("c.json", cameras.dump());
  const Words given{"dataset", "a.gltf", "--cameras", "c.json", "--format", "exr",
                    "--spp",   "16",     "--device",  "cpu",    "-o"};
  expect_success(given + Words{"own"});
  EXPECT_NEAR(area("own", 0), 1.25, 0.01);
  EXPECT_NEAR(area("own", 1), 1.5, 0.01);
  expect_success(given + Words{"chosen", "--time", "0"});
  EXPECT_NEAR(area("chosen", 1), 0.5, 0.01);
  expect_failure(run(command(from_front, "none", {"--clip", "swim"})), 1, "no clip 'swim'");
}

TEST_F(Moving, AModelsOwnLampsAreLeftOutUnlessTheyAreAskedFor) {
  const auto brightest = [&](const std::string& output, const Words& more) {
    expect_success(command(from_front, output, Words{"--environment", "0"} + more));
    return std::ranges::max(exr_channel(file(output + "/a/000.exr"), "G").pixels);
  };
  EXPECT_EQ(brightest("dark", {}), 0);
  EXPECT_GT(brightest("lit", {"--file-lights"}), 0.1);
}

}  // namespace
}  // namespace cutrace
