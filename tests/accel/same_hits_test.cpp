// Compares each acceleration structure with testing every primitive, ray by ray.

#include <gtest/gtest.h>

#include "accel/intersectors.h"
#include "accel/shapes.h"
#include "device/scene_access.h"

namespace cutrace::test {
namespace {

/// Every kind of primitive, merged and instanced, within about `scale` of the origin.
Scene jumble(double scale, bool moving) {
  Random random(1);
  Scene scene{.animation = {1, 1, 1}, .objects = {{Group{}, {.scale = glm::dvec3(scale)}}}};
  scene.meshes = {soup(500, 0.3, 0.3, random), soup(60, 0.5, 0.5, random), bumpy_ball(10, random)};
  const auto add = [&](const Shape& shape, const Transform& transform = {}) {
    scene.objects.push_back({shape, transform, 0});
  };
  add(MeshInstance{0});
  add(MeshInstance{1});
  add(Sphere{glm::dvec3(0, -101, 0), 100.0});
  for (int i = 0; i < 40; ++i) {
    add(Sphere{random.point(1), random.between(0.01, 0.1)});
    add(Quad{random.point(1), i % 2 == 0 ? glm::dvec3(0.2, 0, 0) : random.point(0.2), glm::dvec3(0, 0, 0.2)});
  }
  for (int i = 0; i < 12; ++i) {
    Transform transform{.scale = random.point(0.1) + (i % 2 == 0 ? 0.2 : -0.2),
                        .rotate = random.point(180),
                        .translate = random.point(1)};
    if (moving) transform.rotate = Vector({{0, random.point(180)}, {1, random.point(180)}}, Ease::linear);
    add(i % 3 == 0 ? Shape(Sphere{}) : i % 3 == 1 ? Shape(Box{}) : Shape(MeshInstance{2}), transform);
  }
  return scene;
}

/// A third run along an axis, and a third at right angles to one.
Rays rays_within(double scale, int count = 1500) {
  Random random(2);
  Rays rays;
  for (int i = 0; i < count; ++i) {
    glm::vec3 direction = random.direction();
    for (int zero = 0; zero < i % 3; ++zero) direction[(i / 3 + zero) % 3] = i % 2 == 0 ? 0.0F : -0.0F;
    rays.push_back({random.point(1.2 * scale), glm::normalize(direction), static_cast<float>(random.between(0, 1))});
  }
  return rays;
}

/// The rays for which the intersector finds something else than the truth, or for which a shadow ray that ends just
/// before or just behind the true hit gets the wrong answer.
int disagreements(const Intersector& intersector, const SceneView& scene, const Rays& rays, const Hits& truth) {
  const Hits found = intersector.nearest(scene, rays);
  Hits before;
  Hits behind;
  for (const device::Hit& hit : truth) {
    before.push_back(device::no_hit(hit.distance * 0.99F));
    behind.push_back(device::no_hit(hit.distance * 1.01F));
  }
  intersector.intersect(scene, rays, before, true);
  intersector.intersect(scene, rays, behind, true);
  int count = 0;
  for (std::size_t i = 0; i < rays.size(); ++i) {
    // Instruction sets round differently, most of all for a ray that starts near a surface or grazes it.
    const bool same = found[i].primitive == truth[i].primitive && found[i].instance == truth[i].instance &&
                      std::abs(found[i].distance - truth[i].distance) <= 2e-3F * truth[i].distance;
    count += same && !before[i].found() && behind[i].found() == truth[i].found() ? 0 : 1;
  }
  return count;
}

Hits true_hits(const Scene& scene, const Rays& rays) {
  return intersectors().front().nearest(BufferCopy(scene, {Accel::none}).view(), rays);
}

void expect_same_hits(const Scene& scene, const Rays& rays) {
  const Hits truth = true_hits(scene, rays);
  const auto hits = std::ranges::count_if(truth, &device::Hit::found);
  EXPECT_GT(hits, std::ssize(rays) / 10);
  EXPECT_LT(hits, std::ssize(rays));
  for (const Intersector& intersector : std::span(intersectors()).subspan(1)) {
    EXPECT_EQ(disagreements(intersector, BufferCopy(scene, intersector.options).view(), rays, truth), 0)
        << intersector.name;
  }
}

TEST(SameHits, AtEveryScale) {
  for (const double scale : {1e-4, 1.0, 1e4}) {
    SCOPED_TRACE(scale);
    expect_same_hits(jumble(scale, false), rays_within(scale));
  }
}

TEST(SameHits, WhileInstancesTurn) { expect_same_hits(jumble(1, true), rays_within(1)); }

TEST(SameHits, ThroughCutOuts) {
  Scene scene = jumble(1, false);
  scene.materials = {{.opacity = 0.5}, {.one_sided = true}};
  for (std::size_t i = 0; i < scene.objects.size(); ++i) scene.objects[i].material = static_cast<int>(i % 3) - 1;
  expect_same_hits(scene, rays_within(1));
}

/// Bundles of 16 rays, which either spread from one point or run side by side.
Rays beams(double width) {
  Random random(5);
  Rays rays;
  for (const device::Ray& middle : rays_within(1, 240)) {
    const bool parallel = rays.size() % 64 >= 32;
    // A bundle that spreads about an axis is no beam, and many of those would end the attempts.
    const glm::dvec3 direction = parallel ? middle.direction : glm::vec3(random.direction());
    for (int i = 0; i < 16; ++i) {
      rays.push_back({glm::dvec3(middle.origin) + random.point(parallel ? width : 0),
                      glm::normalize(direction + random.point(parallel ? 0 : width)), 0});
    }
  }
  return rays;
}

TEST(SameHits, InBeams) {
  Scene scene = jumble(1, false);
  for (const double width : {1e-6, 0.003, 0.02}) expect_same_hits(scene, beams(width));
  scene.materials = {{.opacity = 0.5}, {.one_sided = true}};
  for (std::size_t i = 0; i < scene.objects.size(); ++i) scene.objects[i].material = static_cast<int>(i % 3) - 1;
  expect_same_hits(scene, beams(0.003));
  Random random(6);
  expect_same_hits(scene_of(bumpy_ball(40, random)), beams(0.01));
}

TEST(SameHits, AmongLongThinTrianglesThatAreSplit) {
  Random random(3);
  const Scene scene = scene_of(soup(6000, 2, 0.005, random));
  const auto buffer_bytes = [](const Scene& source) {
    Baker baker(source, {});
    return baker.summary().bytes;
  };
  EXPECT_GT(buffer_bytes(scene), 2 * buffer_bytes(scene_of(soup(6000, 0.01, 0.005, random))));
  expect_same_hits(scene, rays_within(1, 300));
}

// A BVH that followed the areas would be as deep as there are triangles.
TEST(SameHits, AmongNestedTrianglesOfEverySize) {
  Mesh mesh;
  for (std::uint32_t i = 0; i < 1200; ++i) {
    const float size = std::pow(0.985F, static_cast<float>(i));
    mesh.positions.insert(mesh.positions.end(), {{size, 0, 0}, {0, size, 0}, {0, 0, size}});
    mesh.triangles.emplace_back(3 * i, 3 * i + 1, 3 * i + 2);
  }
  Rays rays = rays_within(1e-9, 300);
  for (std::size_t i = 0; i < rays.size(); i += 2) rays[i].direction = glm::abs(rays[i].direction);
  expect_same_hits(scene_of(mesh), rays);
}

TEST(SameHits, TiesGoToTheLowestPrimitive) {
  Mesh mesh{.positions = {{-1, -1, 0}, {1, -1, 0}, {0, 1, 0.5}}};
  mesh.triangles.assign(400, {0, 1, 2});
  for (const Intersector& intersector : intersectors()) {
    const BufferCopy buffer(scene_of(mesh), intersector.options);
    const Hits hits =
        intersector.nearest(buffer.view(), {{{0.1, 0.1, 2}, {0, 0, -1}, 0}, {{0.1, 0.1, -2}, {0, 0, 1}, 0}});
    for (const device::Hit& hit : hits) EXPECT_EQ(hit.primitive, buffer.view().first_triangle) << intersector.name;
  }
}

TEST(SameHits, AShrunkenBoxIsNoticed) {
  Random random(4);
  const Scene scene = scene_of(bumpy_ball(12, random));
  const Rays rays = rays_within(1);
  const Intersector& intersector = intersectors().back();
  const BufferCopy buffer(scene, intersector.options);
  const Hits truth = true_hits(scene, rays);
  ASSERT_EQ(disagreements(intersector, buffer.view(), rays, truth), 0);
  const std::size_t root = std::size_t{buffer.view().accel.roots[0] >> device::link::tag_bits} * 64;
  auto& bounds = const_cast<device::FloatNode&>(device::in_buffer<device::FloatNode>(buffer.view(), root)[0]).bounds[0];
  for (int i = 0; i < device::bvh_width; ++i) bounds[1][i] -= 0.05F * (bounds[1][i] - bounds[0][i]);
  EXPECT_GT(disagreements(intersector, buffer.view(), rays, truth), 0);
}

}  // namespace
}  // namespace cutrace::test
