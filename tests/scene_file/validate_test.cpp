#include "host/scene/validate.h"

#include <functional>
#include <limits>

#include "scene_file/scene_text.h"

namespace cutrace {
namespace {

Scene hand_built_scene() {
  Scene scene;
  scene.bitmaps = {{1, 1, {{1, 2, 3, 4}}}};
  scene.materials.emplace_back().texture(Slot::color).bitmap = 0;
  scene.meshes = {{.positions = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, .triangles = {{0, 1, 2}}, .materials = {0}}};
  scene.objects = {{.shape = Group{}}, {.shape = MeshInstance{0}, .parent = 0}, {.shape = Sphere{}, .material = 0}};
  return scene;
}

TEST(Validate, AcceptsASoundScene) { EXPECT_NO_THROW(validate(hand_built_scene())); }

TEST(Validate, NamesEachFault) {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  const std::vector<std::pair<std::function<void(Scene&)>, std::string>> faults{
      {[](Scene& s) { s.objects[1].parent = 1; }, "object 1: its parent"},
      {[](Scene& s) { s.objects[0].parent = -2; }, "object 0: its parent"},
      {[](Scene& s) { s.objects[2].material = 1; }, "object 2: its material"},
      {[](Scene& s) { s.objects[1].shape = MeshInstance{1}; }, "object 1: its mesh"},
      {[](Scene& s) { s.objects[2].shape = Sphere{.radius = double{nan}}; }, "object 2: a number"},
      {[](Scene& s) { s.objects[0].transform.translate = glm::dvec3(1e300); }, "object 0: a number"},
      {[](Scene& s) { s.materials[0].ior = Number({{1, 1}, {0, 2}}, Ease::linear); }, "order of time"},
      {[](Scene& s) { s.materials[0].texture(Slot::normal).bitmap = 1; }, "material 0: a texture's bitmap"},
      {[](Scene& s) { s.materials[0].texture(Slot::color).channel = 4; }, "channel"},
      {[](Scene& s) { s.meshes[0].triangles[0].y = 3; }, "mesh 0: a triangle names"},
      {[](Scene& s) { s.meshes[0].uvs.resize(2); }, "2 uvs for 3 positions"},
      {[](Scene& s) { s.meshes[0].positions[2].z = nan; }, "positions is not finite"},
      {[](Scene& s) { s.meshes[0].materials = {0, 0}; }, "one material for each"},
      {[](Scene& s) { s.meshes[0].materials = {1}; }, "a triangle's material"},
      {[](Scene& s) { s.bitmaps[0].width = 2; }, "bitmap 0"},
      {[](Scene& s) { s.environment = ImageSky{}; }, "environment"},
      {[](Scene& s) { s.camera.parent = 3; }, "camera: its parent"},
      {[](Scene& s) { s.camera.look_at = s.camera.position; }, "looks at itself"},
      {[](Scene& s) { s.animation.fps = 0; }, "animation"},
      {[](Scene& s) { s.film.width = -1; }, "film"}};
  for (const auto& [plant, cause] : faults) {
    Scene scene = hand_built_scene();
    plant(scene);
    EXPECT_THAT(message_of([&] { validate(scene); }), testing::HasSubstr(cause));
  }
}

}  // namespace
}  // namespace cutrace
