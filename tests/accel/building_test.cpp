#include <gmock/gmock.h>
#include <tbb/global_control.h>

#include "accel/intersectors.h"
#include "accel/shapes.h"
#include "host/accel/reinsertion.h"
#include "host/accel/scene_buffer.h"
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

/// Small boxes in heaps, among boards as long as the room, which a build from the top down places badly.
std::vector<PrimitiveRef> furnished_room() {
  Random random(12);
  std::vector<PrimitiveRef> items;
  glm::dvec3 heap(0);
  for (std::uint32_t i = 0; i < 6000; ++i) {
    if (i % 200 == 0) heap = random.point(1);
    const bool board = i % 50 == 0;
    const glm::dvec3 center = board ? random.point(1) : heap + random.point(0.05);
    glm::dvec3 half(0.004);
    if (board) half[static_cast<int>(i / 50 % 3)] = random.between(0.2, 1);
    items.emplace_back(Aabb{to_lanes(center - half), to_lanes(center + half)}, i);
  }
  return items;
}

TEST(Building, ReinsertionLowersTheSummedArea) {
  std::vector<PrimitiveRef> items = furnished_room();
  BinaryBvh bvh(items, {}, 42);
  const auto summed_area = [&] {
    double sum = 0;
    for (const BinaryBvh::Node& node : bvh.nodes()) sum += node.box.half_area();
    return sum;
  };
  const double before = summed_area();
  reinsert_subtrees(bvh, 42);
  EXPECT_LT(summed_area(), 0.97 * before);
}

TEST(Building, EveryItemLiesInOneLeafAndInAllTheBoxesAboveIt) {
  const std::vector<PrimitiveRef> items = furnished_room();
  const auto holds = [](const Aabb& outer, const Aabb& inner) {
    return outer.holds(from_lanes(inner.low)) && outer.holds(from_lanes(inner.high));
  };
  for (const LeafRule rule : {LeafRule{}, {3, false}, {8, true}}) {
    const WideBvh bvh = build_wide_bvh(items, rule);
    std::vector<int> found(items.size());
    for (const WideNode& node : bvh.nodes) {
      for (const WideChild& child : node.children()) {
        ASSERT_TRUE(holds(node.box, child.box) && (child.count > 0 || holds(child.box, bvh.nodes[child.first].box)));
        ASSERT_LE(child.count, rule.max_items);
        for (std::uint32_t i = child.first; i < child.first + child.count; ++i)
          found[bvh.items[i]] += holds(child.box, items[bvh.items[i]].box) ? 1 : 2;
      }
    }
    EXPECT_THAT(found, testing::Each(1));
  }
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

TEST(SceneBuffers, TheNextOneGetsTheSameMemoryCleared) {
  const std::byte* memory = nullptr;
  {
    SceneBuffer first;
    first.append(std::vector<int>(1000, -1));
    memory = first.bytes().data();
  }
  SceneBuffer second;
  EXPECT_EQ(second.bytes().data(), memory);
  EXPECT_EQ(std::ranges::count(second[second.append<int>(2000)], 0), 2000);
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
