#include "accel/intersectors.h"

#include <cstring>

#include "device/accel/intersect.h"
#include "host/backend/cpu/tile_renderer.h"
#include "host/system/pages.h"

namespace cutrace::test {
namespace {

void intersect_as_thread(const SceneView& scene, const Rays& rays, Hits& hits, bool any_hit) {
  std::array<device::Siblings, CUTRACE_SHARED_STACK> stack{};
  for (std::size_t i = 0; i < rays.size(); ++i) {
    hits[i] = device::intersect<device::feature::all>(
        scene, {rays[i], hits[i], device::AlphaMode::stochastic, {}, any_hit}, {stack.data(), 1});
  }
}

}  // namespace

BufferCopy::BufferCopy(const Scene& scene, const BakeOptions& options) {
  Baker baker(scene, options);
  const BakedScene& baked = baker.pose(0);
  lines_.resize(baked.bytes().size() / sizeof(Line));
  std::memcpy(lines_.data(), baked.bytes().data(), baked.bytes().size());
  view_ = bind_offsets(baked.header().offsets, reinterpret_cast<const std::byte*>(lines_.data()));
}

const std::vector<Intersector>& intersectors() {
  static const std::vector<Intersector> all = [] {
    std::vector<Intersector> list{{"none", {Accel::none}, intersect_as_thread},
                                  {"octant", {Accel::octant}, intersect_as_thread},
                                  {"compressed", {Accel::wide, BvhLayout::compressed}, intersect_as_thread}};
    for (const TileRenderer* renderer : usable_tile_renderers()) {
      list.push_back({renderer->instruction_set,
                      {},
                      [renderer](const SceneView& scene, const Rays& rays, Hits& hits, bool any_hit) {
                        const Pages workspace(renderer->workspace_bytes);
                        renderer->intersect(scene, rays.data(), hits.data(), rays.size(), any_hit, workspace.data());
                      }});
    }
    return list;
  }();
  return all;
}

}  // namespace cutrace::test
