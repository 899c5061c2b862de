#include "host/bake/deforming_bvh.h"

#include <tbb/parallel_for.h>

#include <cmath>

#include "host/scene/deform.h"

namespace cutrace {
namespace {

constexpr double anchor_seconds = 0.5;

/// Makes one item for each triangle. None is split, since the pieces of a triangle could not be refitted.
template <class CornersOf>
void fill_items(std::vector<PrimitiveRef>& items, const PrimitiveRange& range, const CornersOf& corners_of) {
  items.resize(range.count);
  tbb::parallel_for(tbb::blocked_range<std::uint32_t>(0, range.count, 2048), [&](const auto& part) {
    for (std::uint32_t i = part.begin(); i < part.end(); ++i) {
      const Aabb box = box_around(corners_of(range.first + i));
      items[i] = {box.grown(test_margin(box)), range.first + i};
    }
  });
}

}  // namespace

void DeformingBvh::read_items(const TriangleSource& triangles, const PrimitiveRange& range) {
  fill_items(items_, range, triangles);
}

std::vector<PrimitiveRef> DeformingBvh::items_at(double time) const {
  std::vector<glm::vec3> storage;
  const std::span<const glm::vec3> positions = positions_at(*mesh_, time, storage);
  std::vector<PrimitiveRef> items;
  fill_items(items, {0, static_cast<std::uint32_t>(mesh_->triangles.size())}, [&](std::uint32_t i) {
    const glm::uvec3 corners = mesh_->triangles[i];
    return TriangleCorners{positions[corners.x], positions[corners.y], positions[corners.z]};
  });
  return items;
}

void DeformingBvh::start_frame(double time, const TriangleSource& triangles, const PrimitiveRange& range) {
  read_items(triangles, range);
  // A mesh that the caller edits has no poses to come back to, so it keeps its last BVH until that decays.
  const bool edited = mesh_->deformation.empty();
  const std::array times{0.0, std::round(time / anchor_seconds) * anchor_seconds};
  for (chosen_ = 0; chosen_ < (edited ? 1 : times.size()); ++chosen_) {
    Anchor& anchor = anchors_[chosen_];
    if (chosen_ > 0 && times[chosen_] == times[chosen_ - 1]) continue;
    if (!anchor.tree || anchor.time != times[chosen_])
      anchor = {times[chosen_], RefittedBvh(items_at(times[chosen_]), rule_)};
    anchor.tree->refit(items_);
    if (!anchor.tree->decayed()) return;
  }
  if (edited) chosen_ = 0;
  anchors_[chosen_].tree.emplace(items_, rule_);
}

void DeformingBvh::refit(const TriangleSource& triangles, const PrimitiveRange& range) {
  read_items(triangles, range);
  anchors_[chosen_].tree->refit(items_);
}

}  // namespace cutrace
