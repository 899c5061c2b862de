// Each kind of access passes at the last valid index, and fails an assertion one further on. AddressSanitizer would
// see none of these, since all stay inside one allocation.
#include <gtest/gtest.h>

#include "device/accel/compressed_bvh.h"
#include "host/accel/scene_buffer.h"
#include "host/backend/cpu/bvh_traversal.h"

namespace cutrace::device {
namespace {

const std::array<uint32_t, 8> words{0, 1, 2, 3, 4, 5, 6, 7};
const Span<uint32_t> first_four{{.data = words.data()}, 4};

SceneView view_of(const SceneBuffer& buffer) {
  const auto lines = static_cast<uint32_t>(buffer.size() / sizeof(BufferLine));
  return {.buffer = {{.data = reinterpret_cast<const BufferLine*>(buffer.bytes().data())}, lines}};
}

TEST(BoundsDeathTest, Span) {
  EXPECT_EQ(first_four[3], 3);
  EXPECT_DEATH((void)first_four[4], "index < size");
  EXPECT_EQ(first_four.subspan(1, 3)[2], 3);
  EXPECT_DEATH((void)first_four.subspan(2, 3), "count <= size");
}

TEST(BoundsDeathTest, Texels) {
  const auto read = [](int second_row) {
    return bilinear(first_four, {{0, second_row, 1}, {0, 1, 1}}, [](uint32_t texel) { return 1.0F * texel; });
  };
  EXPECT_EQ(read(2), 3);
  EXPECT_DEATH(read(3), "index < size");
}

TEST(BoundsDeathTest, SceneBuffer) {
  SceneBuffer buffer;
  const Span<float> kept = buffer.append<float>(16);
  const Span<float> dropped = buffer.append<float>(16);
  buffer.resize(dropped.offset);
  buffer[kept][15] = 2;
  EXPECT_DEATH(buffer[kept][16] = 2, "< size");
  EXPECT_DEATH((void)buffer[dropped], "<= size_");
  EXPECT_EQ(in_buffer<float>(view_of(buffer), 60)[0], 2);
  EXPECT_DEATH(in_buffer<float>(view_of(buffer), 60, 2), "buffer.size");
}

TEST(BoundsDeathTest, TheGpusTraversalStack) {
  std::array<Siblings, CUTRACE_SHARED_STACK> shared{};
  TraversalStack::Overflow overflow{};
  TraversalStack stack({shared.data(), 1}, overflow);
  for (int i = 0; i < TraversalStack::capacity; ++i) stack.push({});
  EXPECT_DEATH(stack.push({}), "size <= capacity");
}

struct Workspace {
  cpu::Soa<Ray> rays;
  cpu::Soa<Hit> hits;
  cpu::Selection chosen;
  cpu::BvhTraversal traversal;
};

TEST(BoundsDeathTest, TheCpusColumns) {
  const auto work = std::make_unique<Workspace>();
  work->hits.set(cpu::soa_size - 1, no_hit(2));
  EXPECT_EQ(work->hits[cpu::soa_size - 1].distance, 2);
  EXPECT_DEATH(work->hits.set(cpu::soa_size, no_hit(2)), "index < soa_size");
  EXPECT_DEATH(work->hits[-1], "index >= 0");
}

TEST(BoundsDeathTest, TheCpusTraversalStack) {
  SceneBuffer buffer;
  const Span<FloatNode> node = buffer.append<FloatNode>(1);
  for (auto& axis : buffer[node][0].bounds) axis[1].fill(1);
  buffer[node][0].links.fill(link::node);  // Each child is the node itself, so the BVH has no end.
  SceneView scene = view_of(buffer);
  scene.accel = {.root_count = 1, .roots = {link::node}};
  const auto work = std::make_unique<Workspace>();
  work->chosen.count = 1;
  work->hits.set(0, no_hit(far_away));
  work->traversal.prepared.set(0, cpu::make_traversal_ray({vec3(-1), vec3(1), 0}));
  EXPECT_DEATH((work->traversal.run<false, 0>(scene, work->rays, work->hits, work->chosen, {})), "<= stack_size");
}

}  // namespace
}  // namespace cutrace::device
