#include <gtest/gtest.h>

#include "accel/intersectors.h"
#include "accel/shapes.h"
#include "device/material/surface.h"

namespace cutrace::test {
namespace {

long escapes(const Intersector& intersector, const Scene& scene, const Rays& rays) {
  const Hits hits = intersector.nearest(BufferCopy(scene, intersector.options).view(), rays);
  return std::ssize(hits) - std::ranges::count_if(hits, &device::Hit::found);
}

TEST(Watertight, NoRayLeavesAClosedMeshAtAnEdgeOrACorner) {
  Random random(6);
  const Mesh ball = bumpy_ball(12, random);
  for (const double scale : {1e-4, 1.0, 1e4}) {
    for (const bool instanced : {false, true}) {
      const auto [scene, center] = scaled_scene(ball, scale, instanced);
      const Rays rays = rays_at_seams(ball, center, scale);
      for (const Intersector& intersector : intersectors())
        EXPECT_EQ(escapes(intersector, scene, rays), 0) << intersector.name << " at " << scale;
    }
  }
}

TEST(Watertight, AGapIsNoticed) {
  Random random(6);
  const Mesh ball = bumpy_ball(12, random);
  Mesh torn = ball;
  torn.positions.push_back(torn.positions[torn.triangles[100].x] + 1e-4F);
  torn.triangles[100].x = static_cast<std::uint32_t>(torn.positions.size() - 1);
  EXPECT_GT(escapes(intersectors().back(), scene_of(torn), rays_at_seams(ball, glm::dvec3(0), 1)), 0);
}

TEST(Watertight, NoRayLeavesABoxOfQuadsAtAnEdge) {
  Random random(7);
  const Scene scene{.objects = {{Box{glm::dvec3(0.3), glm::dvec3(1.7)}}}};
  Rays rays;
  for (int i = 0; i < 3000; ++i) {
    const glm::dvec3 from = random.point(0.6) + 1.0;
    glm::dvec3 to = glm::sign(random.point(1)) * 0.7 + 1.0;
    if (i % 4 < 3) to[i % 4] = random.between(0.3, 1.7);
    rays.push_back({from, glm::normalize(to - from), 0});
  }
  for (const Intersector& intersector : intersectors())
    EXPECT_EQ(escapes(intersector, scene, rays), 0) << intersector.name;
}

// The shapes are convex, so that a ray that leaves one can meet nothing.
TEST(Watertight, ARayThatLeavesASurfaceDoesNotHitItAgain) {
  const Mesh sliver{.positions = {{-50, 0.1, -0.3}, {50, -0.2, -0.3}, {3, 0.1, 0.4}}, .triangles = {{0, 1, 2}}};
  for (const Shape& shape : {Shape(Sphere{}), Shape(Sphere{glm::dvec3(0, -1000, 0), 1000.0}), Shape(Quad{}),
                             Shape(Box{}), Shape(MeshInstance{})}) {
    for (int variant = 0; variant < 6; ++variant) {
      const double scale = std::pow(1e4, variant % 3 - 1);
      Random random(8);
      Scene scene{.objects = {{shape,
                               {.scale = glm::dvec3(scale),
                                .rotate = glm::dvec3(20, 30, 10),
                                .translate = glm::dvec3(40 * scale)}}},
                  .meshes = {sliver}};
      if (variant >= 3)
        scene.objects[0].transform.scale =
            Vector({{0, glm::dvec3(1, 0.3, -2) * scale}, {1, glm::dvec3(scale)}}, Ease::linear);
      Rays rays;
      for (int i = 0; i < 300; ++i) {
        const glm::dvec3 from = glm::dvec3(random.direction()) * 5.0;
        rays.push_back({(from + 40.0) * scale, glm::normalize(random.point(0.5) - from), 0});
      }
      for (const Intersector& intersector : {intersectors()[2], intersectors()[4]}) {
        const BufferCopy buffer(scene, intersector.options);
        const Hits hits = intersector.nearest(buffer.view(), rays);
        Rays leaving;
        for (std::size_t i = 0; i < rays.size(); ++i) {
          if (!hits[i].found()) continue;
          const device::SurfacePoint contact =
              device::eval_surface_point(device::HitGeometry<device::feature::all>{buffer.view(), rays[i], hits[i]});
          const device::Surface surface = device::make_surface(contact, rays[i].direction, glm::vec3(1));
          if (surface.front == 0 && std::holds_alternative<Sphere>(shape)) continue;
          const glm::vec3 grazing(device::sincos(static_cast<float>(random.between(0, 1))), i % 2 == 0 ? 1e-3 : 1);
          leaving.push_back({surface.origin, glm::normalize(device::make_frame(surface.normal).to_world(grazing)), 0});
        }
        EXPECT_GT(leaving.size(), 10);
        EXPECT_EQ(std::ranges::count_if(intersector.nearest(buffer.view(), leaving), &device::Hit::found), 0)
            << intersector.name << ", shape " << shape.index() << ", variant " << variant;
      }
    }
  }
}

}  // namespace
}  // namespace cutrace::test
