#include <random>

#include "host/scene/validate.h"
#include "scene_file/scene_text.h"

namespace cutrace {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

/// The fault is where the text has an @.
void expect_refusal(std::string text, const std::string& cause) {
  const std::size_t at = text.find('@');
  text.erase(at, 1);
  const std::string message = refusal_of(text);
  EXPECT_THAT(message, StartsWith("scene.json:1:" + std::to_string(at + 1) + ": ")) << text;
  EXPECT_THAT(message, HasSubstr(cause)) << text;
}

void expect_object_refusal(const std::string& object, const std::string& cause) {
  expect_refusal(with_objects(object), cause);
}

void expect_material_refusal(const std::string& material, const std::string& cause) {
  expect_refusal(R"({"materials": {"m": )" + material + "}}", cause);
}

TEST(SceneRefusal, ShowsTheLineWithACaret) {
  EXPECT_EQ(refusal_of("\xEF\xBB\xBF{\r\n\t\"film\": {\"spp\": 1/* \xC3\xA9 */, \"width\": 0}\r\n}"),
            "scene.json:2:37: expected a whole number from 1 to 65536, found 0\n"
            "   \"film\": {\"spp\": 1/* \xC3\xA9 */, \"width\": 0}\n"
            "                                      ^");
}

TEST(SceneRefusal, AMatrixIsAffineAndHasAnInverse) {
  const auto expect = [](const std::string& matrix, const std::string& cause) {
    expect_object_refusal(R"({"type": "box", "matrix": )" + matrix + "}", cause);
    expect_refusal(R"({"camera": {"matrix": )" + matrix + "}}", cause);
  };
  expect("@[[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]]", "4 rows of 4 numbers");
  expect("[@1, 0, 0, 1]", "a list of 4 numbers");
  expect("@[[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [5, 0, 0, 1]]", "is it transposed?");
  expect("@[[1, 0, 0, 0], [0, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]", "singular");
  expect("@[[0.1, 0.2, 0.3, 0], [0.4, 0.5, 0.6, 0], [0.7, 0.8, 0.9, 0], [0, 0, 0, 1]]", "singular");
}

TEST(SceneRefusal, AMatrixMustSuitTheKeysBesideIt) {
  const std::string identity = R"("matrix": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])";
  expect_object_refusal(R"({"type": "box", "scale": @2, )" + identity + "}", R"("matrix" or "scale", not both)");
  expect_refusal(R"({"camera": {"up": @[0, 1, 0], )" + identity + "}}", R"("matrix" or "up", not both)");
  expect_refusal(R"({"camera": {"aperture": @0.1, )" + identity + "}}", R"(needs a "focus_distance")");
  expect_refusal(R"({"camera": {"matrix": @[[-1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]}})", "mirror");
}

TEST(SceneRefusal, StaysShortAndPrintable) {
  const std::string blanks(10'000, ' ');
  const std::string message = refusal_of("{" + blanks + "\"\\u001b{}" + blanks + "\": 1}");
  EXPECT_THAT(message, StartsWith("scene.json:1:10002: unknown key \" {} "));
  EXPECT_LT(message.size(), 500);
}

TEST(SceneRefusal, NamesTheNearestKnownWord) {
  expect_refusal(R"({@"Camera": {}})", R"(unknown key "Camera"; did you mean "camera"?)");
  expect_refusal(R"({"film": {"tonemap": @"acse"}})", R"(did you mean "aces"?)");
  expect_object_refusal(R"({"type": "sphere", @"raduis": 1})", R"(did you mean "radius"?)");
  expect_object_refusal(R"({"type": "mesh", @"filename": "a.obj"})", R"(did you mean "file"?)");
  expect_object_refusal(R"({"type": "box", "min": [1, 1, 1], @"mx": [2, 2, 2]})", R"(did you mean "max"?)");
  expect_object_refusal(R"({@"tpye": "sphere"})", R"(did you mean "type"?)");
  expect_object_refusal(R"({"type": @"spot"})", R"(did you mean "spot_light"?)");
  expect_object_refusal(R"({"type": "sphere", "material": @"velvet"})", R"(unknown material "velvet")");
  expect_material_refusal(R"({"type": "diffuse", @"colour": 1})", R"(did you mean "color"?)");
  expect_material_refusal(R"({"type": "diffuse", @"roughness": 1})", R"(unknown key "roughness")");
  expect_material_refusal(R"({"type": "diffuse", "color": {@"flie": "a.png"}})", R"(did you mean "file"?)");
  expect_material_refusal(R"({"type": "diffuse", "color": {@"key": []}})", R"(did you mean "keys"?)");
}

TEST(SceneRefusal, OfWhatIsMissingOrComesTwice) {
  expect_object_refusal(R"(@{"radius": 1})", R"(needs a "type")");
  expect_object_refusal(R"(@{"type": "mesh"})", R"(needs the key "file")");
  expect_object_refusal(R"({"type": "mesh", "file": @"absent.obj"})", "absent.obj: No such file");
  expect_object_refusal(R"({"type": "mesh", "file": @"models\new.obj"})", "write a backslash as");
  expect_object_refusal(R"({"type": "sphere", "radius": 1, @"radius": 2})", "twice");
  expect_object_refusal(R"({"type": "sun", "name": "a"}, {"type": "sun", "name": @"a"})", "twice");
  expect_refusal(R"({"materials": {"a": {"type": "glass"}, @"a": {"type": "glass"}}})", "twice");
}

TEST(SceneRefusal, OfWrongValues) {
  expect_refusal("@[]", "expected {...}, found a list of 0");
  expect_refusal(R"({"film": {"spp": @1.5}})", "a whole number");
  expect_refusal(R"({"film": {"spp": @"64"}})", R"(expected a number, found the text "64")");
  expect_refusal(R"({"film": @{"width": 65536, "height": 65536}})", "at most");
  expect_refusal(R"({"animation": @{"duration": 1e9}})", "at most 1000000 frames");
  expect_object_refusal(R"({"type": "sphere", "radius": @-1})", "at least 0");
  expect_object_refusal(R"({"type": "sphere", "radius": @0})", "no size");
  expect_object_refusal(R"({"type": "sphere", "radius": @null})", "found null");
  expect_object_refusal(R"({"type": "sphere", "center": @1})", "a list of 3 numbers");
  expect_object_refusal(R"({"type": "sphere", "center": @[1,5, 2, 3]})", "found a list of 4");
  expect_object_refusal(R"({"type": "sphere", "center": [1,2,@1e39]})", "to 1e+18");
  expect_object_refusal(R"({"type": "sphere", "radius": {"keys": [[1, 1], [@0, 2]]}})", "in order of time");
  expect_object_refusal(R"({"type": "sphere", "radius": {"keys": @[]}})", "at least one");
  expect_object_refusal(R"({"type": "sphere", "radius": @{"random": [1, 2]}})", "scatter");
  expect_object_refusal(R"({"type": "quad", "u": [1, 1, 0], "v": @[2, 2, 0]})", "no area");
  expect_object_refusal(R"({"type": "box", "max": @[1, -1, 1]})", "below");
  expect_object_refusal(R"({"type": "sun", "direction": @[0, 0, 0]})", "cannot be [0, 0, 0]");
  expect_object_refusal(R"({"type": "spot_light", "angle": 10, "inner_angle": @20})", "wider");
  expect_material_refusal(R"({"type": "diffuse", "color": [@255, 128, 0]})", "from 0 to 1, found 255");
}

TEST(SceneRefusal, OfACameraWithNoView) {
  expect_refusal(R"({"camera": @{"position": [0, 0, 0]}})", "looks at itself");
  expect_refusal(R"({"camera": @{"position": [0, 5, 0]}})", R"(along its "up")");
  expect_refusal(R"({"camera": {"fov": @180}})", "below 180");
  expect_refusal(R"({"camera": {"fov": 30, "height": @2}})", "not both");
  expect_refusal(
      R"({"animation": {"duration": 2}, "camera": @{"position": {"keys": [[0, [-1, 5, 0]], [2, [1, 5, 0]]]}}})",
      "at 1 s the camera looks along");
}

TEST(SceneRefusal, OfWhatIsNotJson) {
  expect_refusal(R"({"objects": [@{"type": "sphere", )", "ends before this bracket is closed");
  expect_refusal(R"({"film": {"spp": 1, /* c */ @}})", "remove the comma");
  expect_refusal(R"({"film": {"spp": 1 @"width": 2}})", "expected a comma or '}'");
  expect_refusal(R"({"film": {"spp": @NaN}})", "expected a number");
  expect_refusal(R"({"film": {"spp": @1e999}})", "too large");
  expect_refusal("{@'film': {}}", "straight double quotes");
  expect_refusal("{@\"caf\xE9\": {}}", "not UTF-8");
  expect_refusal(R"({"$schema": @"c:\x"})", "backslash");
  expect_refusal("{} @{}", "expected end of input");
  expect_refusal("{} @/* open", "comment");
  EXPECT_EQ(refusal_of(" // nothing\n"), "scene.json: the file is empty");
  EXPECT_THAT(refusal_of(std::string("\xFF\xFE{\0}\0", 6)), HasSubstr("not UTF-16"));
}

TEST(SceneRefusal, OfDeepNesting) {
  std::string groups = R"({"objects": [)";
  for (int i = 0; i < 100'000; ++i) groups += R"({"type": "group", "objects": [)";
  EXPECT_THAT(refusal_of(groups), HasSubstr("nested more than 256 deep"));
}

TEST(SceneRefusal, DamagedTextIsRefusedByNameOrGivesAValidScene) {
  const std::string whole = R"({"camera": {"position": [0, 1, 4], "fov": 40}, /* c */ "animation": {"duration": 1},
    "materials": {"a": {"type": "brushed", "spread": [0.1, 0.2]}}, "objects": [{"type": "group", "objects": [
    {"type": "sphere", "radius": {"keys": [[0, 1], [1, 2]]}, "material": "a"}]},
    {"type": "scatter", "count": 3, "min": [0, 0, 0], "max": [20, 0, 20]}]})";
  const std::string_view pieces = "{}[],:\"/*-0e. \n";
  std::mt19937 random(1);
  int accepted = 0;
  for (int i = 0; i < 3000; ++i) {
    std::string text = whole;
    text.replace(random() % text.size(), random() % 3, 1, pieces[random() % pieces.size()]);
    if (i % 8 == 0) text.resize(random() % text.size());
    const std::string message = message_of([&] { validate(parse_scene(text)); });
    if (message == "accepted") {
      ++accepted;
    } else {
      ASSERT_THAT(message, StartsWith("scene.json:")) << text;
    }
  }
  EXPECT_GT(accepted, 30);
}

TEST(SceneRefusal, CoordinatesMayOverflowAtNoTime) {
  const auto verdict = [](const std::string& outer, const std::string& inner) {
    return message_of([&] {
      validate(
          parse_scene(with_objects(R"({"type": "group", "scale": )" + outer + R"(, "objects": [)" + inner + "]}")));
    });
  };
  const std::string growing = R"({"keys": [[0, 1], [5, 1e18], [9, 1]]})";
  EXPECT_EQ(verdict(growing, R"({"type": "sphere"})"), "accepted");
  for (const char* inner : {R"({"type": "sphere", "radius": 1e18})", R"({"type": "box", "scale": 1e18})",
                            R"({"type": "point_light", "translate": [0, 1e18, 0]})"}) {
    for (const std::string& outer : {growing, std::string("-1e18")}) {
      EXPECT_THAT(verdict(outer, inner), StartsWith("scene.json: object 1 is too large or too far away"));
    }
  }
}

TEST(SceneRefusal, TooManyObjectsAreRefusedBeforeAnyIsPlaced) {
  // The inner scatter has no room for its copies, which would be the error if it were expanded first.
  const std::string scatter = R"({"type": "scatter", "count": 10000, "min": [0, 0, 0], "max": [1, 1, 1])";
  EXPECT_THAT(message_of([&] { parse_scene(with_objects(scatter + R"(, "object": )" + scatter + "}}")); }),
              testing::HasSubstr("at most 20000000 objects"));
}

}  // namespace
}  // namespace cutrace
