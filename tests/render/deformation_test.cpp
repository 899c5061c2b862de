// What a frame redoes for a mesh that deforms.
#include <gmock/gmock.h>

#include "cutrace/context.h"
#include "host/accel/refit.h"
#include "host/bake/bake.h"
#include "host/import/scene_file/scene_file.h"
#include "host/scene/deform.h"
#include "render/pixels.h"
#include "render/test_scenes.h"
#include "support/bending_tube.h"
#include "support/message_of.h"

namespace cutrace {
namespace {

using testing::HasSubstr;

/// The ball's scene with two tubes in place of the ball. The first stands still, and the second curls up tightly.
Scene tubes_scene() {
  Scene scene = parse_scene(ball_scene);
  scene.film.spp = 2;
  scene.animation.duration = 2;
  scene.meshes = {bending_tube(40, 16, 8, 0), bending_tube(40, 16, 8, 500)};
  freeze_mesh(scene.meshes[0], 0);
  scene.objects[1].shape = MeshInstance{1};
  scene.objects.push_back({MeshInstance{0}, {.translate = glm::dvec3(1.5, 0, 0)}});
  return scene;
}

Image color_of(RenderContext& context) {
  context.render();
  Picture picture;
  context.resolve(picture);
  return picture.color;
}

TEST(DeformedFrames, AreTheSameBytesWhateverCameBefore) {
  for (const double shutter : {0.0, 0.5}) {
    for (const BvhLayout layout : {BvhLayout::floats, BvhLayout::compressed}) {
      Scene scene = tubes_scene();
      scene.animation.shutter = shutter;
      Baker used(scene, {Accel::wide, layout});
      for (const double time : {0.9, 0.1, 0.7, 1.95, 0.7001}) {
        Baker fresh(scene, {Accel::wide, layout});
        const auto body = [&](Baker& baker) { return baker.pose(time).bytes().subspan(sizeof(BufferHeader)); };
        EXPECT_TRUE(std::ranges::equal(body(used), body(fresh))) << time;
      }
    }
  }
}

TEST(DeformedFrames, RedoOnlyTheMeshThatDeforms) {
  const Scene scene = tubes_scene();
  Baker baker(scene, {});
  const auto before = baker.pose(0).header().sections;
  const auto after = baker.pose(0.5).header().sections;
  for (const int section : {0, 1, 2}) EXPECT_EQ(after[section], before[section]);
  EXPECT_GT(after[4].version, before[4].version);
  EXPECT_EQ(after[4].end - after[4].begin, scene.meshes[1].positions.size() * sizeof(device::Vertex));
}

TEST(DeformedFrames, ShowTheMeshAsIfItWereBuiltInThatPose) {
  for (const char* device : {"cpu", "emulated"}) {
    const Renderer renderer(device);
    const Scene scene = tubes_scene();
    RenderContext context(scene, renderer, {.aovs = {.depth = true}});
    for (const double time : {0.3, 1.0}) {
      Scene still = scene;
      freeze_meshes(still, time);
      RenderContext built(still, renderer, {.aovs = {.depth = true}}, time);
      context.set_time(time);
      std::array<Picture, 2> pictures;
      for (RenderContext* each : {&context, &built}) {
        each->render();
        each->resolve(pictures[each == &built ? 1 : 0]);
      }
      for (std::size_t i = 0; i < pictures[0].aovs.pixels.size(); ++i)
        ASSERT_NEAR(pictures[0].aovs.pixels[i].depth, pictures[1].aovs.pixels[i].depth, 1e-4) << device << time;
    }
  }
}

TEST(DeformedFrames, TakeTheMeshsLightAlongAndNeedNoInstance) {
  Scene scene = tubes_scene();
  scene.materials[scene.objects[1].material].emission = glm::dvec3(1);
  Baker baker(scene, {});
  const BufferSection lights = baker.pose(0).header().sections[2];
  EXPECT_GT(baker.pose(0.5).header().sections[2].version, lights.version);
  EXPECT_EQ(baker.pose(0.5).view().instances.size, 0);
}

TEST(Refit, DecaysWhenItemsMixButNotWhenTheyMoveOrGrowTogether) {
  const auto row = [](float size, std::uint32_t stride, std::uint32_t first) {
    std::vector<PrimitiveRef> items;
    items.reserve(512);
    for (std::uint32_t i = 0; i < 512; ++i) {
      const Float4 low = to_lanes(glm::vec3(i * stride % 512, 1, 2) * size);
      items.emplace_back(Aabb{low, low + size}, first + i);
    }
    return items;
  };
  RefittedBvh tree(row(1, 1, 0), {4});
  tree.refit(row(3, 1, 1000));
  EXPECT_FALSE(tree.decayed());
  EXPECT_EQ(from_lanes(tree.bvh().box.high), glm::vec3(1536, 6, 9));
  EXPECT_EQ(std::ranges::min(tree.bvh().items), 1000);
  tree.refit(row(1, 77, 0));
  EXPECT_TRUE(tree.decayed());
}

TEST(UpdateMesh, ShowsTheNewVertices) {
  for (const char* device : {"cpu", "emulated"}) {
    const Renderer renderer(device);
    Scene scene = tubes_scene();
    RenderContext context(scene, renderer);
    Image last = color_of(context);
    for (const double time : {0.1, 0.2, 1.0}) {
      scene.meshes[0] = scene.meshes[1];
      freeze_mesh(scene.meshes[0], time);
      context.update_mesh(0);
      RenderContext fresh(scene, renderer);
      fresh.update_mesh(0);
      const Image image = color_of(context);
      EXPECT_EQ(image.pixels, color_of(fresh).pixels);
      EXPECT_NE(image.pixels, std::exchange(last, image).pixels);
    }
    EXPECT_THAT(message_of([&] { context.update_mesh(2); }), HasSubstr("there is no mesh 2"));
    scene.meshes[0].positions[0].x = std::numeric_limits<float>::infinity();
    EXPECT_THAT(message_of([&] { context.update_mesh(0); }), HasSubstr("positions is not finite"));
  }
}

TEST(DeformedFrames, AFaultyDeformationIsRefused) {
  const auto refusal = [](const auto& spoil) {
    Scene scene = tubes_scene();
    spoil(scene.meshes[1].deformation);
    return message_of([&] { Baker(scene, {}); });
  };
  EXPECT_THAT(refusal([](Deformation& d) { d.influences.pop_back(); }), HasSubstr("same number of influences"));
  EXPECT_THAT(refusal([](Deformation& d) { d.influences[0].joint = 8; }), HasSubstr("has no joint"));
  EXPECT_THAT(refusal([](Deformation& d) { d.joints[0].bone = 8; }), HasSubstr("not in its skeleton"));
  EXPECT_THAT(refusal([](Deformation& d) { d.bones[1].parent = 1; }), HasSubstr("not an earlier bone"));
  EXPECT_THAT(refusal([](Deformation& d) { d.targets.push_back({1.0, {{2}, {1}}}); }), HasSubstr("do not rise"));
  EXPECT_THAT(refusal([](Deformation& d) { d.bones[0].transform.scale = glm::dvec3(1e31); }), HasSubstr("too large"));
}

}  // namespace
}  // namespace cutrace
