// The matrices of objects and of the camera, and the camera's shift.
#include "host/bake/cameras.h"
#include "host/import/scene_file/writing.h"
#include "host/render/scene_fingerprint.h"
#include "host/scene/pose.h"
#include "scene_file/scene_text.h"

namespace cutrace {
namespace {

void expect_rows(const glm::dmat4& matrix, const glm::dmat3x4& rows, double tolerance) {
  for (int row = 0; row < 3; ++row) {
    EXPECT_LT(glm::distance(glm::transpose(matrix)[row], rows[row]), tolerance) << "row " << row;
  }
}

TEST(SceneMatrix, MayShearAndMirrorAndActsAfterThoseOfChildren) {
  const Scene scene = parse_scene(with_objects(R"(
    {"type": "group", "matrix": [[1, 2, 0, 5], [0, 1, 0, 6], [0, 0, 1, 7], [0, 0, 0, 1]], "objects": [
      {"type": "box", "matrix": [[-2, 0, 1, 1], [0, 3, 0, 2], [0, 1, 4, 3], [0, 0, 0, 1]]}]})"));
  expect_rows(world_matrices(scene, 0).back(), {{-2, 6, 1, 10}, {0, 3, 0, 8}, {0, 1, 4, 10}}, 1e-5);
  EXPECT_TRUE(std::holds_alternative<Box>(scene.objects.back().shape));
  EXPECT_EQ(scene.objects.back().id, 1);
}

TEST(SceneMatrix, NeedsNoGroupWithoutAShearHoweverSmall) {
  const Scene scene = parse_scene(
      with_objects(R"({"type": "box", "matrix": [[0, 1e-9, 0, 0], [2e-9, 0, 0, 0], [0, 0, 1e-9, 0], [0, 0, 0, 1]]})"));
  ASSERT_EQ(scene.objects.size(), 1);
  expect_rows(world_matrix(scene, 0, 0), {{0, 1e-9, 0, 0}, {2e-9, 0, 0, 0}, {0, 0, 1e-9, 0}}, 1e-20);
}

TEST(SceneMatrix, ANameStandsForTheWholeOfAShear) {
  const Scene scene = parse_scene(R"({"camera": {"parent": "rig"}, "objects": [
    {"type": "group", "name": "rig", "matrix": [[1, 2, 0, 5], [0, 1, 0, 6], [0, 0, 1, 7], [0, 0, 0, 1]]}]})");
  expect_rows(world_matrix(scene, scene.camera.parent, 0), {{1, 2, 0, 5}, {0, 1, 0, 6}, {0, 0, 1, 7}}, 1e-5);
}

TEST(SceneMatrix, PlacesTheCameraWithoutItsScale) {
  const Scene scene =
      parse_scene(R"({"camera": {"matrix": [[0, 0, 2, 4], [2, 0, 0, 5], [0, 2, 0, 6], [0, 0, 0, 1]]}})");
  expect_rows(view_at(scene, scene.camera, 0).to_world, {{0, 0, 1, 4}, {1, 0, 0, 5}, {0, 1, 0, 6}}, 1e-12);
}

TEST(CameraShift, FollowsItsKeysAndIsWrittenBack) {
  const Scene scene = parse_scene(R"({"camera": {"shift": {"keys": [[0, [0, 0]], [2, [0.5, -1]]]}}})");
  EXPECT_EQ(view_at(scene, scene.camera, 1).shift, glm::dvec2(0.25, -0.5));
  EXPECT_EQ(parse_camera({"camera", scene_file::to_text(scene.camera)}).shift.at(1), glm::dvec2(0.25, -0.5));
}

TEST(CameraShift, ChangesTheHashUnlessItIsZero) {
  const auto hash = [](const std::string& shift) {
    return scene_fingerprint(parse_scene(R"({"camera": {"shift": )" + shift + "}}"), 0);
  };
  const std::uint64_t plain = scene_fingerprint(parse_scene("{}"), 0);
  EXPECT_EQ(hash("[0, 0]"), plain);
  EXPECT_NE(hash("[0, 0.1]"), plain);
  EXPECT_NE(hash(R"({"keys": [[0, [0, 0]], [1, [0.1, 0]]]})"), plain);
}

}  // namespace
}  // namespace cutrace
