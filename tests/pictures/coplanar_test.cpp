// Surfaces and lamps that lie in one plane.
#include <array>

#include "pictures/picture_test.h"

namespace cutrace::pictures {
namespace {

PICTURE_SUITE(Coplanar);

enum class SheetForm : std::uint8_t { quad, box, mesh, instance };
constexpr std::array sheet_forms{SheetForm::quad, SheetForm::box, SheetForm::mesh, SheetForm::instance};

/// A tilted group, which is object 0, and a camera that sees the middle of its plane y = 0 from `height`.
Scene tilted_stage(double height) {
  Scene scene = empty_scene(1);
  scene.environment = ConstantSky{dvec3(1)};
  add_group(scene, {.rotate = dvec3(17, 40, -28), .translate = dvec3(0.3, 1.1, -2)});
  scene.camera = {.position = dvec3(0.5, height, 1), .look_at = dvec3(0), .fov = 8.0, .parent = 0};
  return scene;
}

void add_square(Scene& scene, SheetForm form, double half_side, const Material& material, double y = 0) {
  Shape shape = level_square(0, 1);
  if (form == SheetForm::box) shape = Box{dvec3(-1, 0, -1), dvec3(1, 0, 1)};
  // The larger square has the smaller triangles.
  if (form >= SheetForm::mesh) shape = keep(scene, sheet_mesh(half_side > 1 ? 20 : 1));
  if (form == SheetForm::instance) add(scene, shape, material, {.scale = dvec3(0)});
  add(scene, shape, material, {.scale = dvec3(half_side, 1, half_side), .translate = dvec3(0, y, 0)}, 0);
}

/// Under an even sky, all samples of a flat matte surface are its colour, unless something stops the ray that leaves.
void expect_only(Device& device, const Scene& scene, const dvec3& color) {
  for (const Accel accel : {Accel::wide, Accel::octant}) {
    const auto is_wrong = [&](const glm::dvec4& sum) { return distance(dvec3(sum) / 4.0, color) > 1e-3; };
    EXPECT_EQ(std::ranges::count_if(Rig(device, scene, 0, accel).trace({0, 4}).pixels, is_wrong), 0);
  }
}

TEST_P(Coplanar, TheSmallerShowsFromBothSidesInAnyOrder) {
  const dvec3 red(0.9, 0.1, 0.1);
  for (const SheetForm floor : sheet_forms) {
    for (const SheetForm rug : sheet_forms) {
      for (int variant = 0; variant < 4; ++variant) {
        SCOPED_TRACE(testing::Message() << static_cast<int>(floor) << static_cast<int>(rug) << variant);
        Scene scene = tilted_stage(variant < 2 ? 3 : -3);
        if (variant % 2 == 0) add_square(scene, rug, 0.7, matte(red));
        add_square(scene, floor, 5, matte(dvec3(0.5)));
        if (variant % 2 == 1) add_square(scene, rug, 0.7, matte(red));
        on_each_device([&](Device& device) { expect_only(device, scene, red); });
      }
    }
  }
}

TEST_P(Coplanar, OpaqueBeatsGlassAndWhatIsJustBehindStaysHidden) {
  for (const SheetForm form : sheet_forms) {
    Scene scene = tilted_stage(3);
    add_square(scene, form, 0.7, {.type = MaterialType::glass});
    add_square(scene, form, 0.6, matte(dvec3(0.1)), -1e-4);
    add_square(scene, form, 5, matte(dvec3(0.5)));
    on_each_device([&](Device& device) { expect_only(device, scene, dvec3(0.5)); });
  }
}

TEST_P(Coplanar, TheSmallerPartOfAMeshShows) {
  for (const bool label_first : {false, true}) {
    Scene scene = tilted_stage(3);
    const auto wall = static_cast<int>(scene.materials.size());
    scene.materials.insert(scene.materials.end(), {matte(dvec3(0.8)), matte(dvec3(0.2))});
    Mesh mesh;
    for (const bool label : {label_first, !label_first}) {
      const Mesh part = sheet_mesh(label ? 1 : 8);
      for (const glm::uvec3& corners : part.triangles)
        mesh.triangles.push_back(corners + static_cast<unsigned>(mesh.positions.size()));
      for (const glm::vec3& position : part.positions) mesh.positions.push_back(position * (label ? 1.0F : 2.0F));
      mesh.materials.resize(mesh.triangles.size(), label ? wall + 1 : wall);
    }
    scene.objects.push_back({keep(scene, mesh), {}, 0});
    on_each_device([&](Device& device) { expect_only(device, scene, dvec3(0.2)); });
  }
}

TEST_P(Coplanar, ALabelCoversALampButALampCoversAPanelOfItsOwnSize) {
  for (const SheetForm lamp : sheet_forms) {
    for (const SheetForm other : sheet_forms) {
      for (const double half_side : {0.7, 1.0}) {
        SCOPED_TRACE(testing::Message() << static_cast<int>(lamp) << static_cast<int>(other) << ' ' << half_side);
        Scene scene = tilted_stage(3);
        add_square(scene, other, half_side, matte(dvec3(0)));
        add_square(scene, lamp, 1, glowing(dvec3(2)));
        on_each_device([&](Device& device) { expect_only(device, scene, dvec3(half_side < 1 ? 0 : 2)); });
      }
    }
  }
}

TEST_P(Coplanar, ARugCoversAFlatBoxThatMovesAndAFlatBoxCoversAFloor) {
  for (const double height : {3.0, -3.0}) {
    for (const double half_side : {0.7, 5.0}) {
      for (const double motion_blur : {0.0, 1.0}) {
        Scene scene = tilted_stage(height);
        scene.animation = {.duration = 1, .shutter = motion_blur};
        add_square(scene, SheetForm::quad, half_side, matte(dvec3(0.2)));
        add(scene, Box{dvec3(-2, 0, -2), dvec3(2, 0, 2)}, matte(dvec3(0.6)),
            {.translate = going(dvec3(0), dvec3(0.5, 0, 0))}, 0);
        on_each_device([&](Device& device) { expect_only(device, scene, dvec3(half_side < 2 ? 0.2 : 0.6)); });
      }
    }
  }
}

TEST_P(Coplanar, AFlatLampLeavesTheSunAsItIs) {
  Scene scene = floor_from_above();
  add(scene, Sun{dvec3(0, 1, 0), dvec3(1), 0.0});
  add(scene, Box{dvec3(-1, 0, -1), dvec3(1, 0, 1)}, glowing(dvec3(0.01)),
      {.rotate = dvec3(5, 30, 3), .translate = dvec3(0, -3, 0)});
  expect_everywhere(scene, dvec3(floor_albedo / pi));
}

TEST_P(Coplanar, AFlatBoxThatShinesForwardLightsBothSides) {
  Material lamp = glowing(dvec3(2));
  lamp.emits_from_back = false;
  for (const double height : {3.0, -3.0}) {
    Scene scene = tilted_stage(height);
    add_square(scene, SheetForm::box, 1, lamp);
    on_each_device([&](Device& device) { expect_only(device, scene, dvec3(2)); });
  }
}

TEST_P(Coplanar, EveryTriangleOfAFarLampIsSampled) {
  for (const auto& [half_side, cells, way] : {std::tuple(0.03, 12, 500.0), {0.5, 1, 1e5}}) {
    Scene scene = empty_scene(1);
    add(scene, keep(scene, sheet_mesh(cells)), glowing(dvec3(1)),
        {.scale = dvec3(half_side), .translate = going(dvec3(0), way * dvec3(1, 0.1, 0.7))});
    on_each_device([&, count = 2 * cells * cells](Device& device) {
      EXPECT_EQ(Rig(device, scene, 1).lighting().surface_count, count);
    });
  }
}

}  // namespace
}  // namespace cutrace::pictures
