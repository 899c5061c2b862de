// Skins and morphs that move, and the choice of clips.
#include <numeric>

#include "gltf_writer.h"
#include "host/import/staging/framing.h"
#include "host/render/scene_fingerprint.h"
#include "host/scene/members.h"

namespace cutrace {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

class GltfAnimation : public GltfFile {
 public:
  /// Adds a clip whose keys are a second apart.
  void animate(const char* name, int node, const std::string& path, const std::vector<float>& values, int width) {
    std::vector<float> times(values.size() / width);
    std::iota(times.begin(), times.end(), 0);
    const int input = accessor(times, "SCALAR");
    const int output = accessor(values, path == "weights" ? "SCALAR" : path == "rotation" ? "VEC4" : "VEC3");
    json["animations"].push_back({{"name", name},
                                  {"samplers", {{{"input", input}, {"output", output}}}},
                                  {"channels", {{{"sampler", 0}, {"target", {{"node", node}, {"path", path}}}}}}});
  }

  /// Node 1 is a joint at z = 5, and node 2 is its child. The corners are the first's, the second's, and half of each.
  void add_skin() {
    set("/nodes", R"([{"mesh": 0, "skin": 0, "scale": [9, 9, 9]}, {"children": [2], "translation": [0, 0, 5]}, {}])");
    set("/scenes/0/nodes", "[0, 1]");
    set("/skins/0/joints", "[1, 2]");
    primitive()["attributes"]["JOINTS_0"] = accessor<std::uint8_t>({0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0}, "VEC4");
    primitive()["attributes"]["WEIGHTS_0"] = accessor<float>({1, 0, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0}, "VEC4");
  }

