#include <gmock/gmock.h>
#include <tbb/global_control.h>

#include "accel/intersectors.h"
#include "accel/shapes.h"
#include "host/accel/wide_bvh.h"

namespace cutrace::test {
namespace {

int depth_below(const WideBvh& tree, std::uint32_t node) {
  int depth = 0;
  for (const WideChild& child : tree.nodes[node].children())
    depth = std::max(depth, child.count > 0 ? 0 : depth_below(tree, child.first));
  return depth + 1;
}

TEST(Building, NoTreeIsDeeperThanTheStacks) {
  std::vector<PrimitiveRef> items;
  for (std::uint32_t i = 0; i < 20000; ++i) {
    const Float4 corner = to_lanes(glm::vec3(std::pow(2.0F, static_cast<float>(i % 120) - 60)));
    items.emplace_back(Aabb{corner, corner * 1.001F}, i);
  }
  const WideBvh tree = build_wide_bvh(items, {});
  EXPECT_LE(depth_below(tree, 0), device::max_bvh_depth);
  EXPECT_GT(depth_below(tree, 0), 8);  // twice what an even tree needs
}

TEST(Building, TheBlockIsTheSameOnAnyNumberOfThreads) {
  Random random(9);
  const Scene scene = scene_of(soup(20000, 0.05, 0.05, random));
  const auto bake_on = [&](std::size_t threads, BvhLayout format) {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    Baker baker(scene, {Accel::wide, format});
    const auto bytes = baker.pose(0).bytes().subspan(sizeof(BufferHeader));
    return std::vector(bytes.begin(), bytes.end());
  };
  for (const BvhLayout format : {BvhLayout::floats, BvhLayout::compressed})
    EXPECT_TRUE(bake_on(1, format) == bake_on(2, format));
}

TEST(Octants, BeginPastFiftyAndThreeHundredAndFiftyTriangles) {
  Random random(11);
  for (const auto& [count, boxed, split] :
       {std::tuple(50, false, false), {51, true, false}, {350, true, false}, {351, true, true}}) {
    const device::MeshBox mesh =
        BufferCopy(scene_of(soup(count, 0.1, 0.1, random)), {Accel::octant}).view().accel.meshes[0];
    EXPECT_EQ(mesh.boxed != 0, boxed) << count;
    EXPECT_EQ(mesh.octants[8] != 0, split) << count;
  }
}

TEST(Octants, ListATriangleWhereverItCrossesAndNowhereElse) {
  // Its corners are in octants 0, 1 and 3; its long edge cuts through 2, but nothing reaches the upper half in z.
  Mesh mesh{.positions = {{-1, -0.5, -1}, {1, -1, -1}, {0.5, 1, -1}, {0.9, 0.9, 1}, {1, 0.9, 1}, {0.9, 1, 1}},
            .triangles = {{0, 1, 2}}};
  mesh.triangles.resize(400, {3, 4, 5});
  const auto octants_of_first = [&] {
    const BufferCopy buffer(scene_of(mesh), {Accel::octant});
    const device::AccelView& accel = buffer.view().accel;
    std::vector<int> octants;
    for (int octant = 0; octant < 8; ++octant) {
      const std::uint32_t* entries = accel.octant_entries.data;
      const auto& starts = accel.meshes[0].octants;
      if (std::count(entries + starts[octant], entries + starts[octant + 1], buffer.view().first_triangle) > 0)
        octants.push_back(octant);
    }
    return octants;
  };
  EXPECT_THAT(octants_of_first(), testing::ElementsAre(0, 1, 2, 3));
  mesh.positions[0].y = -1;
  mesh.positions[2] = {1, 0.5, -1};  // its box still reaches into octant 2
  EXPECT_THAT(octants_of_first(), testing::ElementsAre(0, 1, 3));
}

}  // namespace
}  // namespace cutrace::test
