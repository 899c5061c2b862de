#include <filesystem>

#include "cutrace/load.h"
#include "host/scene/pose.h"
#include "host/scene/validate.h"
#include "scene_file/scene_text.h"

namespace cutrace {
namespace {

std::filesystem::path samples_folder() { return CUTRACE_SOURCE_DIR "/scenes"; }

TEST(SampleScenes, LoadWithNoWarning) {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(samples_folder())) {
    if (entry.path().extension() != ".json") continue;
    const Scene scene = load_scene(entry.path());
    validate(scene);
    EXPECT_THAT(scene.warnings, testing::IsEmpty()) << entry.path();
    ++count;
  }
  EXPECT_GE(count, 7);
}

TEST(SampleScenes, TheShowroomHasAMeshForEachCaseOfTheOctantIndex) {
  const Scene scene = load_scene(samples_folder() / "showroom.json");
  std::array<int, 3> cases{};
  std::size_t total = 0;
  for (const Mesh& mesh : scene.meshes) {
    ++cases[int{mesh.triangles.size() > 50} + int{mesh.triangles.size() > 350}];
    total += mesh.triangles.size();
  }
  EXPECT_THAT(cases, testing::Each(testing::Gt(0)));
  EXPECT_NEAR(total, 4500, 200);
  EXPECT_EQ(frame_count(scene.animation), 780);
}

TEST(SampleScenes, TheSolarSystemHasEclipsesOfBothKinds) {
  const Scene scene = load_scene(samples_folder() / "solar-system.json");
  const auto center = [&](int from_last, double time) {
    const int index = static_cast<int>(scene.objects.size()) - from_last;
    return glm::dvec3((world_matrix(scene, index, time) * shape_matrix(scene, scene.objects[index].shape, time))[3]);
  };
  int solar = 0;
  int lunar = 0;
  for (int frame = 0; frame < frame_count(scene.animation); ++frame) {
    const glm::dvec3 moon = center(1, frame / scene.animation.fps);
    const glm::dvec3 earth = center(2, frame / scene.animation.fps);
    if (glm::length(glm::cross(moon, glm::normalize(earth))) > 0.29) continue;
    ++(glm::length(moon) < glm::length(earth) ? solar : lunar);
  }
  EXPECT_EQ(solar, 5);
  EXPECT_EQ(lunar, 5);
}

}  // namespace
}  // namespace cutrace
