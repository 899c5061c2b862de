#include "host/bake/deforming_bvh.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "host/scene/deform.h"

namespace cutrace {
namespace {

constexpr double anchor_seconds = 1.0 / 3;

/// Makes one item for each triangle. None is split, since the pieces of a triangle could not be refitted.
template <class CornersOf>
void fill_items(std::span<PrimitiveRef> items, const PrimitiveRange& range, const CornersOf& corners_of) {
  tbb::parallel_for(tbb::blocked_range<std::uint32_t>(0, range.count, 2048), [&](const auto& part) {
    for (std::uint32_t i = part.begin(); i < part.end(); ++i) {
      const Aabb box = box_around(corners_of(range.first + i));
      items[i] = {box.grown(test_margin(box)), range.first + i};
    }
  });
}

}  // namespace

void DeformingBvh::read_items(const TriangleSource& triangles, const PrimitiveRange& range) {
  items_.resize(range.count);
  fill_items(items_, range, triangles);
}

std::vector<PrimitiveRef> DeformingBvh::items_at(double time) const {
  std::vector<PrimitiveRef> items(items_.size());
  std::vector<glm::vec3> storage;
  std::vector<glm::vec3> points;
  std::uint32_t first = 0;
  for (const Part& part : parts_) {
    const glm::dmat4 matrix = part.object < 0 ? glm::dmat4(1)
                                              : unit_shape_to_device(*scene_, *plan_, part.object,
                                                                     world_matrix(*scene_, part.object, time), time);
    points.resize(part.mesh->positions.size());
    std::ranges::transform(positions_at(*part.mesh, time, storage), points.begin(),
                           [&](const glm::vec3& position) { return matrix * glm::dvec4(position, 1); });
    const PrimitiveRange range{first, static_cast<std::uint32_t>(part.mesh->triangles.size())};
    fill_items(std::span(items).subspan(first), range, [&](std::uint32_t number) {
      const glm::uvec3 corners = part.mesh->triangles[number - range.first];
      return TriangleCorners{points[corners.x], points[corners.y], points[corners.z]};
    });
    first = range.end();
  }
  return items;
}

void DeformingBvh::move_anchor(double time) {
  if (anchor_time_ == time) return;
  anchor_time_ = time;
  trees_[anchor].reset();
  if (!trees_[start]) trees_[start].emplace(items_at(0), rule_);
  if (time != 0) trees_[start]->refit(items_at(time));
  start_lasts_ = time == 0 || !trees_[start]->decayed();
}

bool DeformingBvh::try_refit(Pose pose) {
  chosen_ = pose;
  trees_[pose]->refit(items_);
  return !trees_[pose]->decayed();
}

void DeformingBvh::start_frame(double time, const TriangleSource& triangles, const PrimitiveRange& range) {
  read_items(triangles, range);
  // A mesh that the caller edits has no poses to come back to, so it keeps its last BVH until that decays.
  if (std::ranges::any_of(parts_, [](const Part& part) { return part.mesh->deformation.empty(); })) {
    if (trees_[frame] && try_refit(frame)) return;
  } else {
    const double nearest = std::round(time / anchor_seconds) * anchor_seconds;
    move_anchor(nearest);
    if (start_lasts_ && try_refit(start)) return;
    if (nearest != 0 && !trees_[anchor]) trees_[anchor].emplace(items_at(nearest), rule_);
    if (trees_[anchor] && try_refit(anchor)) return;
  }
  chosen_ = frame;
  trees_[frame].emplace(items_, rule_);
}

void DeformingBvh::refit(const TriangleSource& triangles, const PrimitiveRange& range) {
  read_items(triangles, range);
  trees_[chosen_]->refit(items_);
}

}  // namespace cutrace
