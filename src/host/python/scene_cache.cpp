#include "host/python/scene_cache.h"

#include <tbb/parallel_invoke.h>

#include "host/scene/extent.h"

namespace cutrace::python {
namespace {

CullingBoxes boxes_at(const Scene& scene, std::optional<double> seconds) {
  return seconds ? culling_boxes(scene, {&*seconds, 1}, scene_bounds(scene, *seconds)) : CullingBoxes();
}

}  // namespace

void SceneCache::show(const std::shared_ptr<const HeldScene>& held, double seconds, bool will_cull,
                      RenderContext& context) {
  entries_.remove_if([](const Entry& entry) { return entry.scene.expired(); });
  const auto found = std::ranges::find(entries_, held, [](const Entry& entry) { return entry.scene.lock(); });
  if (found != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, found);
  } else {
    const std::optional culled_at = will_cull ? std::optional(seconds) : std::nullopt;
    if (will_cull) check_extent(held->scene());  // The bake would refuse such a scene too late for the boxes.
    std::shared_ptr<SceneSource> source;
    CullingBoxes boxes;
    tbb::parallel_invoke([&] { source = std::make_shared<SceneSource>(held->scene(), BakeOptions{.layout = layout_}); },
                         [&] { boxes = boxes_at(held->scene(), culled_at); });
    source->culling_boxes = std::move(boxes);
    while (source->copies.size() < device_count_) source->copies.push_back(std::make_shared<SceneCopy>());
    source->baked = source->baker->pose(seconds);
    entries_.push_front({held, std::move(source), held->mesh_versions(), culled_at});
  }
  Entry& entry = entries_.front();
  try {
    // Others go before this one is uploaded, so that it finds room.
    while (entries_.size() > 1 && bytes() > budget_bytes_) entries_.pop_back();
    std::vector<int> moved;
    for (const auto& [mesh, version] : held->mesh_versions()) {
      if (std::exchange(entry.mesh_versions[mesh], version) != version) moved.push_back(mesh);
    }
    if (!moved.empty()) cull_tiles_at(std::nullopt);
    context.set_scene(entry.source, seconds, moved);
  } catch (...) {
    entries_.pop_front();  // It may be half posed.
    throw;
  }
}

void SceneCache::cull_tiles_at(std::optional<double> seconds) {
  Entry& entry = entries_.front();
  if (entry.culled_at == seconds) return;
  entry.source->culling_boxes = boxes_at(*entry.source->scene, seconds);
  entry.culled_at = seconds;
}

std::size_t SceneCache::bytes() const {
  std::size_t total = 0;
  for (const Entry& entry : entries_) total += entry.source->baked.bytes().size();
  return total;
}

}  // namespace cutrace::python