  void add_target(const std::vector<float>& offsets) {
    const int positions = accessor(offsets, "VEC3");
    primitive()["targets"].push_back({{"POSITION", positions}});
  }
};

TEST_F(GltfAnimation, MorphsThenSkinsMove) {
  add_skin();
  add_target({0, 0, 0, 2, 0, 0, 0, 0, 0});
  add_target({0, 0, 1, 0, 0, 0, 0, 0, 0});
  animate("grow", 2, "scale", {2, 2, 2, 4, 4, 4}, 3);
  animate("lean", 0, "weights", {0, 3, 1, 3}, 2);
  EXPECT_THAT(faces(0).at(0).corners, ElementsAre(near(0, 0, 8), near(2, 0, 5), near(0, 1.5, 5)));
  EXPECT_THAT(faces(0.5).at(0).corners, ElementsAre(near(0, 0, 8), near(6, 0, 5), near(0, 2, 5)));
  EXPECT_THAT(scene_bounds(scene, 1).max, near(12, 2.5, 8));
  EXPECT_THAT(scene.repairs, IsEmpty());
  options.posed = false;
  EXPECT_THAT(faces(0.5).at(0).corners, ElementsAre(near(0, 0, 5), near(1, 0, 5), near(0, 1, 5)));
  options.posed = true;
  // A joint that the scene does not list moves the skin all the same.
  set("/scenes/0/nodes", "[0]");
  EXPECT_THAT(faces(0.5).at(0).corners[1], near(6, 0, 5));
  EXPECT_THAT(refusal_with("/skins/0/joints", "[1]"), HasSubstr("joint 1 is out of range"));
  EXPECT_THAT(refusal_with("/meshes/0/primitives/0/targets/2", "{}"), HasSubstr("does not hold a value for each time"));
}

TEST_F(GltfAnimation, ABodyThatMovesAsAWholeIsNoDeformation) {
  add_skin();
  animate("walk", 1, "translation", {0, 0, 0, 1e7, 0, 0}, 3);
  EXPECT_THAT(faces(1).at(0).corners[1], near(1e7 + 1, 0, 0));
  EXPECT_TRUE(scene.meshes[0].deformation.empty());
}

TEST_F(GltfAnimation, ASkinThatMirrorsKeepsItsFront) {
  add_skin();
  set("/nodes/1/children", "[2, 3]");
  set("/nodes/3", R"({"scale": [-1, 1, 1]})");
  set("/skins/0/joints", "[3, 2]");
  animate("grow", 2, "scale", {-1, 1, 1, -2, 1, 1}, 3);
  EXPECT_GT(faces(0.5).at(0).area().z, 0);
}

TEST_F(GltfAnimation, FacesThatMoveApartAreNotRepairedAway) {
  primitive()["attributes"]["POSITION"] =
      accessor<float>({0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}, "VEC3");
  add_target({0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 2, 0});
  json["meshes"][0]["primitives"].push_back(nlohmann::json(primitive()));
  animate("open", 0, "weights", {0, 1}, 1);
  const std::vector<Face> all = faces(1);
  ASSERT_EQ(all.size(), 3);  // The second primitive repeats the first, in its motion too.
  EXPECT_THAT(all[1].corners[0], near(0, 0, 1));
  EXPECT_THAT(all[2].area(), near(0, 0, 2));
}

TEST_F(GltfAnimation, AClipIsChosenByNameOrNumber) {
  animate("left", 0, "translation", {0, 0, 0, -2, 0, 0}, 3);
  animate("0", 0, "translation", {0, 0, 0, 2, 0, 0, 4, 0, 0}, 3);
  animate("grow", 0, "scale", {1, 1, 1, 3, 3, 3}, 3);
  EXPECT_THAT(faces(1).at(0).corners[1], near(1, 0, 0));
  EXPECT_THAT(scene.clips,
              ElementsAre(FieldsAre("left", 0, 1, true), FieldsAre("0", 1, 2, false), FieldsAre("grow", 2, 1, true)));
  for (const auto& [choice, x, duration] : {std::tuple("left", -1, 1), {"0", 3, 2}, {"2", 3, 1}}) {
    options.clip = choice;
    EXPECT_THAT(faces(1).at(0).corners[1], near(x, 0, 0));
    EXPECT_EQ(model.duration, duration);
  }
  options.clip = "swim";
  EXPECT_THAT(refusal("a.glb", glb()), HasSubstr("no clip 'swim'; it has 0 'left', 1 '0', 2 'grow'"));
  const std::filesystem::path prop = folder.write("prop.obj", one_triangle);
  EXPECT_EQ(load_models({prop, folder.path() / "a.glb"}, {.clip = "1"}).animation.duration, 2);
  EXPECT_THAT(message_of([&] { load_models({prop}, {.clip = "1"}); }), HasSubstr("no animation at all"));
}

TEST_F(GltfAnimation, ASceneFileChoosesClipsAndWithoutAnimationHoldsTimeZero) {
  add_target({0, 0, 0, 1, 0, 0, 0, 0, 0});
  animate("short", 0, "weights", {1, 2}, 1);
  animate("long", 0, "weights", {5, 8}, 1);
  folder.write("a.glb", glb());
  const auto reach = [&](const std::string& animation, const std::string& clip) {
    const std::string objects =
        R"("objects": [{"type": "mesh", "file": "a.glb"}, {"type": "mesh", "file": "a.glb", "clip": )";
    return scene_bounds(load_scene(folder.write("a.json", "{" + animation + objects + clip + "}]}")), 1).max.x;
  };
  EXPECT_EQ(reach(R"("animation": {"duration": 1},)", "1"), 9);
  EXPECT_EQ(reach(R"("animation": {"duration": 1},)", R"("short")"), 3);
  EXPECT_EQ(reach("", R"("long")"), 6);
}

TEST_F(GltfAnimation, TheViewHoldsALeapOfOneFrame) {
  add_target({0, 0, 0, 0, 0, 0, 0, 7, 0});
  std::vector<float> weights(60);
  weights[1] = 1;
  animate("leap", 0, "weights", weights, 1);
  EXPECT_EQ(bounds_over_time(load_models({folder.write("a.glb", glb())}, {.floor = false})).max.y, 8);
}

TEST_F(GltfAnimation, ADeformationIsSerialisedAndHashed) {
  add_skin();
  add_target({0, 0, 0, 2, 0, 0, 0, 0, 0});
  animate("grow", 2, "scale", {2, 2, 2, 4, 4, 4}, 3);
  animate("lean", 0, "weights", {0, 1}, 1);
  faces();
  Scene copy;
  Serializer::unpack(Serializer::pack(scene), copy);
  EXPECT_THAT(scene_bounds(copy, 1).max, near(12, 2.5, 5));
  EXPECT_EQ(scene_fingerprint(copy, 0), scene_fingerprint(scene, 0));
  copy.meshes[0].deformation.influences[0].weight = 0.5;
  EXPECT_NE(scene_fingerprint(copy, 0), scene_fingerprint(scene, 0));
}

}  // namespace
}  // namespace cutrace
