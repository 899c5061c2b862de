#pragma once

#include <array>
#include <optional>

#include "host/accel/refit.h"
#include "host/bake/plan.h"

namespace cutrace {

/// The BVH of meshes whose vertices move. A frame refits the first of these that has not decayed by then: the BVH of
/// the pose at time 0, that of the pose at its anchor, which is the nearest third of a second, and one of its own. So
/// which BVH a frame gets depends on its time alone, and not on the frames before it.
class DeformingBvh {
 public:
  /// A mesh, in its own space or else in the world.
  struct Part {
    const Mesh* mesh = nullptr;
    int object = -1;  ///< The object that places it in the world, or -1.
  };

  /// The parts' triangles are consecutive primitives.
  DeformingBvh(const Scene& scene, const Plan& plan, std::vector<Part> parts, const LeafRule& rule)
      : scene_(&scene), plan_(&plan), parts_(std::move(parts)), rule_(rule) {}

  /// Chooses the BVH for the frame at `time`, and fits it to the triangles in the scene buffer.
  void start_frame(double time, const TriangleSource& triangles, const PrimitiveRange& range);
  /// Fits the same BVH to the triangles of another step of that frame.
  void refit(const TriangleSource& triangles, const PrimitiveRange& range);

  [[nodiscard]] const WideBvh& bvh() const { return trees_[chosen_]->bvh(); }

 private:
  /// The pose that a BVH was built for.
  enum Pose : std::uint8_t { start, anchor, frame };

  void move_anchor(double time);
  /// Chooses that BVH and refits it. Returns whether it has not decayed.
  bool try_refit(Pose pose);
  void read_items(const TriangleSource& triangles, const PrimitiveRange& range);
  [[nodiscard]] std::vector<PrimitiveRef> items_at(double time) const;

  const Scene* scene_;
  const Plan* plan_;
  std::vector<Part> parts_;
  LeafRule rule_;
  std::vector<PrimitiveRef> items_;
  std::array<std::optional<RefittedBvh>, 3> trees_;
  Pose chosen_ = start;
  std::optional<double> anchor_time_;
  bool start_lasts_ = false;  ///< Whether the BVH of time 0 still serves at the anchor. If not, frames do not try it.
};

}  // namespace cutrace
