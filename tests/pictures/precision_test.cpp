// Single precision must not show: at any scale, far from the origin, or at the seams of closed shapes.
#include <algorithm>

#include "accel/shapes.h"
#include "pictures/picture_test.h"
#include "statistics/significance.h"

namespace cutrace::pictures {
namespace {

PICTURE_SUITE(Precision);

/// The same picture, whatever the scale and the offset.
Scene tabletop(double scale, const dvec3& offset) {
  Scene scene = empty_scene(4);
  scene.environment = GradientSky{dvec3(0.1), dvec3(0.5)};
  const int all = add_group(scene, {.scale = dvec3(scale), .rotate = dvec3(0, 0, 7), .translate = offset});
  scene.camera = {.position = dvec3(0, 2, 4), .look_at = dvec3(0, 0.4, 0), .fov = 30.0, .parent = all};
  const MeshInstance ball = keep(scene, ball_mesh(3));
  add(scene, level_square(0, 3), matte(dvec3(0.7)), {}, all);
  add(scene, Sphere{dvec3(-0.6, 0.4, 0.5), 0.4}, {.type = MaterialType::glass, .color = dvec3(1)}, {}, all);
  add(scene, Sphere{dvec3(0.6, 0.4, 0.5), 0.4}, matte({0.8, 0.3, 0.3}), {}, all);
  add(scene, Box{dvec3(-0.2, 0, -0.2), dvec3(0.2, 1, 0.2)}, matte({0.3, 0.8, 0.3}), {}, all);
  for (const double x : {-0.7, 0.7}) {
    add(scene, ball, matte({0.3, 0.3, 0.8}), {.scale = dvec3(0.5), .translate = dvec3(x, 0.6, -0.6)}, all);
  }
  add(scene, level_square(3, 1.5), glowing(dvec3(1.5)), {}, all);
  add(scene, PointLight{dvec3(2, 2, 2), dvec3(8 * scale * scale)}, {}, {}, all);
  return scene;
}

TEST_P(Precision, ThePictureIsTheSameAtAnyScaleAndPlace) {
  const Check check{.resolution = 0.02, .all_indexes = false};
  const Estimate expected = by_reference(tabletop(1, dvec3(0)), {}, check.resolution);
  for (const double scale : {1e-4, 1e-2, 1e2, 1e4}) {
    SCOPED_TRACE(scale);
    expect_picture(tabletop(scale, dvec3(0)), expected, check);
  }
  for (const double offset : {1e3, 1e5, 1e8}) {
    SCOPED_TRACE(offset);
    expect_picture(tabletop(1, offset * dvec3(1, -0.3, 0.7)), expected, check);
  }
}

TEST_P(Precision, AMeshWhoseVerticesLieFarFromItsOrigin) {
  Scene scene = showcase(2);
  Mesh mesh = ball_mesh(3);
  for (glm::vec3& position : mesh.positions) position += glm::vec3(300, 0, -200);
  const MeshInstance ball = keep(scene, mesh);
  for (const double x : {-0.9, 0.9}) add(scene, ball, {}, {.translate = dvec3(x - 300, 1, 200)});
  add(scene, Sun{dvec3(1, 1, 1), dvec3(3)});
  expect_reference(scene, {.resolution = 0.015});
}

TEST_P(Precision, AHugeSphereStaysSmoothBesideATinyOne) {
  Scene scene = empty_scene(2);
  scene.camera = {.position = dvec3(0, 0.25, 0.8), .look_at = dvec3(0, 0.05, 0), .fov = 25.0};
  scene.environment = ConstantSky{dvec3(0.1)};
  add(scene, Sphere{dvec3(0, -1000, 0), 1000.0});
  add(scene, Sphere{dvec3(0, 0.1, 0), 0.1}, {.type = MaterialType::mirror, .color = dvec3(0.9)});
  add(scene, PointLight{dvec3(-0.8, 0.15, 0.1), dvec3(5)});
  expect_reference(scene, {.resolution = 0.02});
}

TEST_P(Precision, ARoomOfHugeSpheresSeenFromInsideOne) {
  Scene scene = empty_scene(3);
  add(scene, Sphere{dvec3(0, 999, 0), 1000.0}, matte({0.7, 0.6, 0.5}));
  add(scene, Sphere{dvec3(0, 0, -1001), 1000.0}, matte({0.3, 0.7, 0.4}));
  add(scene, Sphere{dvec3(0, -0.9, 1), 0.1});
  add(scene, PointLight{dvec3(1, 1, 2), dvec3(9)});
  expect_reference(scene);
}

/// A sealed shape around the camera, with bright lights of every kind just outside.
Scene sealed_room(std::size_t kind, double scale) {
  Scene scene = empty_scene(5);
  scene.environment = ConstantSky{dvec3(100)};
  const int all = add_group(scene, {.scale = dvec3(scale), .rotate = dvec3(10, 20, 30)});
  scene.camera = {.position = dvec3(0.1), .look_at = dvec3(1), .fov = 100.0, .parent = all};
  const std::array<Shape, 3> shapes{Box{dvec3(-1), dvec3(1)}, Sphere{}, keep(scene, smooth_ball_mesh(4))};
  add(scene, shapes[kind], matte(dvec3(0.9)), {}, all);
  add(scene, level_square(1.01, 2), glowing(dvec3(100)), {}, all);
  add(scene, PointLight{dvec3(1.01, 0, 0), dvec3(100 * scale * scale)}, {}, {}, all);
  add(scene, Sun{dvec3(-1, 0.2, 0.5), dvec3(100)});
  return scene;
}

// Only a device's own compiler shows whether it keeps the triangle test's products unfused.
TEST_P(Precision, TheTriangleTestIsWatertightAtEdgesAndCorners) {
  test::Random random(6);
  const Mesh ball = test::bumpy_ball(12, random);
  const auto escapes = [&](Device& device, const Mesh& mesh, double scale, bool instanced) {
    const auto [scene, center] = test::scaled_scene(mesh, scale, instanced);
    const Rig rig(device, scene);
    std::vector<device::Ray> rays = test::rays_at_seams(ball, center, scale);
    std::vector<device::ProbeHit> hits(rays.size());
    device.probe(rig.view(), rays, hits);
    return std::ranges::count(hits, glm::vec3(0), &device::ProbeHit::normal);
  };
  Mesh torn = ball;
  torn.positions.push_back(torn.positions[torn.triangles[100].x] + 1e-4F);
  torn.triangles[100].x = static_cast<std::uint32_t>(torn.positions.size() - 1);
  on_each_device([&](Device& device) {
    for (const double scale : {1e-4, 1.0, 1e4}) {
      for (const bool instanced : {false, true}) EXPECT_EQ(escapes(device, ball, scale, instanced), 0) << scale;
    }
    EXPECT_GT(escapes(device, torn, 1, false), 0);
  });
}

TEST_P(Precision, NoLightLeaksIntoAClosedShape) {
  const auto samples = static_cast<std::uint32_t>(std::ceil(64 * statistics::effort()));
  const auto is_lit = [](const glm::dvec4& pixel) { return dvec3(pixel) != dvec3(0); };
  on_each_device([&](Device& device) {
    for (std::size_t kind = 0; kind < 3; ++kind) {
      for (const auto& [scale, accel] :
           {std::pair(1e-3, Accel::wide), {1, Accel::wide}, {1e3, Accel::wide}, {1, Accel::octant}, {1, Accel::none}}) {
        const Picture picture = Rig(device, sealed_room(kind, scale), 0, accel).trace({0, samples});
        EXPECT_EQ(std::ranges::count_if(picture.pixels, is_lit), 0) << "shape " << kind << " at scale " << scale;
      }
    }
    Scene pierced = sealed_room(0, 1);
    pierced.materials[1].opacity = 0.99;
    EXPECT_GT(std::ranges::count_if(Rig(device, pierced).trace({0, samples}).pixels, is_lit), 0);
  });
}

}  // namespace
}  // namespace cutrace::pictures
